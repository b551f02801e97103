"""The response headers that a crawl must not lose."""

from base64 import b64encode
from urllib.parse import quote

from hypothesis import given
from hypothesis import strategies as st

from jujiao.core.pages import Capture
from jujiao.extract.reader import read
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


def test_a_refresh_header_leads_on_as_its_meta_tag_does(collection, serve):
    def refresh(value, body, kind="text/html"):
        return Response(body, headers={"Refresh": raw(value), "Content-Type": kind})

    pages = {
        "/": refresh("0; url=/note", b""),
        "/note": refresh("1;URL='/新'", b"Redirecting", "text/plain"),
        "/%E6%96%B0": refresh("300", html("News").encode()),
    }
    site = serve(pages)
    collection.crawl(site.url())
    assert (site.asked, urls(collection)) == ([*pages], {site.url("/%E6%96%B0")})
    assert collection.why(site.url()).cause == "forwards"


def raw(text, encoding="utf-8"):
    return text.encode(encoding).decode("latin-1")


def test_a_download_has_the_kind_and_title_of_its_name_also_when_read_again(collection, serve):
    name, body = "全省储能示范项目名单的通知.md", "Row {}\n\nSome *text*."
    offers = [
        f'attachment; filename="{raw(name)}"',
        f"attachment;filename={raw(name, 'gbk')}",
        f"attachment; FileName={quote(name)}",
        f"inline; filename={quote(name, encoding='gbk')}",
        f"attachment; filename*=UTF-8''{quote(name)}; filename=fallback.txt",
        f'attachment; filename="=?UTF-8?B?{b64encode(name.encode()).decode()}?="',
        f'filename="../files/{raw(name)}"',
        "attachment; filename=P020261229005.md",
    ]
    pages = {
        f"/download.php?id={n}": Response(body.format(n), headers={"Content-Disposition": offer})
        for n, offer in enumerate(offers)
    }
    site = serve({"/": html(links=[(path, "") for path in pages]), **pages})
    expected = [("md", name)] * 7 + [("md", "Row 7")]
    for step in (lambda: collection.crawl(site.url()), collection.reindex):
        step()
        read = {page.url: (page.filetype, page.title) for page in collection.export()}
        assert [read[site.url(path)] for path in pages] == expected


@given(st.text("filename*0=;\"'%?B8ü\x85 .", max_size=30), st.sampled_from(["", "*", "*0*"]))
def test_no_offered_name_keeps_a_file_from_being_read(value, star):
    headers = (("Content-Disposition", f"attachment; filename{star}={value}"),)
    assert read(Capture("http://a.test/get", b"Plain words", headers)).text == "Plain words"


def test_a_short_unlabelled_page_on_a_chinese_host_is_chinese(collection, serve, monkeypatch):
    page = "<title>简介</title><p>概况</p>".encode("gbk")
    monkeypatch.setenv("http_proxy", serve({"http://water.example.cn/": page}).origin)
    collection.crawl("water.example.cn")
    assert [(page.title, page.text) for page in collection.export()] == [("简介", "概况")]


def test_robots_rules_in_gbk_hold_for_their_own_octets_alone(collection, serve):
    rules = "User-agent: *\nDisallow: /管理\nDisallow: /%C4%DA%B2%BF/\n".encode("gbk")
    allowed, barred = ["/a", "/%D0%C2%CE%C5/"], ["/%B9%DC%C0%ED/x", "/%c4%da%b2%bf/"]
    pages = {"/robots.txt": rules, "/": html(links=allowed + barred)}
    site = serve(pages, otherwise=lambda request: html(request.path))
    collection.crawl(site.url())
    assert site.asked == ["/", *allowed]
