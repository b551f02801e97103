"""A topic crawl as its user sees it."""

import random

import pytest

from jujiao import Collection
from jujiao.core.reports import Ending
from tests.support.running import found, urls, write_rows
from tests.support.sites import Response, html, prose

WORDS = {
    "sky": "telescope galaxy comet orbit nebula planet eclipse observatory stellar quasar".split(),
    "food": "recipe flour butter oven pastry simmer garlic sauce kitchen dough".split(),
}
TOPIC = "telescope galaxy comet"


def page(subject, name, links=()):
    chance = random.Random(name)
    text = " ".join(chance.choices(WORDS[subject], k=30)) + " " + prose(name, 10)
    return html(f"{chance.choice(WORDS[subject])} {name}", text, links)


def web(size):
    """Both subjects hang off the home page, and each goes on for `size` pages."""
    pages = {"/": page("sky", "home", [("/food0", "cooking"), ("/sky0", "comet")])}
    for subject in WORDS:
        for n in range(size):
            onward = range(2 * n + 1, min(2 * n + 3, size))
            links = [(f"/{subject}{m}", WORDS[subject][m % 10]) for m in onward]
            pages[f"/{subject}{n}"] = page(subject, f"{subject}{n}", links)
    return pages


def test_the_budget_goes_to_the_topic_on_other_sites_behind_an_off_topic_page(collection, serve):
    kitchens = serve(web(30))
    far = [
        serve({f"/{n}": page("sky", f"far{k}{n}", [f"/{n + 1}"]) for n in range(8)}) for k in "ab"
    ]
    bridge = serve({"/": page("food", "bridge", [(s.url("/0"), "friends") for s in far])})
    links = [(kitchens.url("/food0"), "recipe"), (bridge.url(), "links")]
    seed = serve({"/": page("sky", "seed", links)})
    collection.crawl(seed.url(), topic=TOPIC, allow_private="127.0.0.0/8", max_pages=30)
    assert all(len(site.asked) >= 8 for site in far)

    status = collection.status()
    assert {site.site for site in status.found_sites} == {site.name for site in far}
    assert 0.4 < status.harvest_rate < 0.8
    why = collection.why(far[0].url("/1"))
    assert why.path == (seed.url(), bridge.url(), far[0].url("/0"), far[0].url("/1"))
    assert why.link_score > 0
    assert why.words[0][0] in WORDS["sky"]


def test_off_topic_pages_are_hidden_until_marks_say_otherwise(collection, serve, tmp_path):
    site = serve(web(12))
    collection.crawl(site.url(), site.url("/food1"), topic=TOPIC, stay=True, concurrency=4)
    collection.import_paths(write_rows(tmp_path / "a.jsonl", [{"url": "a.test", "text": "flour"}]))
    query = " OR ".join(WORDS["food"])
    assert sorted(found(collection, query)) == [site.url("/food1"), "http://a.test/"]
    assert (collection.search(query).hidden, len(found(collection, query, hidden=True))) == (11, 13)
    export = collection.export()
    assert (len(list(export)), export.hidden) == (15, 11)
    assert {word for word, _ in collection.lexicon(5)} <= set(WORDS["sky"])

    site.close()
    for n in (2, 3, 4):
        collection.mark(site.url(f"/food{n}"), True)
    collection.mark(site.url("/sky5"), False)
    collection.reindex()
    with Collection(collection.folder) as reopened:
        assert {site.url(f"/food{n}") for n in range(12)} <= urls(reopened)
        assert reopened.why(site.url("/sky5")).hidden


@pytest.mark.parametrize("kind", ["file", "url", "category"])
def test_other_ways_to_name_a_topic(collection, serve, tmp_path, kind):
    site = serve(web(10))
    elsewhere = serve({"/": page("sky", "example", ["/more"]), "/no": page("food", "no")})
    (tmp_path / "example.html").write_text(page("sky", "example"))
    settings = {
        "file": {"examples": [tmp_path / "example.html"]},
        "url": {"examples": [elsewhere.url()], "counter_examples": [elsewhere.url("/no")]},
        "category": {"categories": [{"name": "a/b", "words": TOPIC}], "topic_categories": ["a"]},
    }
    collection.add(site.url(), stay=True, **settings[kind])
    (tmp_path / "example.html").unlink()
    collection.crawl(max_pages=11)
    assert sum("food" in path for path in site.asked) <= 2
    assert elsewhere.asked == (["/", "/no"] if kind == "url" else [])
    assert elsewhere.url("/no") not in urls(collection)


@pytest.mark.parametrize("option", [{"hard_focus": True}, {"min_score": 0.2}])
def test_hard_focus_and_a_least_score_leave_links(collection, serve, option):
    site = serve(web(15))
    collection.crawl(site.url(), topic=TOPIC, stay=True, **option)
    assert sum("sky" in path for path in site.asked) == 15
    assert sum("food" in path for path in site.asked) <= 3
    assert collection.status().skipped["unpromising"] > 0


def test_a_crawl_without_a_limit_stops_when_the_topic_dries_up(collection, serve):
    def endless(request):
        return page("food", request.path, [request.path + letter for letter in "xy"])

    site = serve({p: text for p, text in web(5).items() if "food" not in p}, otherwise=endless)
    progress = collection.crawl(site.url(), topic=TOPIC, stay=True, concurrency=8)
    assert (progress.ending, collection.steering.ending) == (Ending.DRIED_UP,) * 2
    assert progress.queued > 0


def test_seeds_from_other_engines_have_no_privileges(collection, serve):
    site = serve(web(2))
    feed = f"<rss><channel><item><title>Sky</title><link>{site.url()}</link></item></channel></rss>"
    engine = serve(otherwise=Response(feed, headers={"Content-Type": "application/rss+xml"}))
    source = {"name": "engine", "url": engine.url("/search?q={searchTerms}")}
    collection.crawl(topic=TOPIC, sources=[source])
    assert (site.requests, collection.why(site.url()).cause) == ([], "private-address")
    collection.crawl(allow_private="127.0.0.0/8")
    assert site.url("/sky1") in urls(collection)


def test_a_refresh_fetches_all_the_new_pages_on_topic(collection, serve):
    site = serve({"/": page("sky", "home")}, otherwise=lambda request: page("sky", request.path))
    collection.crawl(site.url(), topic=TOPIC, stay=True)
    site.pages["/"] = page("sky", "news", [(f"/{n}", "comet") for n in range(8)])
    assert collection.refresh(everything=True).pages == 9


def test_the_lexicon_shows_a_typed_word_whole_though_the_dictionary_lacks_it(collection):
    collection.add(topic="网络 套接字")
    assert {word for word, _ in collection.lexicon()} == {"网络", "套接字"}
