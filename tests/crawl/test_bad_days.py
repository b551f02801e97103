"""Sites, clocks and disks that fail for a while."""

import resource
import threading
import time
from types import SimpleNamespace

import httpx2
import psutil
import pytest

from tests.support.running import eventually, found, start, urls
from tests.support.sites import html, prose, redirect, tree

MAINTENANCE = html("Back soon", "We are moving house.")
OUTAGES = {
    "redirect": lambda request: MAINTENANCE if request.path == "/away" else redirect("/away", 301),
    "parked": lambda request: html("This domain is for sale", f"Buy {request.path} today."),
    "sign-in": html("Sign in", "Name and password.", head='<meta name="robots" content="noindex">'),
}


def texts(collection):
    return {page.url: page.text for page in collection.export() if "/away" not in page.url}


@pytest.mark.parametrize("outage", OUTAGES)
def test_a_site_that_gives_one_page_for_all_loses_nothing(collection, serve, problems, outage):
    site = serve(pages := tree(4))
    collection.crawl(site.url())
    before = texts(collection)
    site.pages, site.otherwise = {}, OUTAGES[outage]
    for _ in range(2):
        collection.refresh(everything=True)
    collection.reclaim()
    collection.reindex()
    assert texts(collection) == before
    assert collection.status().replaced_sites == (site.name,)
    assert f"{site.name}: it gives one page in place of several" in problems[0]

    site.pages, site.otherwise = pages | {"/p1": html("News", "A walrus.")}, None
    collection.refresh(everything=True)
    assert found(collection, "walrus") == [site.url("/p1")]
    assert (texts(collection).keys(), collection.status().replaced_sites) == (before.keys(), ())


@pytest.mark.parametrize("count", [1, 3])
def test_a_site_whose_every_page_is_rewritten_is_believed(collection, serve, count):
    site = serve(tree(count))
    collection.crawl(site.url())
    site.pages = {path: html(f"Walrus {prose(path, 2)}") for path in site.pages}
    assert collection.refresh(everything=True).failures == 0
    assert len(found(collection, "walrus")) == count


def test_pages_that_merge_on_a_sound_site_leave_and_may_return(collection, serve):
    site = serve(pages := tree(4))
    collection.crawl(site.url())
    site.pages |= dict.fromkeys(["/p1", "/p2"], redirect("/p3", 301))
    collection.refresh(everything=True)
    assert urls(collection) == {site.url(), site.url("/p3")}
    assert collection.why(site.url("/p1")).state == "redirected"
    site.pages = pages
    collection.refresh(everything=True)
    assert len(urls(collection)) == 4


def test_a_new_deadline_is_a_change_and_a_new_view_count_is_none(collection, serve):
    def notice(deadline, views):
        return html(
            "招标公告",
            f"{prose(1)}</p><p>投标截止时间：{deadline} 09:30:00</p><p>已有 {views} 次浏览。",
        )

    site = serve({"/": notice("2027年3月1日", 7)})
    collection.crawl(site.url())
    for version, changes in (notice("2027年3月1日", 9), 0), (notice("2027年3月8日", 9), 1):
        site.pages["/"], cursor = version, collection.export().cursor
        collection.refresh(everything=True)
        assert len(list(collection.export(since=cursor))) == changes


def test_the_pages_of_a_removed_seed_are_kept_fresh(collection, serve):
    site, other = serve(tree(3)), serve({"/": html("Other")})
    collection.crawl(site.url(), other.url(), stay=True, allow_private=[])
    collection.editor.remove_seed(site.url())
    site.pages |= {"/p1": html("Page 1", "A walrus.", ["/new"]), "/new": html("New")}
    del site.pages["/p2"]
    collection.refresh(everything=True)
    assert found(collection, "walrus") == [site.url("/p1")]
    assert urls(collection) == {site.url(), site.url("/p1"), other.url()}


def test_a_run_with_the_clock_a_year_ahead_stalls_no_later_one(collection, serve, monkeypatch):
    site, real = serve(tree(4)), time.time
    with monkeypatch.context() as ahead:
        ahead.setattr(time, "time", lambda: real() + 365 * 86_400)
        collection.crawl(site.url(), max_pages=2)
    assert collection.crawl(max_time=30).pages == 2
    assert collection.why(site.url()).due_at < real() + 30 * 86_400


def test_a_crawl_goes_on_when_the_clock_is_set_back_under_it(collection, serve, monkeypatch):
    def set_back(_):
        monkeypatch.setattr(time, "time", lambda: real() - 3600)
        return pages["/p2"]

    real, pages = time.time, tree(6)
    site = serve(pages | {"/p2": set_back})
    collection.crawl(site.url(), max_time=30, delay=0.05)
    assert len(urls(collection)) == 6


@pytest.mark.slow
def test_up_serves_on_while_it_cannot_write_and_then_resumes(collection, serve):
    """A limit of zero on the size of files makes writes fail as a full disk does."""
    site = serve(tree(40, fanout=2), delay=0.2)
    with start("up", site.url(), "--port", 0, "--dir", collection.folder) as up:
        try:
            address = up.stderr.readline().split()[-1]

            def ask(path):
                return httpx2.get(address + path).json()

            def limit_files(size):
                for process in (parent := psutil.Process(up.pid), *parent.children()):
                    process.rlimit(resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

            eventually(lambda: ask("api/search?q=page")["total"] > 2)
            limit_files(0)
            eventually(lambda: "crawl" in ask("health").get("failing", ()))
            assert 2 < ask("api/search?q=page")["total"] < 40
            limit_files(resource.RLIM_INFINITY)
            eventually(lambda: ask("api/search?q=page")["total"] == 40)
            eventually(lambda: ask("health") == {"status": "ok"})
        finally:
            up.terminate()
        log = up.communicate()[1]
    assert ("trying again" in log, "Traceback" in log) == (True, False)


def test_up_says_why_it_rests_on_a_nearly_full_disk(collection, serve, problems, monkeypatch):
    site, stop = serve(tree(3)), threading.Event()
    options = {"forever": True, "stop": stop, "max_time": 60}
    crawl = threading.Thread(target=collection.crawl, args=[site.url()], kwargs=options)
    with monkeypatch.context() as full:
        full.setattr("shutil.disk_usage", lambda _: SimpleNamespace(free=10**8))
        crawl.start()
        eventually(lambda: "no new pages for now: the disk is nearly full" in problems)
        assert site.asked == []
    eventually(lambda: len(site.asked) == 3)
    stop.set()
    crawl.join()
