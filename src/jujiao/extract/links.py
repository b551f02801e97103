"""The links that a page offers, one for each target."""

import re
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import accumulate

from jujiao.core import limits
from jujiao.core.pages import Link
from jujiao.core.urls import id_of, is_web, origin_of, resolve
from jujiao.extract.cleaning import clean_line
from jujiao.extract.html.layout import Anchor, Layout
from jujiao.extract.scripts import urls_in_script

_CONTEXT_EACH_SIDE = 50
ANCHOR_LENGTH = 200
_ANCHOR_DRIFT = 2000
_ANY_BASE = "http://unused/"
_WRITTEN_URL = re.compile(r"https?://[A-Za-z0-9][\w.~:/?#@!$&*+,;=%-]*[\w/=]", re.ASCII)
# Such a link leads to the same place from every page of a folder.
_FOLDER_WIDE = re.compile(r"[\w./][^:]*+$")
_SITE_WIDE = re.compile(r"/(?![/\\\s])")


class Resolver:
    """Turns the hrefs of one page into URLs."""

    def __init__(self, base: str, encoding: str = "utf-8") -> None:
        self._base = base
        self._folder = base.partition("?")[0].rpartition("/")[0] + "/"
        if self._folder.endswith("//"):
            self._folder = base
        self._origin = origin_of(base) if is_web(base) else ""
        self._encoding = encoding

    def target(self, href: str) -> tuple[int, str] | None:
        """Return the id and the URL that an href leads to, or None if it leads to no web page.

        Pages share most of their links, so the cache is given no more of the base than matters.
        """
        if len(href) > limits.URL_LENGTH:
            return None
        if is_web(href):
            return _target(href, _ANY_BASE, self._encoding)
        if self._origin and _SITE_WIDE.match(href):
            return _target(self._origin + href, _ANY_BASE, self._encoding)
        base = self._folder if _FOLDER_WIDE.match(href) else self._base
        return _target(href, base, self._encoding)

    def url(self, href: str) -> str:
        target = self.target(href)
        return target[1] if target else ""


@lru_cache(maxsize=8192)
def _target(href: str, base: str, encoding: str) -> tuple[int, str] | None:
    url = resolve(href, base, encoding)
    return (id_of(url), url) if url else None


def one_per_target(links: Iterable[Link], own_url: str) -> tuple[Link, ...]:
    """Merge the links that share a target, and drop those to the page itself.

    They stay in the order of first mention, each with its longest anchor in the main text.
    """
    own_id = id_of(own_url)
    best: dict[int, Link] = {}
    for link in links:
        if rival := best.get(link.id):
            if (link.in_content, len(link.anchor)) > (rival.in_content, len(rival.anchor)):
                anchor = link.anchor or rival.anchor
                best[link.id] = replace(link, url=rival.url, anchor=anchor, pager=rival.pager)
            if link.pager:
                best[link.id] = replace(best[link.id], pager=True)
        elif link.id != own_id:
            if len(best) == limits.LINKS_PER_PAGE:
                break
            best[link.id] = link
    return tuple(best.values())


def bare_links(hrefs: Iterable[str], resolver: Resolver, in_content: bool = True) -> Iterator[Link]:
    """Yield a link without an anchor for each href that leads to a web page."""
    for href in hrefs:
        if target := resolver.target(href):
            yield Link(*target, in_content=in_content)


def written_links(text: str, resolver: Resolver) -> Iterator[Link]:
    """Yield a link for each URL that is spelled out in a text."""
    for match in _WRITTEN_URL.finditer(text):
        if target := resolver.target(match[0]):
            yield Link(*target, context=_around(text, *match.span()))


def anchor_links(layout: Layout, content: Container[int], resolver: Resolver) -> Iterator[Link]:
    """Yield the links of the page's `<a>` elements, with their anchors and the text around them.

    `content` has the numbers of the main text's lines.
    """
    lines = layout.lines
    text = " ".join([line.text for line in lines])
    starts = [0, *accumulate([len(line.text) + 1 for line in lines])]
    starts.append(starts[-1])  # An anchor may stand after the last line.
    for href, anchor in _best_anchors(layout, content).items():
        if target := resolver.target(href) or _script_target(anchor.href, resolver):
            label = _label(anchor)
            start = starts[anchor.line]
            if anchor.offset:
                latest = min(start + anchor.offset, starts[anchor.line + 1])
                found = text.rfind(label, max(start, latest - _ANCHOR_DRIFT), latest + len(label))
                start = latest if found < 0 else found
            context = _around(text, start, start + len(label))
            yield Link(*target, label, context, anchor.line in content)


def _script_target(href: str, resolver: Resolver) -> tuple[int, str] | None:
    if not href.lstrip().lower().startswith("javascript:"):
        return None
    return next(filter(None, map(resolver.target, urls_in_script(href))), None)


def _best_anchors(layout: Layout, content: Container[int]) -> dict[str, Anchor]:
    """Choose one anchor for each href early, since a manual may repeat an href 100 times."""

    def merit(anchor: Anchor) -> tuple[bool, bool, int]:
        # A link to a part of a page names that part, not the page.
        return anchor.line in content, "#" not in anchor.href, len("".join(anchor.parts).strip())

    by_href: dict[str, list[Anchor]] = defaultdict(list)
    for anchor in layout.anchors:
        if not anchor.rel or "nofollow" not in anchor.rel.lower():
            by_href[anchor.href.partition("#")[0]].append(anchor)
    return {
        href: max(rivals, key=merit) if len(rivals) > 1 else rivals[0]
        for href, rivals in by_href.items()
    }


def _label(anchor: Anchor) -> str:
    label = clean_line("".join(anchor.parts))
    if not label:
        images = (node for node in anchor.node.traverse() if node.tag in ("img", "area"))
        alt = next(filter(None, (image.attributes.get("alt") for image in images)), "")
        label = clean_line(alt or anchor.node.attributes.get("title") or "")
    return label[:ANCHOR_LENGTH]


def _around(text: str, start: int, end: int) -> str:
    start = start - _CONTEXT_EACH_SIDE if start > _CONTEXT_EACH_SIDE else 0
    return text[start : end + _CONTEXT_EACH_SIDE].replace("\n", " ").strip()
