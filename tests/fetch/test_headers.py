"""The response headers that a crawl must not lose."""

from jujiao.fetch.browser import find_chromium
from tests.support.browser import require
from tests.support.running import found, urls
from tests.support.sites import Response, html, prose, redirect


def test_a_login_whose_values_are_common_words_loses_no_header_that_steers(collection, serve):
    draft = Response(html("Draft"), headers={"X-Robots-Tag": "noindex"})
    home = html("Home", links=["/draft"])
    site = serve({"/": redirect("/en/"), "/en/": home, "/draft": draft})
    login = {"site": site.name, "headers": {"Accept-Language": "en", "X-Preview": "no"}}
    collection.crawl(site.url(), logins=[login])
    assert urls(collection) == {site.url("/en/")}


def test_nofollow_holds_for_the_links_that_scripts_add(collection, serve):
    require(find_chromium(), "Chromium")
    content = f"<h1>Walrus</h1><p>{prose(1)}</p><a href=/next>next</a>"
    shell = '<!DOCTYPE html><title>App</title><div id="app"></div><script src="/app.js"></script>'
    script = f"document.getElementById('app').innerHTML = '{content}'"
    site = serve(
        {
            "/": Response(shell, headers={"X-Robots-Tag": "nofollow"}),
            "/app.js": Response(script, headers={"Content-Type": "text/javascript"}),
        }
    )
    collection.crawl(site.url())
    assert found(collection, "walrus") == [site.url()]
    assert "/next" not in site.asked
