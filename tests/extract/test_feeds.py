"""Whatever a sitemap or feed holds, reading it ends soon, in web URLs or a `PageError`."""

import gzip
from contextlib import suppress
from xml.sax.saxutils import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from jujiao.core.errors import PageError
from jujiao.core.pages import Capture
from jujiao.core.urls import is_web
from jujiao.extract.feeds import feeds_of, read_listing

URL = "http://site.test/sitemap.xml"
ROOTS = ["", "<urlset>", "<?xml?><sitemapindex>", "\ufeff<rss>", "<!-- --><feed>", "<x:rdf>"]
NAMES = st.sampled_from("url sitemap item entry loc link lastmod pubDate x:url x:loc base".split())
PIECES = [
    *"< > </ <a <? <!-- --> <![CDATA[ ]]> & &# &amp; &#0; &#xD800; &#99999999; &#x; ' \" :".split(),
    *[" ", "\n", " rel=", " href='", " href='x'", "http://[bad", "http://a.test/", "<url><loc>"],
    *["0001-01-01T00:00+23:59", "9999-12-31", "²²²²", "1 Jan 99999999999 0:0 +9999999999999"],
    *["Mon, 1 Jan 2024 25:61 GMT", "1 Jan 1 1.1", ", , , , ,", "<link type='application/rss+xml'"],
]
FRAGMENTS = st.one_of(
    st.builds("<{}>".format, NAMES),
    st.builds("</{}>".format, NAMES),
    st.sampled_from(PIECES),
    st.text(max_size=4),
)
TEXTS = st.lists(FRAGMENTS, max_size=12).map("".join)


def listed_in(body, expected=True):
    capture = Capture(URL, body, (("Content-Type", "text/xml; charset=utf-8"),))
    return [*(read_listing(capture, expected) or ()), *feeds_of(capture)]


@given(st.sampled_from(ROOTS), TEXTS, TEXTS, TEXTS, st.booleans())
def test_tag_soup(root, soup, address, time, expected):
    text = f"{root}{soup}<url><loc>{address}</loc><lastmod>{time}</lastmod></url>"
    assert all(is_web(listed.url) for listed in listed_in(text.encode(), expected))


@given(st.integers(0, 80), st.binary(max_size=3), st.integers(0, 99))
def test_damaged_gzip(position, junk, length):
    body = gzip.compress(b"<urlset><url><loc>http://a.test/</loc></url></urlset>", mtime=0)
    with suppress(PageError):
        found = listed_in((body[:position] + junk + body[position + 1 :])[:length])
        assert all(is_web(listed.url) for listed in found)


@given(st.lists(st.text("ab&=?;", max_size=9), max_size=5))
def test_every_entry_comes_back(paths):
    urls = [f"http://a.test/{path}" for path in paths]
    entries = "".join(f"<url><loc>{escape(url)}</loc></url>" for url in urls)
    assert [listed.url for listed in listed_in(f"<urlset>{entries}</urlset>".encode())] == urls


@pytest.mark.parametrize("start", ["", "<rss><item><link", "<rss><item><pubDate>"])
def test_a_long_run_of_one_piece_is_read_to_its_end(start):
    """In linear time each takes a moment. In quadratic time the test would not end."""
    for piece in "<", "<a ", "<!--", " ", " rel", "&#", "<![CDATA[", "1,", "+xml":
        text = start + piece * (200_000 // len(piece)) + "></item><item><link>/last</link></item>"
        urls = [listed.url for listed in listed_in(text.encode())]
        assert urls[-1:] == ["http://site.test/last"] * bool(start)
