"""A whole portal, as an analyst meets it: script pagers, attachments and a scan."""

import csv
import io
import json

import pytest
from fastapi.testclient import TestClient
from selectolax.lexbor import LexborHTMLParser

from jujiao.web.app import create_app
from tests.support.notices import SITE, framed, list_page, notice_page, word_file
from tests.support.pagers import WRITER
from tests.support.running import jujiao
from tests.support.scans import make_scan, needs_ocr
from tests.support.sites import Response, html

SUBJECTS = "储能 光伏 风电 氢能 地热 核电 水电 煤炭 油气 电网 供热 节能".split()
NOTICES = [
    (f"/art/{n}.html", f"关于公布{subject}示范项目名单的通知", f"2026-{12 - n:02}-15")
    for n, subject in enumerate(SUBJECTS)
]
FILES = {
    2: ("/files/P020261229005.docx", "2026年示范项目名单"),
    9: ("/files/W020260315.pdf", "电网改造批复"),
}
PER_PAGE = 4


def portal(scan):
    """Two in three notices have the site's title and no date. Half of those show no headline."""
    pages = {"/js/page.js": WRITER, FILES[2][0]: word_file("附件1"), FILES[9][0]: scan}
    for n, (path, headline, day) in enumerate(NOTICES):
        title, files = [f"{headline}_{SITE}", SITE, SITE][n % 3], [FILES[n]] if n in FILES else []
        pages[path] = notice_page(headline, title, "" if n % 3 else day, files, shown=n % 3 < 2)
    for n in range(3):
        call = f'createPageHTML(3, {n}, "index", "html")'
        pager = f'<script src="/js/page.js"></script><script>{call}</script>'
        items = NOTICES[n * PER_PAGE : (n + 1) * PER_PAGE]
        pages[f"/list/index_{n}.html" if n else "/list/"] = list_page(items, pager)
    return pages | {"/": framed(SITE, "<p>欢迎访问。</p>")}


@needs_ocr
@pytest.mark.slow
def test_every_notice_is_found_with_its_title_and_date(serve, tmp_path):
    scan = make_scan(["Approval of the substation", "The transformer may be built in spring."])
    site = serve(portal(Response(scan, headers={"Content-Type": "application/pdf"})))
    jujiao("crawl", site.url(), "--delay", 0, "--dir", tmp_path)

    def search(query):
        done = jujiao("search", query, "--limit", 20, "--json", "--dir", tmp_path)
        return json.loads(done.stdout)["hits"]

    def facts(page):
        return page["url"], page["title"], page["published"]

    hits = search("示范项目名单的通知")
    notices = [(site.url(path), headline, day) for path, headline, day in NOTICES]
    assert set(map(facts, hits[: len(notices)])) == set(notices)
    assert [hit["published"] for hit in hits if hit["kind"] == "list"] == [None] * 3

    (file,) = search("filetype:docx")
    assert facts(file) == (site.url(FILES[2][0]), FILES[2][1], NOTICES[2][2])
    (scanned,) = search("transformer")
    assert (scanned["url"], scanned["published"]) == (site.url(FILES[9][0]), NOTICES[9][2])
    assert scanned["notice"] == {"url": notices[9][0], "title": notices[9][1]}


def test_a_notice_and_its_file_link_to_each_other_everywhere(collection, serve):
    site = serve(portal(None))
    collection.crawl(site.url())
    notice, file = site.url(NOTICES[2][0]), site.url(FILES[2][0])

    def exported(format):
        collection.export().write(written := io.BytesIO(), format)
        return written.getvalue().decode("utf-8-sig")

    lines = {page["url"]: page for page in map(json.loads, exported("jsonl").splitlines())}
    assert lines[notice]["attachments"] == [{"url": file, "title": FILES[2][1]}]
    assert lines[file]["notice"] == {"url": notice, "title": NOTICES[2][1]}
    rows = {row["url"]: row for row in csv.DictReader(io.StringIO(exported("csv")))}
    assert (rows[notice]["attachments"], rows[file]["notice"]) == (file, notice)
    assert f"- Attached to: {NOTICES[2][1]} <{notice}>" in exported("markdown")

    client = TestClient(create_app(collection), base_url="http://127.0.0.1")

    def ties(path, language, **params):
        page = client.get(path, params=params, headers={"Accept-Language": language})
        return LexborHTMLParser(page.text).css_first(".ties").text(strip=True)

    assert ties("/", "en", q="风电") == f"Attachments:{FILES[2][1]}"
    assert ties("/", "zh", q="filetype:docx") == f"所属正文：{NOTICES[2][1]}"
    assert ties("/saved", "zh", url=notice) == f"附件：{FILES[2][1]}"
    assert ties("/saved", "en", url=file) == f"Attached to:{NOTICES[2][1]}"


def test_a_lists_links_go_before_an_articles(collection, serve):
    home = html(links=["/about", "/list/"])
    pages = {"/": home, "/about": html("About", links=["/staff"]), "/list/": list_page(NOTICES)}
    site = serve(pages, otherwise=lambda request: html(request.path))
    collection.crawl(site.url())
    paths = "/about", NOTICES[0][0], "/staff"
    nearer, listed, other = (collection.why(site.url(path)).link_score for path in paths)
    assert nearer > listed > other
