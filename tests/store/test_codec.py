import json
import zlib

from jujiao.core.pages import Page
from jujiao.store.pages.codec import PageRow, unpack_page

URL = "http://site.test/"


def test_a_pages_kind_is_stored():
    page = Page(URL, "News", "Headlines", kind="list")
    assert unpack_page(URL, "News", PageRow.of(page).page)[0] == page


def test_a_page_of_format_1_is_an_article():
    values = {"text": "Old", "published": None, "fields": [], "keywords": []}
    page, _ = unpack_page(URL, "", zlib.compress(json.dumps(values).encode()))
    assert (page.text, page.kind) == ("Old", "article")
