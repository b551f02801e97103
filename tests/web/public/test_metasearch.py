import os
import shutil
import subprocess
import threading
from pathlib import Path

import httpx2
import pytest

from jujiao.core import limits
from jujiao.core.results import Hit
from jujiao.core.settings import Source
from jujiao.search.metasearch import fuse, metasearch
from jujiao.web.server import serving
from tests.support.browser import require
from tests.support.running import write_rows
from tests.support.sites import Response, html, redirect

OMEGA = Path("/usr/lib/cgi-bin/omega/omega")


def xml(body):
    return Response(body, headers={"Content-Type": "application/xml"})


def rss(*urls):
    items = "".join(f"<item><title>T</title><link>{url}</link></item>" for url in urls)
    return xml(f"<rss><channel>{items}</channel></rss>")


def description(template, more=""):
    return xml(
        '<OpenSearchDescription xmlns="http://a9.com/-/spec/opensearch/1.1/">'
        '<Url type="text/html" template="/html?q={searchTerms}"/>'
        f'<Url type="application/rss+xml" template="{template}" {more}/></OpenSearchDescription>'
    )


def source(site, name="other"):
    return Source(name=name, url=site.url("/?q={searchTerms}"))


def test_agreement_wins_and_each_page_stands_once():
    own = [Hit("http://a.test/"), Hit("http://b.test/", "Ours", copies=("http://mirror.test/",))]
    first = [Hit("http://c.test/"), Hit("https://www.b.test/?utm_source=x", "Theirs")]
    second = [Hit("http://mirror.test/"), Hit("http://b.test/")]
    hits = fuse([("local", own), ("one", first), ("two", second)])
    assert [(hit.url, hit.title, hit.source) for hit in hits] == [
        ("http://b.test/", "Ours", "local, one, two"),
        ("http://a.test/", "", "local"),
        ("http://c.test/", "", "one"),
    ]


def test_a_description_gives_the_template_and_the_query_stays_text(serve):
    template = "/s/{searchTerms}?n={count}&amp;from={startIndex}&amp;box={geo:box?}"
    pages = {"/old": redirect("/osd"), "/osd": description(template, 'indexOffset="0"')}
    site = serve(pages, otherwise=rss("/relative", "javascript:alert(1)"))
    results = metasearch([Source(name="other", url=site.url("/old"))], "茶 &{count}/#")
    assert site.asked[-1] == "/s/%E8%8C%B6%20%26%7Bcount%7D%2F%23?n=50&from=0&box="
    assert [hit.url for hit in results.hits] == [site.url("/relative")]


def test_an_answer_in_gbk_with_html_becomes_plain_text(serve):
    feed = (
        '\n<?xml version="1.0" encoding="GBK"?><feed xmlns="http://www.w3.org/2005/Atom"><entry>'
        '<title>a &lt;b&gt; 镕</title><link rel="edit" href="/edit"/><link href="http://a.test/"/>'
        '<content type="html">&lt;b&gt;搜索&lt;/b&gt;引擎&lt;script&gt;x&lt;/script&gt;</content>'
        "<published>2024-03-05T08:00:00Z</published></entry></feed>"
    )
    (hit,) = metasearch([source(serve(otherwise=xml(feed.encode("gbk"))))], "q").hits
    assert (hit.url, hit.title, hit.snippet) == ("http://a.test/", "a <b> 镕", "搜索引擎")
    assert hit.published == "2024-03-05"


def test_sources_are_asked_at_once(serve):
    both = threading.Barrier(2, timeout=limits.SOURCE_SECONDS)
    site = serve(otherwise=lambda _: rss(f"http://{both.wait()}.test/"))
    assert metasearch([source(site, "one"), source(site, "two")], "q").total == 2


def test_dead_sources_are_named_and_never_fail_the_search(serve):
    answers = {
        "good": rss("http://a.test/"),
        "slow": Response(delay=30),
        "broken": Response(status=500),
        "page": "<html><p>Hello</p></html>",
        "cut": xml("<rss><channel>"),
        "entities": xml('<!DOCTYPE rss [<!ENTITY a "aaaa">]><rss>&a;</rss>'),
        "endless": xml(iter(lambda: b" " * 2**16, None)),
        "loop": redirect("/?q=q"),
    }
    sources = [source(serve(otherwise=answer), name) for name, answer in answers.items()]
    results = metasearch(sources, "q", seconds=1)
    assert [hit.source for hit in results.hits] == ["good"]
    assert [dead.subject for dead in results.dead_sources] == list(answers)[1:]


