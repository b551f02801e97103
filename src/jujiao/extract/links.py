"""The links that a page offers, one for each target."""

import re
from collections.abc import Iterable, Iterator, Set
from functools import lru_cache
from itertools import accumulate

from selectolax.lexbor import LexborHTMLParser

from jujiao.core import limits
from jujiao.core.pages import Link
from jujiao.core.urls import id_of, resolve
from jujiao.extract.cleaning import clean_line
from jujiao.extract.layout import Anchor, Layout, Line
from jujiao.extract.scripts import urls_in_script

_CONTEXT_EACH_SIDE = 50
_ANCHOR_LENGTH = 200
_ANCHOR_DRIFT = 2000
_SCRIPT_LENGTH = 50_000
_WRITTEN_URL = re.compile(r"https?://[A-Za-z0-9][\w.~:/?#@!$&*+,;=%-]*[\w/=]", re.ASCII)
# Such a link leads to the same place from every page of a folder.
_FOLDER_WIDE = re.compile(r"https?://|[\w./][^:]*$")


class Resolver:
    """Turns the hrefs of one page into URLs."""

    def __init__(self, base: str, encoding: str = "utf-8") -> None:
        self._base = base
        self._folder = base.partition("?")[0].rpartition("/")[0] + "/"
        if self._folder.endswith("//"):
            self._folder = base
        self._encoding = encoding

    def target(self, href: str) -> tuple[int, str] | None:
        """The id and the URL that an href leads to."""
        if len(href) > limits.URL_LENGTH:
            return None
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
    """In the order of first mention, each with its most telling anchor."""
    own_id = id_of(own_url)
    best: dict[int, Link] = {}
    for link in links:
        if rival := best.get(link.id):
            if (link.in_content, len(link.anchor)) > (rival.in_content, len(rival.anchor)):
                anchor = link.anchor or rival.anchor
                best[link.id] = Link(link.id, rival.url, anchor, link.context, link.in_content)
        elif link.id != own_id:
            if len(best) == limits.LINKS_PER_PAGE:
                break
            best[link.id] = link
    return tuple(best.values())


def bare_links(hrefs: Iterable[str], resolver: Resolver, in_content: bool = True) -> Iterator[Link]:
    for href in hrefs:
        if target := resolver.target(href):
            yield Link(*target, in_content=in_content)


def written_links(text: str, resolver: Resolver) -> Iterator[Link]:
    """The URLs that are spelled out in a text."""
    for match in _WRITTEN_URL.finditer(text):
        if target := resolver.target(match[0]):
            yield Link(*target, context=_around(text, *match.span()))


def anchor_links(layout: Layout, content: Set[Line], resolver: Resolver) -> Iterator[Link]:
    lines = layout.lines
    text = " ".join([line.text for line in lines])
    starts = [0, *accumulate([len(line.text) + 1 for line in lines])]
    for href, (in_content, anchor) in _best_anchors(layout, content).items():
        label = _label(anchor)
        line_start = starts[anchor.line]
        latest = min(line_start + anchor.offset, starts[min(anchor.line + 1, len(lines))])
        found = text.rfind(label, max(line_start, latest - _ANCHOR_DRIFT), latest + len(label))
        start = latest if found < 0 else found
        context = _around(text, start, start + len(label))
        if target := resolver.target(href) or _script_target(anchor.href, resolver):
            yield Link(*target, label, context, in_content)


def _script_target(href: str, resolver: Resolver) -> tuple[int, str] | None:
    if not href.lstrip().lower().startswith("javascript:"):
        return None
    return next(filter(None, map(resolver.target, urls_in_script(href))), None)


def _best_anchors(layout: Layout, content: Set[Line]) -> dict[str, tuple[bool, Anchor]]:
    """Manuals link to one page hundreds of times, so the choice comes before the costly work."""
    lines = layout.lines
    best: dict[str, tuple[bool, Anchor]] = {}
    merits: dict[str, tuple[bool, bool, int]] = {}
    for anchor in layout.anchors:
        href, fragment, _ = anchor.href.partition("#")
        in_content = anchor.line < len(lines) and lines[anchor.line] in content
        # A link to a part of a page names that part, not the page.
        merit = (in_content, not fragment, len("".join(anchor.parts).strip()))
        if (href not in merits or merit > merits[href]) and not _is_nofollow(anchor):
            merits[href] = merit
            best[href] = (in_content, anchor)
    return best


def _is_nofollow(anchor: Anchor) -> bool:
    return "nofollow" in (anchor.node.attrs.get("rel") or "").lower()


def _label(anchor: Anchor) -> str:
    label = clean_line("".join(anchor.parts))
    if not label:
        images = (node for node in anchor.node.traverse() if node.tag in ("img", "area"))
        alt = next(filter(None, (image.attrs.get("alt") for image in images)), "")
        label = clean_line(alt or anchor.node.attributes.get("title") or "")
    return label[:_ANCHOR_LENGTH]


def _around(text: str, start: int, end: int) -> str:
    window = text[max(0, start - _CONTEXT_EACH_SIDE) : end + _CONTEXT_EACH_SIDE]
    return window.replace("\n", " ").strip()


def embedded_links(tree: LexborHTMLParser, resolver: Resolver) -> Iterator[Link]:
    """Links in frames, event handlers and inline scripts."""
    code: list[str] = []
    for node in tree.css("frame, iframe, script, [onclick], [onchange]"):
        attributes = node.attributes
        if node.tag in ("frame", "iframe"):
            yield from bare_links([attributes.get("src") or ""], resolver, node.tag == "frame")
        elif node.tag != "script":
            code += [attributes.get("onclick") or "", attributes.get("onchange") or ""]
        elif "script" in (attributes.get("type") or "script").lower():
            code.append(node.text())
    # A long script is a library or its data, whose strings are not this page's links.
    short = ";".join([script for script in code if len(script) <= _SCRIPT_LENGTH])
    yield from bare_links(urls_in_script(short), resolver, in_content=False)
