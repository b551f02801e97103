"""What is fetched, in which order, and when a crawl stops."""

import shutil
from collections import namedtuple

import pytest

from jujiao import JujiaoError
from jujiao.core.reports import Ending
from jujiao.store.disk import size_of
from tests.support.running import found, urls
from tests.support.sites import Response, html, prose, redirect, tree


@pytest.mark.parametrize(
    ("strategy", "depths"),
    [("breadth", [0, 1, 1, 2, 2, 2, 2]), ("depth", [0, 1, 2, 2, 1, 2, 2])],
)
def test_the_strategy_sets_the_order(collection, serve, strategy, depths):
    site = serve(tree(7, fanout=2))
    collection.crawl(site.url(), strategy=strategy)
    assert [len(collection.why(site.url(path)).path) - 1 for path in site.asked] == depths


def test_the_page_limit_is_exact_and_a_crawl_resumes(collection, serve):
    site = serve(tree(40) | {"/start": redirect("/")})
    progress = collection.crawl(site.url("/start"), max_pages=17, concurrency=8)
    assert (progress.ending, progress.pages, len(site.asked)) == (Ending.PAGES, 17, 18)
    assert collection.crawl().pages == 23
    assert sorted(site.asked) == sorted(site.pages)


def test_the_scope_narrows_and_can_be_widened(collection, serve, problems):
    other = serve({"/": html("Other")})
    site = serve(tree(21) | {"/p2": html("Two", links=["/p9", other.url()])})
    collection.crawl(site.url(), site.url("/p3"), exclude="p[13]$", max_depth=1)
    assert sorted(site.asked) == ["/", "/p2", "/p4"]
    assert list({*problems}) == [
        f"{site.url('/p3')}: the include and exclude patterns leave it out"
    ]
    why = [collection.why(url).cause for url in (site.url("/p1"), site.url("/p9"), other.url())]
    assert why == ["excluded", "too-deep", "off-site"]

    collection.crawl(other.url(), exclude=None, max_depth=None, include=r"/(p\d)?$")
    assert sorted(site.asked) == ["/", *(f"/p{number}" for number in range(1, 10))]
    assert other.asked == ["/"]


@pytest.mark.parametrize("seed", ["/3.12", "/3.12/", "/3.12/index.html"])
def test_one_option_keeps_to_the_path_of_a_seed(collection, serve, seed):
    links = ["/3.12/a", "/3.12/deep/b.html?x=1", "/3.12-old/c", "/blog/d", "/"]
    site = serve({path: html(path, links=links) for path in [seed, *links]})
    collection.crawl(site.url(seed), stay_in_path=True, topic="anything")
    assert sorted(site.asked) == sorted([seed, *links[:2]])
    assert collection.why(site.url("/blog/d")).cause == "off-path"

    collection.crawl(site.url("/blog/"))
    assert "/blog/d" in site.asked and "/" not in site.asked


def test_a_seed_that_include_leaves_out_is_read_for_its_links(collection, serve, problems):
    further = '<link rel="next" href="/?page=2">'
    pages = {
        "/": Response(
            html("Home", links=["/news/1", "/shop"], head=further), headers={"ETag": "a"}
        ),
        "/?page=2": html("Older", links=["/news/0"]),
    }
    site = serve(pages | {path: html(path) for path in ("/news/0", "/news/1", "/news/2", "/shop")})
    collection.crawl(site.url(), include="/news/")
    assert urls(collection) == {site.url("/news/0"), site.url("/news/1")}
    assert (collection.why(site.url()).cause, problems) == ("links-only", [])

    site.pages["/"] = Response(html("Home", links=["/news/2"]), headers={"ETag": "b"})
    collection.refresh(everything=True)
    collection.reindex()
    assert urls(collection) == {site.url(f"/news/{number}") for number in range(3)}

    collection.crawl(include=None)
    assert {site.url(), site.url("/shop")} <= urls(collection)


def test_depth_is_that_of_the_shortest_way_however_late_it_is_found(collection, serve):
    links = {
        "/": ["/a", "/z"],
        "/a": ["/b"],
        "/b": ["/x"],
        "/z": ["/x"],
        "/x": ["/y"],
        "/y": ["/n"],
    }
    site = serve({path: html(path, links=targets) for path, targets in links.items()})
    collection.crawl(site.url(), strategy="depth", max_depth=3)
    assert site.asked == ["/", "/a", "/b", "/x", "/z", "/y"]
    assert collection.why(site.url("/y")).path == tuple(map(site.url, ["/", "/z", "/x", "/y"]))


def test_a_weight_raises_a_sites_priority_and_ranking(collection, serve):
    light, heavy = (
        serve({"/": html("Home", f"otters {prose(n)}", ["/a"]), "/a": html(f"A{n}")})
        for n in (1, 2)
    )
    collection.crawl(light.url(), f"{heavy.url()} 5", connections=1)
    assert heavy.requests[-1].start < light.requests[-1].start
    assert found(collection, "otters") == [heavy.url(), light.url()]

    collection.crawl(f"{light.url()} 20", heavy.url())
    assert [seed.weight for seed in collection.settings.seeds] == [20, 5]
    assert found(collection, "otters") == [light.url(), heavy.url()]


def test_the_time_limit_ends_a_crawl_that_hangs(collection, serve):
    site = serve({"/": html(links=["/slow"]), "/slow": Response(delay=60)})
    assert collection.crawl(site.url(), max_time=1).ending is Ending.TIME


def test_a_crawl_stops_within_its_disk_limit(collection, serve):
    def answer(request):
        return html(request.path, prose(request.path, 3000), [request.path + c for c in "abc"])

    site = serve(otherwise=answer)
    progress = collection.crawl(site.url(), max_disk="6MB", concurrency=8, max_pages=2000)
    assert progress.ending is Ending.DISK_LIMIT
    assert 1_000_000 < size_of(collection.folder) <= 6_000_000
    assert len(urls(collection)) == progress.pages


def test_a_crawl_does_not_fill_the_disk(collection, serve, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: namedtuple("Usage", "free")(10**8))
    site = serve(tree(3))
    assert (collection.crawl(site.url()).ending, site.requests) == (Ending.DISK_FULL, [])


def test_a_crawl_without_a_good_seed_says_why_for_each(collection, serve):
    elsewhere = serve()
    site = serve({"/away": redirect(elsewhere.url())})
    with pytest.raises(JujiaoError) as error:
        collection.crawl(site.url("/missing"), site.url("/away"))
    assert str(error.value).splitlines()[1:] == [
        f"  {site.url('/missing')}: the page does not exist (HTTP 404)",
        f"  {site.url('/away')}: it redirects to {elsewhere.url()}, "
        "and it is outside the seeds' sites",
    ]


def test_a_seed_that_only_has_links_has_not_failed(collection, serve, problems):
    site = serve({"/": '<frameset><frame src="/main"></frameset>', "/main": html("Main")})
    collection.crawl(site.url())
    assert (urls(collection), problems) == ({site.url("/main")}, [])
