"""The operator's removals and blocks, and taking them back."""

from jujiao.core.reports import ImportReport
from tests.support.running import urls
from tests.support.sites import html, redirect


def test_a_block_that_is_lifted_before_the_next_crawl_brings_the_site_back(collection, serve):
    other = serve({"/": html("Other")})
    site = serve({"/": html("Home", links=[other.url()])})
    collection.steering.judge_site(other.name, "accepted")
    collection.crawl(site.url(), allow_private=["127.0.0.1/32"])
    assert collection.steering.judge_site(other.name, "blocked") == 1
    collection.steering.judge_site(other.name, "accepted")
    collection.crawl()
    assert urls(collection) == {site.url(), other.url()}


def test_a_removed_page_does_not_stand_for_its_temporary_redirects_target(collection, serve):
    site = serve({"/": html("Home", links=["/page"]), "/page": html("Page")})
    collection.crawl(site.url())
    site.pages["/page"] = redirect("/")
    collection.refresh(everything=True)
    assert [collection.steering.remove(site.url("/page")) for _ in range(2)] == [1, 0]
    assert collection.page(site.url("/page")) is None
    assert urls(collection) == {site.url()}


def test_an_import_tells_of_a_removed_page_and_keeps_none_of_it(collection, tmp_path, problems):
    rows = tmp_path / "rows.jsonl"
    rows.write_text('{"url": "http://a.test/", "text": "Unwanted"}')
    collection.steering.remove("http://a.test/")
    assert collection.import_paths(rows) == ImportReport(pages=0, problems=1)
    assert "removed" in problems[0]
    assert not list(collection.folder.glob("warc/*"))