def test_a_source_cannot_send_us_to_another_private_address(serve):
    inside = serve(otherwise=rss("http://secret.test/"))
    describing = serve({"/": description(inside.url("/?q={searchTerms}"))})
    sources = [
        Source(name="a", url=describing.url()),
        source(serve(otherwise=redirect(inside.url()))),
    ]
    assert len(metasearch(sources, "q").dead_sources) == 2
    assert inside.requests == []


def test_two_collections_that_list_each_other(library, collection, tmp_path):
    rows = [
        {"url": "http://zh.test/bridge", "title": "大桥", "text": "长江大桥的另一份介绍。"},
        {"url": "http://wuhan.test/", "title": "武汉", "text": "武汉长江大桥是第一座。"},
    ]
    collection.import_paths(write_rows(tmp_path / "rows.jsonl", rows))
    with serving(library, "127.0.0.1", 0) as here, serving(collection, "127.0.0.1", 0) as there:
        collection.add(sources=[{"name": "first", "url": f"{here}opensearch.xml"}])
        gone = {"name": "gone", "url": f"{there}nowhere"}
        library.add(sources=[{"name": "second", "url": f"{there}opensearch.xml"}, gone])
        answer = httpx2.get(f"{here}api/metasearch", params={"q": "长江大桥"}).json()
        page = httpx2.get(here, params={"q": "长江大桥", "sources": 1}).text
    assert [(hit["url"], hit["source"]) for hit in answer["hits"]] == [
        ("http://zh.test/bridge", "local, second"),
        ("http://wuhan.test/", "second"),
    ]
    assert answer["dead_sources"] == [{"subject": "gone", "reason": "the page does not exist"}]
    assert "武汉" in page and "The results of gone are missing" in page


@pytest.fixture
def omega(tmp_path, serve):
    """Debian's xapian-omega over two pages, run as the CGI program that it is."""
    require(OMEGA.exists() and shutil.which("omindex"), "xapian-omega")
    (tmp_path / "site").mkdir()
    (tmp_path / "site/comet.html").write_text(html("Comets", "A telescope shows the comet's tail."))
    (tmp_path / "site/soup.html").write_text(html("Soup", "Leeks and potatoes."))
    index = [
        "omindex",
        "--db",
        tmp_path / "default",
        "--url",
        "http://omega.test/",
        tmp_path / "site",
    ]
    subprocess.run(index, check=True, capture_output=True)
    config = tmp_path / "omega.conf"
    config.write_text(f"database_dir {tmp_path}\ntemplate_dir /usr/share/xapian-omega/templates\n")

    def run(request):
        query = request.path.partition("?")[2]
        cgi = {"OMEGA_CONFIG_FILE": str(config), "REQUEST_METHOD": "GET", "QUERY_STRING": query}
        output = subprocess.run([OMEGA], env=os.environ | cgi, capture_output=True).stdout
        return xml(output[output.index(b"<?xml") :])

    return serve(otherwise=run)


def test_xapian_omega_as_a_source(library, omega):
    template = omega.url("/omega?P={searchTerms}&FMT=opensearch&HITSPERPAGE={count}")
    library.add(sources=[{"name": "omega", "url": template}])
    results = library.metasearch("telescope", limit=2)
    assert results.total == 26
    assert [hit.source for hit in results.hits] == ["local", "omega"]
    assert (results.hits[1].url, results.hits[1].title) == (
        "http://omega.test/comet.html",
        "Comets",
    )
    assert "A telescope shows" in results.hits[1].snippet


def test_a_guid_is_an_items_link_unless_it_says_otherwise(serve):
    guids = [
        "<guid>http://a.test/</guid>",
        '<guid isPermaLink="true">http://b.test/</guid>',
        '<guid isPermaLink="false">http://c.test/</guid>',
        "<guid>12345</guid>",
    ]
    feed = "".join(f"<item>{guid}</item>" for guid in guids)
    site = serve(otherwise=xml(f"<rss><channel>{feed}</channel></rss>"))
    hits = metasearch([source(site)], "q").hits
    assert [hit.url for hit in hits] == ["http://a.test/", "http://b.test/"]
