"""Each limit on fetching, at it and just past it."""

import gzip
import time

import pytest

from jujiao.core import limits
from jujiao.fetch.browser import find_chromium
from tests.support.browser import require
from tests.support.running import found, urls
from tests.support.sites import Response, html, prose, redirect


def hops(name, count, end):
    """From `name`, this many redirects lead to `end`."""
    paths = [name, *(f"{name}-{n}" for n in range(count))]
    return dict(zip(paths, [*map(redirect, paths[1:]), end], strict=True))


def sitemap(locations, kind="url"):
    root = "urlset" if kind == "url" else "sitemapindex"
    entries = "".join(f"<{kind}><loc>{location}</loc></{kind}>" for location in locations)
    return f"<{root}>{entries}</{root}>".encode()


def test_the_length_of_a_url(collection, serve, problems):
    site = serve(otherwise=html("Long"))
    at, past = (site.url("/").ljust(limits.URL_LENGTH + more, "x") for more in (0, 1))
    site.pages["/"] = html(links=[at, past])
    collection.crawl(site.url(), past)
    assert list(map(site.url, site.asked)) == [site.url(), at]
    (problem,) = problems
    assert f"longer than {limits.URL_LENGTH}" in problem


def test_redirects_of_pages_and_of_robots_txt(collection, serve):
    closed = "User-agent: *\nDisallow: /"
    obeyed, ignored = (
        serve({"/": html(f"Home {more}")} | hops("/robots.txt", count, closed))
        for more, count in enumerate([limits.ROBOTS_REDIRECTS, limits.ROBOTS_REDIRECTS + 1])
    )
    site = serve(
        hops("/at", limits.REDIRECTS, html("At")) | hops("/past", limits.REDIRECTS + 1, html())
    )
    collection.crawl(obeyed.url(), ignored.url(), site.url("/at"), site.url("/past"))
    assert urls(collection) == {ignored.url(), site.url(f"/at-{limits.REDIRECTS - 1}")}
    assert collection.why(obeyed.url()).cause == "robots"
    assert collection.why(site.url("/past")).cause == "bad-redirect"


def test_the_size_of_robots_txt(collection, serve):
    last = "\nDisallow: /within\n"
    rules = "User-agent: *\n".ljust(limits.ROBOTS_BYTES - len(last), "#") + last
    site = serve({"/robots.txt": rules + "Disallow: /beyond\n"}, otherwise=html())
    collection.crawl(site.url("/within"), site.url("/beyond"))
    assert site.asked == ["/beyond"]


def test_a_steady_body_ends_with_the_time_for_a_request(collection, serve, monkeypatch):
    monkeypatch.setattr(limits, "FETCH_SECONDS", 0.5)
    monkeypatch.setattr("jujiao.core.states.QUICK_TRIES", 1)
    steady = Response(time.sleep(0.02) or b" " * 1024 for _ in range(3000))
    site = serve({"/": html(links=["/steady"]), "/steady": steady})
    collection.crawl(site.url())
    assert collection.why(site.url("/steady")).cause == "timeout"


def test_the_nesting_of_sitemap_indexes(collection, serve):
    site = serve({"/": html("Home"), "/at": html("At"), "/past": html("Past")})
    site.pages["/robots.txt"] = f"Sitemap: {site.url('/index0')}"
    for level in range(limits.LISTING_NESTING + 1):
        below = [site.url(f"/{name}{level + 1}") for name in ("index", "list")]
        site.pages[f"/index{level}"] = sitemap(below, "sitemap")
    site.pages[f"/list{limits.LISTING_NESTING}"] = sitemap([site.url("/at")])
    site.pages[f"/list{limits.LISTING_NESTING + 1}"] = sitemap([site.url("/past")])
    collection.crawl(site.url())
    assert urls(collection) == {site.url(), site.url("/at")}


@pytest.mark.slow
def test_the_urls_of_a_sitemap(collection, serve):
    site = serve(otherwise=html())
    listed = [site.url(f"/{n}") for n in range(limits.LISTED_URLS + 1)]
    site.pages["/map.xml"] = sitemap(listed)
    collection.crawl(site.url("/map.xml"), max_pages=1)
    assert [collection.why(url).state for url in listed[-2:]] == ["new", "unknown"]


@pytest.mark.slow
def test_a_sitemap_may_be_larger_than_a_page(collection, serve):
    site = serve({"/": html("Home"), "/last": html("Last")})
    site.pages["/robots.txt"] = f"Sitemap: {site.url('/map.xml')}"
    padding = b"<urlset>".ljust(limits.LISTING_BYTES - 1000)
    site.pages["/map.xml"] = sitemap([site.url("/last")]).replace(b"<urlset>", padding)
    collection.crawl(site.url())
    assert urls(collection) == {site.url(), site.url("/last")}


@pytest.mark.slow
def test_the_unpacked_size_of_a_sitemap(collection, serve):
    site = serve({"/0": html("At"), "/1": html("Past")})
    for more in (0, 1):
        body = sitemap([site.url(f"/{more}")]).ljust(limits.LISTING_BYTES + more)
        site.pages[f"/{more}.xml.gz"] = gzip.compress(body, 1)
    collection.crawl(site.url("/0.xml.gz"), site.url("/1.xml.gz"))
    assert urls(collection) == {site.url("/0")}
    assert collection.why(site.url("/1.xml.gz")).cause == "too-large"


@pytest.mark.slow
def test_a_rendered_page_s_requests_and_busy_script(collection, serve, monkeypatch):
    require(find_chromium(), "Chromium")
    monkeypatch.setattr(limits, "SCRIPT_SECONDS", 3)
    greedy = f"""
        const asked = Array.from(Array({limits.RENDER_REQUESTS + 1}), (_, n) => fetch("/d" + n));
        Promise.allSettled(asked).then(() => root.innerHTML = "<p>Rendered {prose(1)}</p>");"""
    scripts = {"/greedy": greedy, "/busy": "while (true) {}"}
    shells = {path: f'<div id="root"></div><script>{s}</script>' for path, s in scripts.items()}
    site = serve(shells, otherwise="data")
    collection.crawl(*map(site.url, shells))
    assert sum(path.startswith("/d") for path in site.asked) == limits.RENDER_REQUESTS
    assert found(collection, "rendered") == [site.url("/greedy")]
    assert collection.why(site.url("/busy")).cause == "needs-browser"
