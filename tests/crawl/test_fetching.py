"""Ordinary input that breaks crawlers, through real sockets."""

import gzip
import itertools
import socket
import ssl
import threading
import time
import zlib
from datetime import UTC, datetime

import pytest
import trustme

from jujiao import JujiaoError
from jujiao.core import limits
from tests.support.running import found, jujiao, urls
from tests.support.sites import Response, html, prose, redirect, tree


def test_urls_are_requested_as_a_browser_would(collection, serve):
    links = ["a.asp?k=洪", "s?wd=%D6%D0%CE%C4", "x%252Fy", "q?a", "http://[bad", "镕.html"]
    links += ["one;jsessionid=AB12.node1?p=1", "one?p=1&utm_source=x", "one?p=1#part", "one?p=2"]
    home = Response(
        html("首页", "朱镕基", links).encode("gbk"),
        headers={"Content-Type": "text/html; charset=gb2312"},
    )
    site = serve({"/": home}, otherwise=lambda request: html(request.path))
    collection.crawl(site.url())
    assert site.asked == [
        *("/", "/a.asp?k=%BA%E9", "/s?wd=%D6%D0%CE%C4", "/x%252Fy", "/q?a", "/%E9%95%95.html"),
        *("/one;jsessionid=AB12.node1?p=1", "/one?p=2"),
    ]
    assert found(collection, "朱镕基") == [site.url()]
    assert site.requests[0].headers["User-Agent"].startswith("Jujiao/")


def test_links_are_found_wherever_pages_put_them(collection, serve):
    home = """<base href="/base/"><p>Welcome to all of the many ways in which one may link.</p>
        <map><area href="area.html"></map><iframe src="frames.html"></iframe>
        <button onclick="location.href='click.html'">Go</button>
        <a href="javascript:window.open('open.html')">Open</a><a href="/a">Moved</a>
        <a rel="nofollow" href="never.html">No</a><a href="photo.jpg">Photo</a>
        <a href="/wiki/Vue.js">Vue</a>
        <noscript><meta http-equiv="refresh" content="0; url=noscript.html"></noscript>"""
    pages = {
        "/": home,
        "/a": redirect("b/"),
        "/b/": html("B", links=["c"]),
        "/base/frames.html": '<frameset><frame src="forward.html"></frameset>',
        "/base/forward.html": '<meta content="0; URL=target.html" http-equiv="Refresh">',
    }
    site = serve(pages, otherwise=lambda request: html(request.path))
    collection.crawl(site.url())
    leaves = [
        "/b/c",
        "/wiki/Vue.js",
        *(f"/base/{name}.html" for name in ("area", "click", "open", "target")),
    ]
    assert sorted(site.asked) == sorted([*pages, *leaves])


def test_redirects_as_real_servers_send_them(collection, serve):
    def gate(request):
        if "seen=1" in request.headers.get("Cookie", ""):
            return html("Behind the gate")
        return redirect("/check")

    site = serve(
        {
            "/": html(links=["/gate", "/loop", "/raw", "/twice", "/end", "/nowhere"]),
            "/gate": gate,
            "/check": redirect("/gate", **{"Set-Cookie": "seen=1; Path=/"}),
            "/loop": redirect("/loop2"),
            "/loop2": redirect("/loop"),
            "/raw": redirect(" /新闻 1".encode().decode("latin-1"), 301),
            "/%E6%96%B0%E9%97%BB%201": html("News"),
            "/twice": redirect("/end", 301),
            "/end": html("End"),
            "/nowhere": Response(status=302),
        }
    )
    collection.crawl(site.url())
    paths = ["/", "/gate", "/%E6%96%B0%E9%97%BB%201", "/end"]
    assert urls(collection) == set(map(site.url, paths))
    assert site.asked.count("/end") == 1
    assert collection.why(site.url("/twice")).redirect == site.url("/end")
    assert collection.status().failures == {"bad-redirect": 2}
    assert b"seen=1" not in b"".join(
        gzip.decompress(file.read_bytes()) for file in collection.folder.glob("warc/*.gz")
    )


