"""The topic model, through the guide."""

import subprocess
import sys
from dataclasses import replace
from statistics import mean

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jujiao.core.pages import Link, Page, Task
from jujiao.core.settings import Settings
from jujiao.focus.classifier.page_features import PageFeatures, features_of
from jujiao.focus.guide import Guide
from jujiao.text.analyser import Analyser
from tests.support.topics import ANALYSER, TOPIC, guide, id_for, names, page, reading, visit


def observe(taught, words=40, **counts):
    """Show it so many pages about each subject, and give a function for their verdicts."""
    pages = {
        about: [(id_for(name), reading(name, about, words)) for name in names(about, count)]
        for about, count in counts.items()
    }
    for some in pages.values():
        for each in some:
            taught.observe(*each)
    taught.retrain()
    return lambda about: [taught.judge(*each) for each in pages[about]]


def hidden(verdicts):
    return mean(verdict.hidden for verdict in verdicts)


def relevance(verdicts):
    return mean(verdict.relevance for verdict in verdicts)


@pytest.mark.parametrize("words", [15, 40])
@pytest.mark.parametrize(("on", "off"), [(1, 1), (3, 3), (30, 30), (3, 100), (100, 3)])
def test_off_topic_pages_are_hidden_whatever_their_share(on, off, words):
    verdicts = observe(guide(), words, birds=on, cars=off)
    assert hidden(verdicts("birds")) <= 0.05
    assert hidden(verdicts("cars")) >= 0.95
    assert relevance(verdicts("birds") + verdicts("cars")) == pytest.approx(
        on / (on + off), abs=0.2
    )


@pytest.mark.parametrize("count", [1, 4, 80])
def test_some_page_is_always_the_worst_or_best_but_that_decides_nothing(count):
    assert hidden(observe(guide(), birds=count)("birds")) == 0
    assert hidden(observe(guide(), cars=count)("cars")) == 1


@pytest.mark.parametrize("topic", ["鸟类 羽毛", "鳥類　羽毛", "鸟类的羽毛"])
def test_a_chinese_topic(topic):
    verdicts = observe(guide(topic=topic), 鸟=15, 车=15)
    assert (hidden(verdicts("鸟")), hidden(verdicts("车"))) == (0, 1)


def test_pages_that_lack_the_words_are_known_by_their_other_words():
    verdicts = observe(guide(), birds=30, seabirds=10, cars=30, money=30)
    assert min(verdicts("seabirds")).relevance > max(verdicts("cars")).relevance


def test_examples_alone_make_a_topic():
    taught = guide(topic="", examples=["http://a.test/"])
    taught.teach(1, reading("example", "birds"), True)
    verdicts = observe(taught, birds=20, cars=20, money=20)
    assert hidden(verdicts("birds")) == 0
    assert hidden(verdicts("cars") + verdicts("money")) == 1


def test_a_mark_off_topic_hides_similar_pages_until_it_is_withdrawn():
    taught = guide()
    verdicts = observe(taught, birds=20, poultry=20, cars=20)
    before = verdicts("poultry")
    assert hidden(before) == 0
    taught.teach(id_for("poultry0"), reading("poultry0", "poultry"), False)
    assert hidden(verdicts("poultry")) >= 0.9
    assert hidden(verdicts("birds")) == 0
    taught.teach(id_for("poultry0"), reading("poultry0", "poultry"), None)
    assert verdicts("poultry") == before


def test_a_mark_on_topic_brings_back_similar_pages():
    taught = guide()
    verdicts = observe(taught, birds=20, clubs=20, cars=20)
    assert hidden(verdicts("clubs")) >= 0.9
    taught.teach(id_for("clubs0"), reading("clubs0", "clubs"), True)
    assert hidden(verdicts("clubs") + verdicts("birds")) <= 0.1
    assert max(verdict.relevance for verdict in verdicts("cars")) < 0.5


def portal():
    anchors = ["birds", *page("anchors", "money").text.split()]
    links = tuple(Link(n, f"http://a.test/{n}", anchor) for n, anchor in enumerate(anchors))
    return Page("http://a.test/", "Birds and more", "\n".join(anchors), links=links)


