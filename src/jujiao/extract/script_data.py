"""Links that a page keeps as data for its scripts to show: in JSON, in XML, or as markup."""

import html
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from jujiao.core import limits
from jujiao.extract.cleaning import clean_line
from jujiao.extract.scripts import IN_URL, is_address

_REACH = 1500
_STRING = r"""(?:"(?P<double>(?:[^"\\\n]|\\.){1,600}+)"|'(?P<single>[^'\n]{1,600}+)')(?!\s*+\+)"""
_TITLE_KEY = r"\w{0,12}?title|headline|name|text|subject|caption|topic"
_DATE = re.compile(r"(?<![\w/])20\d\d[-年/.]\d\d?[-月/.]\d\d?日?")
# Scripts are long, so each pattern that scans a whole one starts with a literal.
_JSON_URLS = [
    re.compile(rf"""{ending}["']?\s*+:\s*+{_STRING}""")
    for ending in ("url", "Url", "URL", "href", "link", "Link")
]
_JSON_TITLES = [
    re.compile(rf"""(?<![\w-])(?:{key})["']?\s*+:\s*+{_STRING}""", re.IGNORECASE)
    for key in ("title|headline", _TITLE_KEY)
]
_NO_PAGE_KEY = re.compile(r"(?i)(?:img|image|pic|photo|thumb|icon|logo|avatar|video|api)\w*$")
_XML_TEXT = r"\s*+(?:<!\[CDATA\[)?(?P<text>[^<>]{1,600}?)(?:\]\]>\s*+)?</"
_XML_URL = re.compile(rf"<(?:\w{{0,12}}?url|link|href)>{_XML_TEXT}", re.IGNORECASE)
_XML_TITLE = re.compile(rf"<(?:{_TITLE_KEY})>{_XML_TEXT}", re.IGNORECASE)
_XML_TAG = re.compile(r"<(?P<name>\w++)(?P<attributes>\s[^<>]{0,2000}+)>")
_XML_ATTRIBUTE = re.compile(r"""\s(\w++)=(?:"([^"]*+)"|'([^']*+)')""")
_ANCHOR = re.compile(
    rf"""<a\s(?P<before>[^<>]{{0,400}}?)href\s*+=\s*+(\\?["'])(?P<href>{IN_URL}+?)\2"""
    r"(?P<after>[^<>]{0,600}+)>(?P<label>(?:(?!<\\?/?a[\s>]).){0,600}+)",
    re.DOTALL,
)
_TITLE_ATTRIBUTE = re.compile(r"""\btitle=(\\?["'])(.+?)\1""")
_TAG = re.compile(r"<[^<>]*+>")
_CODE = re.compile(r"""["']\s*+\+|\+\s*+["']|\$\{|\{\{|["']\s*+\)\s*+;""")


class DataLink(NamedTuple):
    href: str
    headline: str
    date: str = ""
    """As the record writes it, if it has one."""


def links_in_data(code: str, is_xml: bool) -> Iterator[DataLink]:
    """Yield the links in a script's text. Those in JSON count only if they have a title."""
    for link in (*_anchors(code), *(_xml_links(code) if is_xml else _json_links(code))):
        if is_address(link.href):
            yield link._replace(headline=clean_line(html.unescape(_TAG.sub("", link.headline))))


def _anchors(code: str) -> Iterator[DataLink]:
    for anchor in _ANCHOR.finditer(code):
        attributes = anchor["before"] + anchor["after"]
        if "nofollow" not in attributes:
            # A long headline is often cut short, and whole in the `title`.
            title = _TITLE_ATTRIBUTE.search(attributes)
            label = max(_TAG.sub("", anchor["label"]), title[2] if title else "", key=len)
            href = _unescaped(anchor["href"]).replace("&amp;", "&")
            after = code[anchor.start("label") : anchor.end() + 100].partition("<a ")[0]
            yield DataLink(href, "" if _CODE.search(label) else _unescaped(label), _date_in(after))


def _json_links(code: str) -> Iterator[DataLink]:
    found = sorted((url for key in _JSON_URLS for url in key.finditer(code)), key=re.Match.start)
    for url in found[: limits.LINKS_PER_PAGE]:
        href = _string(url)
        if not is_address(href) or _NO_PAGE_KEY.search(code, max(0, url.start() - 20), url.start()):
            continue
        record = _members_around(code, *url.span())
        if title := next(filter(None, (key.search(record) for key in _JSON_TITLES)), None):
            yield DataLink(href, _string(title), _date_in(record))


def _members_around(code: str, start: int, end: int) -> str:
    """Return the other members of the object, as far as the nearest brace on either side."""
    before, after = code[max(0, start - _REACH) : start], code[end : end + _REACH]
    return before.rpartition("{")[2].rpartition("}")[2] + after.partition("}")[0].partition("{")[0]


def _xml_links(code: str) -> Iterator[DataLink]:
    urls, titles = list(_XML_URL.finditer(code)), list(_XML_TITLE.finditer(code))
    # With as many titles as URLs each record has one of each, in whichever order.
    is_paired = len(titles) == len(urls)
    for number, url in enumerate(urls):
        href = url["text"].strip().replace("&amp;", "&")
        yield DataLink(href, titles[number]["text"] if is_paired else "")
    for tag in _XML_TAG.finditer(code):
        named = {key.lower(): a or b for key, a, b in _XML_ATTRIBUTE.findall(tag["attributes"])}
        if tag["name"] != "a" and (href := named.get("url") or named.get("href")):
            title = named.get("title") or named.get("name") or ""
            yield DataLink(href.replace("&amp;", "&"), title, _date_in(tag["attributes"]))


def _string(match: re.Match[str]) -> str:
    return _unescaped(match["double"] or match["single"])


def _unescaped(text: str) -> str:
    if "\\" in text:
        with suppress(ValueError):
            return str(json.loads(f'"{text}"'))
    return text


def _date_in(text: str) -> str:
    date = _DATE.search(text)
    return date[0] if date else ""
