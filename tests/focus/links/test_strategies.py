"""Each strategy on a graph where its idea shows, most beside one that lacks the idea."""

from typing import get_args

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jujiao.core.names import StrategyName
from jujiao.core.pages import Link, Task
from tests.support.topics import Web, controller, crawl, id_for, leaves, names, visit

TREE = {
    "seed": ("birds", ["a", "b"]),
    "a": ("cars", ["a0", "a1"]),
    "b": ("birds", ["b0", "b1"]),
} | leaves(["a0", "a1", "b0", "b1"], "birds")


def chain(length):
    """That many off-topic pages between the seed and the goal."""
    steps = [*names("step", length), "goal"]
    graph = {name: ("cars", [steps[at + 1]]) for at, name in enumerate(steps[:-1])}
    return graph | {"seed": ("birds", steps[:1]), "goal": ("birds", [])}


def count(prefix, fetched):
    return sum(name.startswith(prefix) for name in fetched)


def test_breadth_finishes_a_level_first():
    assert crawl(TREE, strategy="breadth") == ["seed", "a", "b", "a0", "a1", "b0", "b1"]


def test_depth_finishes_a_branch_first():
    assert crawl(TREE, strategy="depth") == ["seed", "a", "a0", "a1", "b", "b0", "b1"]


def test_best_first_prefers_the_children_of_relevant_pages():
    assert crawl(TREE, strategy="best-first")[3:] == ["b0", "b1", "a0", "a1"]


def test_fish_starves_after_three_irrelevant_pages():
    assert "goal" in crawl(chain(2), strategy="fish")
    assert crawl(chain(3), strategy="fish") == ["seed", "step0", "step1", "step2"]


def test_fish_is_revived_by_a_relevant_page():
    graph = chain(5) | {"step2": ("birds", ["step3"])}
    assert "goal" in crawl(graph, strategy="fish")


def test_shark_reads_anchors():
    graph = {"seed": ("birds", [("a", "used cars"), ("b", "nesting birds")])}
    graph |= leaves("ab", "birds")
    assert crawl(graph, strategy="shark") == ["seed", "b", "a"]
    assert crawl(graph, strategy="best-first") == ["seed", "a", "b"]


def test_shark_hands_down_a_decaying_score():
    shark = controller(strategy="shark")
    [first] = visit(shark, "seed", "birds", ["a"], depth=0).bids
    [second] = visit(shark, "a", "cars", ["b"], inherited=first.inherited).bids
    assert second.priority == pytest.approx(first.priority / 2)
    assert second.priority > 0


def test_depth_relevance_dives_while_on_topic_and_then_backs_up():
    graph = {"seed": ("birds", ["a", "last"]), "a": ("birds", ["b"]), "b": ("birds", ["c", "d"])}
    graph |= {"c": ("cars", ["lost"])} | leaves(["d", "last", "lost"], "birds")
    fetched = crawl(graph, strategy="depth-relevance")
    assert fetched == ["seed", "a", "b", "c", "d", "last", "lost"]


def test_distiller_finds_the_hub_of_the_topic_and_not_the_denser_one():
    birds, cars, junk = names("bird", 4), names("car", 8), names("junk", 20)
    graph = {
        "seed": ("birds", [*cars, *birds, "car hub", "bird hub", "article"]),
        "article": ("birds", junk),
        "bird hub": ("seabirds", [*birds, "prize"]),
        "car hub": ("cars", [*cars, "lemon"]),
        "prize": ("birds", []),
    }
    graph |= leaves(birds, "birds") | leaves([*cars, *junk, "lemon"], "cars")
    fetched = crawl(graph, strategy="distiller")
    assert fetched.index("prize") < fetched.index("junk19") < fetched.index("lemon")
    plain = crawl(graph, strategy="best-first")
    assert plain.index("prize") > plain.index("junk19")