def test_sloppy_headers_are_read(collection):
    reply = b"HTTP/1.0 200\nContent-Type : text/html\nX-Name: \xd6\xd0\nX-Folded: a\n b\n"
    reply += b"no colon\nTwo Words: x\nContent-Length: many\n\n"
    with socket.create_server(("127.0.0.1", 0)) as server:

        def answer():
            for _ in range(2):
                with server.accept()[0] as client:
                    client.recv(4096)
                    client.sendall(reply + html("Sloppy").encode())

        threading.Thread(target=answer, daemon=True).start()
        collection.crawl(f"127.0.0.1:{server.getsockname()[1]}")
    assert len(found(collection, "sloppy")) == 1


def test_endless_bodies_are_given_up_with_their_cause(collection, serve, monkeypatch):
    monkeypatch.setattr(limits, "TRICKLE_SECONDS", 0.2)
    monkeypatch.setattr(limits, "SILENCE_SECONDS", 0.5)
    monkeypatch.setattr("jujiao.core.states.QUICK_TRIES", 2)
    packer = zlib.compressobj(wbits=31)
    zeros = (packer.compress(bytes(2**20)) + packer.flush(zlib.Z_SYNC_FLUSH) for _ in range(4096))
    pages = {
        "/radio": Response(itertools.repeat(bytes(1024)), headers={"Content-Type": "audio/mpeg"}),
        "/trickle": Response(time.sleep(0.05) or b"a" for _ in range(1000)),
        "/bomb": Response(zeros, headers={"Content-Encoding": "gzip"}),
        "/hang": Response(delay=30),
        "/packed": Response(
            gzip.compress(html("Packed").encode()), 200, {"Content-Encoding": "gzip"}
        ),
    }
    site = serve({"/": html(links=pages), **pages})
    collection.crawl(site.url(), concurrency=5)
    assert collection.status().failures == {"unsupported": 1, "timeout": 2, "too-large": 1}
    assert found(collection, "packed") == [site.url("/packed")]


def test_pages_that_are_no_pages_stay_out_of_search(collection, serve):
    pages = {
        "/challenge": html("Just a moment...", "Checking your browser before accessing the site."),
        "/missing": html("页面不存在", "抱歉，您访问的页面不存在或已被删除。"),
        "/meta": html("Meta", links=["/via"], head='<meta name="robots" content="noindex">'),
        "/header": Response(html("Header", links=["/not"]), headers={"X-Robots-Tag": "none"}),
        "/broken.pdf": Response(b"%PDF-1.4 cut off", headers={"Content-Type": "application/pdf"}),
    }
    site = serve({"/": html(links=pages), "/via": html("Via"), **pages})
    collection.crawl(site.url())
    assert urls(collection) == {site.url(), site.url("/via")}
    causes = [collection.why(site.url(path)).cause for path in pages]
    assert causes == ["challenge", "soft-404", "noindex", "noindex", "corrupt"]
    assert "/not" not in site.asked


