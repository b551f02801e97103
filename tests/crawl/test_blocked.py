"""A URL that comes to be queued on a blocked site."""

from jujiao.core.reports import Ending
from tests.support.running import urls
from tests.support.sites import html, redirect


def test_a_redirect_to_a_blocked_site_does_not_keep_the_crawl_going(collection, serve):
    other = serve({"/": html("Other")})
    site = serve({"/": html("Home", links=["/out"]), "/out": redirect(other.url())})
    collection.steering.judge_site(other.name, "blocked")
    assert collection.crawl(site.url(), max_time=15).ending is Ending.DONE
    assert (other.requests, collection.why(other.url()).cause) == ([], "removed")

    collection.steering.judge_site(other.name, "accepted")
    collection.crawl(allow_private=["127.0.0.1/32"])
    assert urls(collection) == {site.url(), other.url()}


def test_nor_does_a_page_that_is_restored_on_a_blocked_site(collection, serve):
    site, other = serve({"/": html("Home")}), serve({"/": html("Other")})
    collection.steering.remove(other.url())
    collection.steering.judge_site(other.name, "blocked")
    collection.steering.restore(other.url())
    assert collection.crawl(site.url(), max_time=15).ending is Ending.DONE
    assert other.requests == []
