"""The OpenSearch protocol: description documents, URL templates, and Atom and RSS answers."""

import re
from collections.abc import Iterator
from urllib.parse import quote
from xml.etree.ElementTree import Element, ParseError

from defusedxml.ElementTree import fromstring
from selectolax.lexbor import LexborHTMLParser
from w3lib.encoding import html_to_unicode

from jujiao.core.errors import JujiaoError
from jujiao.core.pages import Capture
from jujiao.core.printing import printable
from jujiao.core.results import Hit
from jujiao.core.urls import is_web, resolve

_FEED_TYPES = ("application/atom+xml", "application/rss+xml", "application/xml", "text/xml")
_PARAMETER = re.compile(r"\{([\w:.-]+)(\??)\}")
_DAY = re.compile(r"\d{4}-\d\d-\d\d")
# The stock template of Xapian Omega escapes its highlights twice.
_OMEGA_HIGHLIGHT = re.compile("</?strong>")
_MARKUP_LENGTH = 5000
_TEXT_LENGTH = 300


class SourceError(JujiaoError):
    """A source answered with something that cannot be read as search results."""


def is_template(url: str) -> bool:
    return "{searchTerms" in url


def template_in(description: Capture) -> str:
    """Return a description's URL template for feeds, with its first index and page filled in."""
    for url in _root(description).iterfind("{*}Url"):
        is_feed = url.get("type", "").partition(";")[0].strip() in _FEED_TYPES
        template = url.get("template", "")
        if is_feed and is_template(template) and "results" in url.get("rel", "results").split():
            first = {
                "startIndex": url.get("indexOffset", "1"),
                "startPage": url.get("pageOffset", "1"),
            }
            return _with_values(template, first)
    raise SourceError("its description offers no Atom or RSS results")


def filled(template: str, query: str, count: int) -> str:
    """Return the URL that asks a template for the first `count` hits of a query."""
    values = {
        "searchTerms": query,
        "count": str(count),
        "startIndex": "1",
        "startPage": "1",
        "language": "*",
        "inputEncoding": "UTF-8",
        "outputEncoding": "UTF-8",
    }
    return _PARAMETER.sub("", _with_values(template, values))


def _with_values(template: str, values: dict[str, str]) -> str:
    def value(match: re.Match[str]) -> str:
        return (
            quote(values[match[1]], safe="", errors="replace") if match[1] in values else match[0]
        )

    return _PARAMETER.sub(value, template)


def hits_in(feed: Capture) -> Iterator[Hit]:
    """Yield a feed's hits in its order, leaving out those that are not web pages."""
    root = _root(feed)
    if root.tag.rpartition("}")[2] not in ("feed", "rss", "RDF"):
        raise SourceError("its answer is neither Atom nor RSS")
    for item in (*root.iterfind("{*}entry"), *root.iterfind(".//{*}item")):
        if (href := _href(item)) and (url := resolve(href, feed.url)):
            day = _DAY.match(item.findtext("{*}published", "").strip())
            yield Hit(
                url,
                title=_text(item, "title"),
                snippet=_text(item, "summary", "content", "description"),
                published=day[0] if day else None,
            )


def _root(capture: Capture) -> Element:
    text = html_to_unicode(capture.header("content-type"), capture.body)[1]
    try:
        root: Element = fromstring(text.lstrip())
    except (ParseError, ValueError):
        raise SourceError("its answer is not well-formed XML without entities") from None
    return root


def _href(item: Element) -> str:
    for link in item.iterfind("{*}link"):
        if link.get("rel", "alternate") == "alternate":
            return (link.get("href") or link.text or "").strip()
    # In RSS a guid is the item's URL unless it says that it is not, which many feeds forget to.
    guid = item.findtext("guid", "").strip()
    return guid if is_web(guid) and item.find("guid[@isPermaLink='false']") is None else ""


def _text(item: Element, *names: str) -> str:
    """The first of these elements that has any text, as one plain line."""
    for name in names:
        if (element := item.find(f"{{*}}{name}")) is None:
            continue
        text = "".join(element.itertext())[:_MARKUP_LENGTH]
        # Atom says which text is HTML. In RSS a description always is.
        if name == "description" or element.get("type") == "html":
            tree = LexborHTMLParser(text)
            tree.strip_tags(["script", "style"])
            text = _OMEGA_HIGHLIGHT.sub("", tree.text())
        if text := " ".join(printable(text).split()):
            return text[:_TEXT_LENGTH]
    return ""