def test_traps_are_left_and_a_long_archive_is_crawled_whole(collection, serve):
    def answer(request):
        kind, _, rest = request.path[1:].partition("?n=")
        if kind == "events":
            n = int(rest)
            month = datetime(2000 + n // 12, n % 12 + 1, 1, tzinfo=UTC).strftime("%B %Y")
            steps = [(f"?n={n + 1}", "Next month"), (f"?n={n - 1}", "Previous month")]
            return html(month, f"No events in {month}.", steps)
        if kind == "same":
            return html("Nothing more", "This is the end of the list.", [f"?n={int(rest) + 1}"])
        if kind == "archive/2020/01":
            return html(f"Post {rest}", prose(rest), [f"?n={min(int(rest) + 1, 99)}"])
        if kind == "sales/2020/01":
            figures = f"2020年{int(rest) % 12 + 1}月 销量 {int(rest) * 7 + 100} 辆"
            return html("月报", figures, [f"?n={min(int(rest) + 1, 59)}"])
        return html(request.path, links=["a/b/"])

    starts = ["/events?n=5000", "/same?n=0", "/archive/2020/01?n=0", "/sales/2020/01?n=0", "/a/b/"]
    site = serve({"/": html(links=starts)}, otherwise=answer)
    assert collection.crawl(site.url(), max_pages=400, concurrency=4).queued == 0
    asked = [path.partition("?")[0] for path in site.asked]
    assert (asked.count("/archive/2020/01"), asked.count("/sales/2020/01")) == (100, 60)
    assert max(asked.count("/events"), asked.count("/same")) < 50
    assert sum(path.startswith("/a/b/") for path in asked) == 3
    assert collection.status().skipped["trap"] >= 3


def tls_context(authority, **validity):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1", **validity).configure_cert(context)
    return context


def test_an_unknown_certificate_is_refused_and_named(collection, serve):
    site = serve({"/": html()}, tls=tls_context(trustme.CA()))
    with pytest.raises(JujiaoError, match="certificate"):
        collection.crawl(site.url())
    assert (site.requests, collection.status().failures) == ([], {"certificate": 1})


def test_a_seed_may_move_to_https_but_not_to_an_expired_certificate(tmp_path, serve, monkeypatch):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    secure = serve({"/": html(links=["/next"]), "/next": html("Next")}, tls=tls_context(authority))
    plain = serve({"/robots.txt": redirect(secure.url("/robots.txt")), "/": redirect(secure.url())})
    long_ago = datetime(2001, 1, 1, tzinfo=UTC)
    expired = serve({"/": html()}, tls=tls_context(authority, not_after=long_ago))
    jujiao("crawl", plain.url(), expired.url(), "--delay", 0, cwd=tmp_path)
    assert secure.asked == ["/", "/next"]
    assert "expired" in jujiao("why", expired.url(), cwd=tmp_path).stdout


def test_the_proxy_variables_are_obeyed_and_the_guard_still_holds(collection, serve, monkeypatch):
    inner, direct = serve(), serve({"/": html("Direct")})
    proxy = serve({"http://proxied.test/": html("Proxied", links=[inner.url()])})
    monkeypatch.setenv("http_proxy", proxy.origin)
    monkeypatch.setenv("no_proxy", direct.name)
    collection.crawl("proxied.test", direct.url(), stay=False)
    assert urls(collection) == {"http://proxied.test/", direct.url()}
    assert proxy.asked == ["http://proxied.test/robots.txt", "http://proxied.test/"]
    assert collection.why(inner.url()).cause == "private-address"


def test_a_page_cannot_steer_the_crawler_to_a_private_address(collection, serve):
    inner = serve(otherwise=lambda request: html(request.path))
    by_name = f"http://localhost:{inner.port}/named"
    links = [inner.url("/linked"), by_name, f"http://2130706433:{inner.port}/decimal", "/hop"]
    site = serve({"/": html(links=links), "/hop": redirect(inner.url("/hopped"))})
    other = serve({"/robots.txt": redirect(inner.url("/robots.txt")), "/": html("Other")})
    collection.crawl(site.url(), other.url(), stay=False)
    assert inner.requests == []
    assert collection.why(inner.url("/hopped")).cause == "private-address"

    collection.crawl(allow_private=["127.0.0.0/8", "::1"])
    assert sorted(inner.asked) == ["/decimal", "/hopped", "/linked", "/named"]


def test_every_page_behind_a_cookie_is_reached_in_a_resumed_crawl(collection, serve):
    pages = tree(7, fanout=6)

    def answer(request):
        if request.path == "/set":
            return redirect("/", **{"Set-Cookie": "seen=1"})
        if "seen" in request.headers.get("Cookie", ""):
            return pages[request.path]
        return redirect("/set")

    site = serve(otherwise=answer)
    collection.crawl(site.url(), max_pages=1)
    collection.crawl(concurrency=3)
    assert urls(collection) == set(map(site.url, pages))
