import pytest

from jujiao.core.causes import Cause
from jujiao.core.settings import Settings
from jujiao.crawl.scope import Scope
from tests.support.documents import make_docx, make_zip, read_page
from tests.support.sites import Response, html

BUNDLE = make_zip({"申报表.docx": make_docx("一、储能项目", "请填写装机规模。")}, "gbk")


@pytest.mark.parametrize(
    ("path", "is_fetched"),
    [
        ("/202612/P020261229005.zip", True),
        ("/files/2026.10.15-forms.zip", True),
        ("/files/annex-1.2.zip", True),
        ("/files/tender-docs.zip", True),
        ("/files/report.epub", True),
        ("/archives/python-3.11.2-docs-pdf-a4.zip", False),
        ("/archives/python-3.11.2-docs.epub", False),
        ("/manual_html.zip", False),
        ("/tool-src.ZIP", False),
        ("/tool/archive/refs/tags/v2.zip", False),
    ],
)
def test_attachments_are_fetched_and_releases_are_not(path, is_fetched):
    scope = Scope(Settings(seeds=[{"url": "http://a.test/"}]))
    assert scope.refusal(f"http://a.test{path}", 1) == (None if is_fetched else Cause.NOT_A_PAGE)


def test_a_crawled_zip_is_found_by_its_documents(collection, serve):
    attachment = Response(BUNDLE, headers={"Content-Type": "application/zip"})
    site = serve({"/": html(links=["/forms.zip"]), "/forms.zip": attachment})
    collection.crawl(site.url())
    assert [hit.url for hit in collection.search("装机规模").hits] == [site.url("/forms.zip")]


def test_an_imported_page_keeps_its_sections(collection, tmp_path):
    (tmp_path / "in").mkdir()
    (file := tmp_path / "in" / "材料.ZIP").write_bytes(BUNDLE)
    assert collection.import_paths(file.parent).pages == 1
    stored = collection._store.find(file.as_uri()).page
    assert stored.sections == read_page(BUNDLE).sections != ()
