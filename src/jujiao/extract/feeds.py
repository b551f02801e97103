"""Sitemaps and feeds: lists of a site's pages, with the time at which each last changed."""

import html
import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import islice

from selectolax.lexbor import LexborHTMLParser
from w3lib.encoding import html_to_unicode

from jujiao.core import limits
from jujiao.core.causes import Cause
from jujiao.core.errors import PageError
from jujiao.core.pages import Capture
from jujiao.core.urls import resolve

_HEAD_BYTES = 2**16
_MOST_FEEDS = 3
_ROOT = re.compile(
    r"(?:\s+|<\?[^>]*>|<!--.*?-->|<!doctype[^>]*>)*+<(?:\w+:)?(urlset|sitemapindex|rss|feed|rdf)[\s>]",
    re.IGNORECASE | re.DOTALL,
)
# Real ones are often not well-formed, with a bare & in a URL, so they are read as a run of tags.
# That also leaves no entities to expand.
_TAG = re.compile(r"<(/?)([\w:]++)([^<>]*+)>(?:\s*+<!\[CDATA\[([^\]<]*+)\]\]>|([^<]*+))")
_ATTRIBUTE = re.compile(r"""\s(rel|href)\s*=\s*["']([^"']*)""")
_ENTITY = re.compile(r"&(?:amp|lt|gt|quot|apos|#\w{1,8});")
_ENTRIES = {"url", "sitemap", "item", "entry"}
_DATES = {"lastmod", "updated", "pubdate", "dc:date"}
_FEED_TYPE = re.compile(rb"\+(?<=(?:/rss|atom)\+)xml", re.IGNORECASE)
"""It starts with the one sign that has no case, which is found quickly."""


@dataclass(frozen=True, slots=True)
class Listed:
    """One entry of a sitemap or feed."""

    url: str
    modified: float | None = None
    is_listing: bool = False
    """Whether the URL is that of another sitemap or feed, and not of a page."""


def read_listing(capture: Capture, expected: bool) -> tuple[Listed, ...] | None:
    """Return the entries of a sitemap or feed, or None if the capture is neither.

    Only where one is `expected` may it be gzipped, or be plain text with a URL on each line.
    """
    body = _unzipped(capture.body) if expected else capture.body
    content_type = capture.header("content-type")
    root = _ROOT.match(html_to_unicode(content_type, body[:2048])[1])
    if not (root or expected):
        return None
    text = html_to_unicode(content_type, body)[1]
    if root:
        listed = _entries(text, capture.url)
    else:
        lines = (line.strip() for line in text.splitlines())
        urls = (resolve(line, capture.url) for line in lines if line.startswith("http"))
        listed = (Listed(url) for url in urls if url)
    return tuple(islice(listed, limits.LISTED_URLS))


def feeds_of(capture: Capture) -> tuple[Listed, ...]:
    """Return the RSS and Atom feeds that a page announces in its head."""
    head = capture.body[:_HEAD_BYTES]
    if not _FEED_TYPE.search(head):
        return ()
    encoding, text = html_to_unicode(capture.header("content-type"), head)
    tree = LexborHTMLParser(text)
    base = tree.css_first("base[href]")
    base_url = resolve((base and base.attributes["href"]) or "", capture.url) or capture.url
    links = tree.css('link[href][type*="rss+xml" i], link[href][type*="atom+xml" i]')
    urls = (resolve(link.attributes["href"] or "", base_url, encoding) for link in links)
    return tuple(Listed(url, is_listing=True) for url in urls if url)[:_MOST_FEEDS]


def _unzipped(body: bytes) -> bytes:
    if not body.startswith(b"\x1f\x8b"):
        return body
    try:
        body = zlib.decompressobj(16 + zlib.MAX_WBITS).decompress(body, limits.LISTING_BYTES + 1)
    except zlib.error:
        raise PageError(Cause.CORRUPT, "gzip") from None
    if len(body) > limits.LISTING_BYTES:
        raise PageError(Cause.TOO_LARGE, f"over {limits.LISTING_BYTES // 2**20} MiB unpacked")
    return body


def _entries(text: str, base: str) -> Iterator[Listed]:
    entry, href, modified = "", "", None
    for tag in _TAG.finditer(text):
        closing, name, attributes = tag[1], tag[2].lower(), tag[3]
        value = (tag[4] or _unescape(tag[5] or "")).strip()
        if closing:
            if name == entry:
                if href and (url := resolve(href, base)):
                    yield Listed(url, modified, is_listing=entry == "sitemap")
                entry = ""
        elif not entry:
            if name.rpartition(":")[2] in _ENTRIES:
                entry, href, modified = name, "", None
        elif name in _DATES:
            modified = _time(value) or modified
        elif not href and name in ("link", "loc", entry.rpartition(":")[0] + ":loc"):
            named = dict(_ATTRIBUTE.findall(attributes))
            if named.get("rel", "alternate") == "alternate":
                href = _unescape(named.get("href", "")) or value


def _unescape(text: str) -> str:
    """Only XML's own entities: in a URL, `&copy=1` is a parameter."""
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text) if "&" in text else text


def _time(text: str) -> float | None:
    from email.utils import parsedate_to_datetime  # Slow to load, and most crawls meet no feed.

    parse = datetime.fromisoformat if text[:4].isdigit() else parsedate_to_datetime
    try:
        when = parse(text)
        return when.replace(tzinfo=when.tzinfo or UTC).timestamp()
    except (ValueError, OverflowError):
        return None