def test_context_graph_learns_which_off_topic_pages_lead_to_the_topic():
    for strategy, learns in ("context-graph", True), ("best-first", False):
        taught = controller(strategy=strategy)
        visit(taught, "seed", "birds", depth=0)
        for n in range(8):
            visit(taught, f"club{n}", "clubs", [f"bird{n}"])
            visit(taught, f"bird{n}", "birds")
            visit(taught, f"car{n}", "cars", [f"car{n + 1}"])
        [from_club] = visit(taught, "new club", "clubs", ["x"]).bids
        [from_car] = visit(taught, "new car", "cars", ["y"]).bids
        assert (from_club.priority > from_car.priority + 0.3) == learns


def anchored_web(size):
    """Half of each page's links are good, and only a word that is in no page tells which."""
    graph = {}
    for n in range(size):
        pairs = [((f"bad{k}", "zorp"), (f"good{k}", "quux")) for k in range(3 * n + 1, 3 * n + 4)]
        links = [link for pair in pairs for link in pair] if 3 * n + 3 < size else []
        graph[f"good{n}" if n else "seed"] = ("birds", links)
        graph[f"bad{n}"] = ("cars", [])
    return graph


def test_learned_learns_which_anchors_pay():
    assert count("good", crawl(anchored_web(130), 80)) >= 68
    assert count("good", crawl(anchored_web(130), 80, strategy="best-first")) <= 42


def test_learned_follows_the_part_of_a_list_that_pays():
    good, bad = names("good", 30), names("bad", 30)
    graph = {"seed": ("birds", ["bad9", "bad20", "good9", "good20", "list"])}
    graph |= {"list": ("clubs", bad + good)} | leaves(good, "birds") | leaves(bad, "cars")
    assert count("good", crawl(graph, 30)) >= 20


def test_learned_tunnels_but_prefers_the_shorter_tunnel():
    assert "goal" in crawl(chain(4))
    taught = controller()
    visit(taught, "seed", "birds", depth=0)
    [near] = visit(taught, "a", "cars", ["x"], inherited=0).bids
    [far] = visit(taught, "a", "cars", ["y"], inherited=5).bids
    assert (near.inherited, far.inherited) == (1, 6)
    assert near.priority > far.priority


def test_learned_explores_although_good_links_remain():
    graph = anchored_web(400) | {"bad1": ("cars", [("unknown", "zorp")]), "unknown": ("cars", [])}
    assert "unknown" in crawl(graph, 200)


def test_a_resumed_crawl_focuses_as_well_as_an_unbroken_one():
    web, first = Web(anchored_web(130), ahead=6), controller()
    web.crawl(first, 40)
    second = controller(first.dump())
    second.topic = first.topic  # The store's pages would teach it again.
    resumed = count("good", web.crawl(second, 80))
    assert resumed >= count("good", Web(anchored_web(130), ahead=6).crawl(controller(), 80)) - 1


@pytest.mark.parametrize("strategy", get_args(StrategyName))
def test_hard_focus_leaves_the_links_of_an_off_topic_page(strategy):
    graph = chain(1) | {"seed": ("clubs", ["bird"]), "bird": ("birds", ["step0"])}
    assert crawl(graph, strategy=strategy, hard_focus=True) == ["seed", "bird", "step0"]
    assert "goal" in crawl(graph, strategy=strategy)


@settings(max_examples=8)
@pytest.mark.parametrize("strategy", get_args(StrategyName))
@given(st.lists(st.tuples(st.sampled_from(["birds", "cars"]), st.sets(st.integers(0, 12)))))
def test_bids_are_from_0_to_1_and_only_for_links_that_were_seen(strategy, pages):
    taught, seen = controller(strategy=strategy), set()
    for number, (about, targets) in enumerate(pages):
        links = [f"page{target}" for target in targets]
        seen |= set(map(id_for, links))
        (relevance, _), bids = visit(taught, f"page{number}", about, links, depth=number)
        assert 0 <= relevance <= 1
        assert all(0 <= bid.priority <= 1 and bid.id in seen for bid in bids)


def test_without_a_topic_nothing_is_judged():
    advice = controller(topic="").visit(
        Task(1, "http://a.test/"), [Link(2, "http://a.test/b")], None
    )
    assert advice.verdict.relevance is None
    assert [bid.id for bid in advice.bids] == [2]
