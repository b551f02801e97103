"""The real crawler, on sites of our own."""

from contextlib import ExitStack

from jujiao import Collection
from jujiao.core.reports import Ending
from tests.support.sites import Site, html
from tests.support.topics import TOPIC, page

OPTIONS = {"topic": TOPIC, "delay": 0, "allow_private": "127.0.0.0/8"}


def markup(name, about, links=()):
    made = page(name, about)
    return html(f"{made.title} {name}", made.text, links)


def endless(request):
    number = int(request.path.strip("/") or 0)
    return markup(f"car {number}", "cars", [f"/{2 * number + 1}", f"/{2 * number + 2}"])


def bird_pages(name, elsewhere):
    paths = [f"/{number}" for number in range(12)]
    pages = {path: markup(name + path, "birds") for path in paths}
    return pages | {"/": markup(name, "birds", [*paths, *elsewhere])}


def test_a_topic_is_followed_through_an_off_topic_page_to_several_sites(tmp_path):
    with ExitStack() as stack:
        far = stack.enter_context(Site(bird_pages("far", [])))
        near = stack.enter_context(Site(bird_pages("near", [far.url()])))
        cars = stack.enter_context(Site(otherwise=endless))
        start = {
            "/": markup("portal", "money", [cars.url(), "/links"]),
            "/links": markup("links", "clubs", [near.url()]),
        }
        portal = stack.enter_context(Site(start))
        collection = stack.enter_context(Collection(tmp_path))
        collection.crawl(portal.url(), max_pages=50, **OPTIONS)

        assert len(near.asked) == len(far.asked) == 13
        shown = {exported.url for exported in collection.export()}
        assert shown == {portal.url()} | {s.url(path) for s in (near, far) for path in s.asked}


def test_a_crawl_without_a_limit_stops_when_the_topic_dries_up(tmp_path):
    pages = {f"/{number}": markup(f"bird {number}", "birds", ["/9"]) for number in range(1, 9)}
    with (
        Site(pages | {"/": markup("seed", "birds", list(pages))}, endless) as site,
        Collection(tmp_path) as collection,
    ):
        progress = collection.crawl(site.url(), max_depth=11, concurrency=4, **OPTIONS)
    assert progress.ending is Ending.DRIED_UP
    assert len(site.asked) < 250