def table_of_contents():
    """Most of its lines lead to parts of pages, so most of its text is in no kept anchor."""
    chapters = [*page("chapters", "money", words=50).text.split(), "birds", "birds"]
    links = tuple(Link(n, f"http://a.test/{n}", name) for n, name in enumerate(chapters))
    lines = [f"{n}. {name}\n{n}.1 {name}\n{n}.2 {name}" for n, name in enumerate(chapters)]
    return Page("http://a.test/", "Birds and more", "\n".join(lines), links=links)


def blurb():
    made = page("seed", "money")
    return replace(made, text=f"Also birds. {made.text}")


@pytest.mark.parametrize("seed", [portal(), table_of_contents(), blurb(), page("seed", "money")])
def test_a_portal_seed_does_not_pull_the_topic(seed):
    taught = guide()
    taught.visit(Task(1, seed.url), seed.links, features_of(seed, ANALYSER))
    verdicts = observe(taught, birds=10, money=20, cars=20)
    assert hidden(verdicts("money")) == 1
    assert not {"bank", "loan", "tax", "stock"} & dict(taught.lexicon(13)).keys()


def test_a_seed_that_matches_is_an_example():
    taught = guide()
    visit(taught, "seed", "birds", depth=0)
    assert {"feather", "beak", "wing"} <= dict(taught.lexicon(30)).keys()


def test_the_lexicon_and_the_reasons_are_words_as_written():
    taught = guide()
    observe(taught, birds=20, cars=20)
    lexicon = taught.lexicon(13)
    assert {"birds", "plumage", "migration"} <= dict(lexicon).keys()
    assert sorted(lexicon, key=lambda pair: -pair[1]) == lexicon
    reasons = dict(taught.reasons(features_of(Page("", text="Migration of engines"), ANALYSER), 5))
    assert reasons["migration"] > 0 > reasons["engines"]


def test_the_topic_dries_up_but_not_in_a_tunnel():
    taught = guide(strategy="best-first")
    for n in range(200):
        visit(taught, f"page{n}", "cars" if n % 20 else "birds")
        assert not taught.dried_up
    for n in range(170):
        visit(taught, f"desert{n}", "money")
    assert taught.dried_up


def test_other_workers_pages_count_toward_a_drought():
    taught = guide()
    for name in names("birds", 5):
        visit(taught, name, "birds")
    for name in names("money", 170):
        taught.overhear(id_for(name), reading(name, "money"), seed=False)
    assert taught.dried_up


def test_a_saved_guide_judges_alike():
    first = guide()
    observe(first, birds=10, cars=10)
    second = guide(first.dump())
    assert second.restored
    assert second.lexicon(20) == first.lexicon(20)
    assert second.judge(7, reading("new", "seabirds")) == first.judge(7, reading("new", "seabirds"))


def test_what_was_saved_otherwise_or_is_damaged_is_discarded():
    first = guide()
    observe(first, birds=5)
    saved = first.dump()
    assert not guide(saved, topic="cars").restored
    assert not Guide(Settings(topic=TOPIC), Analyser(stop_words=("egg",)), saved).restored
    for damaged in saved[:100], saved[:-30], saved[:900] + b"x" * 50 + saved[950:], b"\x80\x04N.":
        assert not guide(damaged).restored


def test_what_is_saved_stops_growing():
    taught, one, sizes = guide(), reading("one", "birds", words=5), []
    for n in range(3000):
        taught.observe(id_for(str(n)), one)
        sizes += [len(taught.dump())] if n % 1000 == 999 else []
    assert sizes[0] == sizes[1] == sizes[2]


@given(st.text(), st.text(), st.text(max_size=30))
def test_any_text_can_be_read_kept_and_judged(title, text, anchor):
    link = Link(2, "http://a.test/" + anchor, anchor, text)
    made = features_of(Page("http://a.test/%ff", title, text, links=(link,)), ANALYSER)
    loaded = PageFeatures.load(made.dump())
    assert replace(loaded, prose=made.prose) == made.without_links()
    taught = guide(topic=anchor or "the")
    assert 0 <= taught.visit(Task(1, ""), [link], made).relevance <= 1
    assert len(taught.reasons(loaded, 3)) <= 3


def test_a_crawl_without_a_topic_does_not_load_numpy():
    program = """
import sys
from jujiao.focus.guide import *
guide = Guide(Settings(), Analyser())
guide.visit(Task(1, ""), [], None), guide.retrain(), guide.dump(), guide.dried_up
sys.exit("numpy" in sys.modules)
"""
    subprocess.run([sys.executable, "-c", program], check=True)
