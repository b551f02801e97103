"""What an HTML page declares about itself, in meta tags and JSON-LD."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from html import unescape
from typing import Any

from selectolax.lexbor import LexborHTMLParser, LexborNode

from jujiao.extract.cleaning import clean_line

_REFRESH = re.compile(r"""\s*([\d.]+)\s*[;,\s]\s*(?:url\s*=\s*)?["']?([^"']+)""", re.IGNORECASE)
# These describe the site around the page.
_SITE_TYPES = frozenset(
    "WebSite Organization NewsMediaOrganization BreadcrumbList SiteNavigationElement ImageObject "
    "WPHeader WPFooter WPSideBar".split()
)
_DECLARING = 'meta, title, base, link[rel="canonical" i], script[type*="ld+json" i], time'
_MAX_OBJECTS = 100
_ARTICLE_TYPES = frozenset("Article NewsArticle BlogPosting TechArticle Product Recipe".split())
_WEAK_TYPES = frozenset(("WebPage", "Person", "VideoObject", "ItemList"))


@dataclass(frozen=True, slots=True)
class Refresh:
    """A `<meta http-equiv="refresh">`: where it sends the browser, and after how long."""

    href: str
    seconds: float
    in_noscript: bool


@dataclass(slots=True)
class Head:
    """All that a page declares about itself, as it wrote it."""

    title: str = ""
    base: str = ""
    canonical: str = ""
    language: str = ""
    item_type: str = ""
    """The page's own type in microdata, such as `QAPage`."""
    refresh: Refresh | None = None
    times: list[str] = field(default_factory=list)
    """The machine-readable values of its `<time>` elements."""
    metas: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    """Each meta tag's contents, by its name in lower case."""
    linked_data: list[dict[str, Any]] = field(default_factory=list)
    """The JSON-LD objects."""
    subject: dict[str, Any] = field(default_factory=dict)
    """The one of them that the page is about."""

    def meta(self, *names: str) -> Iterator[str]:
        """Yields the contents of the meta tags with these names, in the order of the names."""
        for name in names:
            yield from self.metas.get(name, ())

    def values(self, key: str, thing: dict[str, Any] | None = None) -> list[str]:
        """Returns a key's values in a JSON-LD object, by default the subject, as text.

        A value that is itself an object, or a reference to one, is given by its name.
        """
        found = (thing or self.subject).get(key)
        texts = []
        for value in found if isinstance(found, list) else [found]:
            if isinstance(value, dict):
                value = self._name_of(value)
            if isinstance(value, str | int | float) and (text := clean_line(unescape(str(value)))):
                texts.append(text)
        return texts

    def declares_article(self) -> bool:
        """Tells whether the page calls itself an article. A list may describe each of its own."""
        articles = sum(not _ARTICLE_TYPES.isdisjoint(types_of(t)) for t in self.linked_data)
        return articles in (1, 2) or any(self.meta("article:published_time", "citation_title"))

    def _name_of(self, thing: dict[str, Any]) -> object:
        if "name" not in thing and "@id" in thing:
            thing = next((t for t in self.linked_data if t.get("@id") == thing["@id"]), thing)
        return thing.get("name") or thing.get("@value") or thing.get("text")


def types_of(thing: dict[str, Any]) -> set[str]:
    """Returns the schema.org types of a JSON-LD object."""
    types = thing.get("@type")
    return {
        name for name in (types if isinstance(types, list) else [types]) if isinstance(name, str)
    }


def read_head(tree: LexborHTMLParser) -> Head:
    """Collects what the page declares, from the whole tree: sloppy pages put it anywhere."""
    root = tree.root.attributes if tree.root else {}
    item_type = (root.get("itemtype") or "").rpartition("/")[2]
    head = Head(language=root.get("lang") or "", item_type=item_type)
    for node in tree.css(_DECLARING):
        attribute = node.attributes.get
        match node.tag:
            case "meta":
                _read_meta(head, node, attribute)
            case "title" if not head.title and node.parent and node.parent.tag != "svg":
                head.title = clean_line(node.text())
            case "base" if not head.base:
                head.base = attribute("href") or ""
            case "link":
                head.canonical = head.canonical or attribute("href") or ""
            case "script":
                head.linked_data += _parse_linked_data(node.text())
            case "time":
                head.times.append(attribute("datetime") or "")
    del head.linked_data[_MAX_OBJECTS:]
    own = [thing for thing in head.linked_data if not _SITE_TYPES & types_of(thing)]
    head.subject = min(own, key=lambda thing: bool(_WEAK_TYPES & types_of(thing)), default={})
    return head


def _read_meta(head: Head, node: LexborNode, attribute: Callable[[str], str | None]) -> None:
    content = attribute("content") or ""
    if (attribute("http-equiv") or "").strip().lower() == "refresh":
        if not head.refresh and (match := _REFRESH.match(content)):
            seconds = float(match[1].partition(".")[0] or 0)
            in_noscript = node.parent is not None and node.parent.tag == "noscript"
            head.refresh = Refresh(match[2].strip(), seconds, in_noscript)
    elif content := clean_line(content):
        for key in "name", "property", "itemprop":
            if name := attribute(key):
                head.metas[name.strip().lower()].append(content)


def _parse_linked_data(source: str) -> list[dict[str, Any]]:
    try:
        data = json.loads(source.strip().removesuffix(";"), strict=False)
    except (ValueError, RecursionError):
        return []
    things = []
    for thing in data if isinstance(data, list) else [data]:
        graph = thing.get("@graph") if isinstance(thing, dict) else None
        things += graph if isinstance(graph, list) else [thing]
    return [thing for thing in things if isinstance(thing, dict)]
