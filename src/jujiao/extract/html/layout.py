"""Turns an HTML tree into lines of text, the boxes that hold them, and its anchors.

This loop sees every node of every page, so it is written for speed. All later steps work on its
flat lists, where a box is a range of lines.
"""

import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import TypeVar

from selectolax.lexbor import LexborHTMLParser, LexborNode

from jujiao.extract.cleaning import clean_code, clean_line
from jujiao.extract.html.code_blocks import is_gutter, is_line_number
from jujiao.extract.html.roles import TELLING_TAGS, Role, role_of
from jujiao.extract.html.superscripts import footnote_mark, raised_or_lowered
from jujiao.extract.wrapping import mend_han_lines

HEADINGS = frozenset(("h1", "h2", "h3", "h4", "h5", "h6"))
_BLOCKS = HEADINGS | frozenset(
    "address article aside blockquote caption center dd details dialog dir div dl dt fieldset "
    "figcaption figure footer form header hgroup hr legend li main marquee menu nav ol p pre "
    "section summary table td textarea th tr ul".split()
)
_UNSEEN = frozenset(
    "script style template svg rt rp select button iframe noembed noframes title "
    "audio video canvas datalist noscript annotation -comment".split()
)
_GUTTER_TAGS = frozenset(("td", "div", "ul", "ol"))
_MAY_HIDE_LINKS = frozenset(("button", "svg", "noscript", "audio", "video"))
_SPECIAL = _BLOCKS | _UNSEEN | {"a", "area", "br", "code", "img", "sub", "sup"}
_MARKUP = re.compile("<[^<>]*+>")

_T = TypeVar("_T")


def _by_id(tags: Iterable[str]) -> dict[int, str]:
    """Map the parser's ids of standard tags to their names: quicker than a node's own `tag`."""
    tree = LexborHTMLParser("")
    return {tree.create_node(tag).tag_id: sys.intern(tag) for tag in tags}


_COMMON = _by_id(_BLOCKS | {"a", "b", "br", "code", "em", "i", "img", "span", "strong"})
[_SPAN] = _by_id(["span"])
_NOT_JUST_COLOUR = _by_id("a br div p li button script style sub sup".split()).keys()


@dataclass(slots=True, eq=False)
class Box:
    """A block element, which holds the lines from `start` up to, but not including, `end`."""

    tag: str
    parent: "Box | None"
    start: int
    node: LexborNode | None = None
    end: int = 0
    classes: str = ""
    identifier: str = ""
    role: Role = Role.PLAIN

    def holds(self, line: int | None) -> bool:
        return line is not None and self.start <= line < self.end

    def is_called(self, name: str) -> bool:
        """Tell whether its tag, its whole class attribute or its id is this name."""
        return name in (self.tag, self.classes, self.identifier.lower())

    def contains(self, other: "Box") -> bool:
        return self.start <= other.start and other.end <= self.end

    def fill(self, values: list[_T], value: _T) -> None:
        """Set this box's entries to `value`, in a list with an entry for each line of the page."""
        values[self.start : self.end] = [value] * (self.end - self.start)


@dataclass(slots=True, eq=False)
class Line:
    """The text between two breaks: a paragraph, an item, a cell, or a whole block of code."""

    text: str
    width: int
    """Its length in UTF-8, in which a Han character counts as three letters."""
    box: Box
    """The innermost box that holds it."""
    linked: int
    """How many of its characters are in links to other pages."""
    is_code: bool
    spans: Sequence["Span"] = ()
    raw: str = ""
    """For a line with spans, its text before spaces were collapsed. Their offsets are into this."""


@dataclass(slots=True, eq=False)
class Anchor:
    """A link, and where it stands among the lines."""

    href: str
    rel: str | None
    node: LexborNode
    line: int
    offset: int
    """How many characters precede it in its line, counted before spaces are collapsed."""
    parts: list[str]
    """The pieces of its text."""


TEXT, CODE = "text", "code"
Span = tuple[int, int, Anchor | None, str | LexborNode]
"""A piece of a line: its start, its end, the link that it is in, and `TEXT`, `CODE` or an image.

Text outside links has no span, and spans never overlap. A page has hundreds, so they are tuples.
"""


@dataclass(slots=True)
class Layout:
    """A page as flat lists, in which a line is known by its index."""

    boxes: list[Box]
    """The boxes that hold text, children before their parents. The last is the whole page."""
    lines: list[Line]
    anchors: list[Anchor]
    """The links to other pages."""
    pictures: list[tuple[int, Line]]
    """Lines of images with no text, each with the number of the line that follows it."""


def text_of(lines: Iterable[Line]) -> str:
    return "\n".join([line.text for line in lines])


def boxes_around(box: Box | None) -> Iterator[Box]:
    """Yield the box, then each box that encloses it, ending with the whole page."""
    while box:
        yield box
        box = box.parent


def lay_out(root: LexborNode | None) -> Layout:
    """Walk the tree below `root` once, and return the text that a browser would show of it."""
    boxes: list[Box] = []
    lines: list[Line] = []
    anchors: list[Anchor] = []
    pictures: list[tuple[int, Line]] = []
    page = box = Box("body", None, 0)
    anchor: Anchor | None = None
    # Of the line so far.
    parts: list[str] = []
    spans: list[Span] = []
    size = linked = code_depth = 0

    def end_line() -> None:
        nonlocal size, linked, spans
        raw = "".join(parts)
        if code_depth:
            if text := mend_han_lines(clean_code(raw)):
                lines.append(Line(text, len(text.encode()), box, linked, True))
            spans = []
        elif spans:
            text = clean_line(raw)
            line = Line(text, len(text.encode()), box, linked, False, spans, raw)
            lines.append(line) if text else pictures.append((len(lines), line))
            spans = []
        elif text := clean_line(raw):
            lines.append(Line(text, len(text.encode()), box, linked, False))
        if anchor:
            anchor.parts.append(" ")
        parts.clear()
        size = linked = 0

    def add(text: str, kind: str = TEXT) -> None:
        nonlocal size, linked
        parts.append(text)
        spans.append((size, size := size + len(text), anchor, kind))
        if anchor and anchor.href[0] != "#":
            anchor.parts.append(text)
            linked += len(text.strip())

    # Where to go on when an element ends, and the box and anchor that hold there.
    stack = [(root.first_child if root else None, box, anchor)]
    while stack:
        node, outer, outer_anchor = stack.pop()
        if outer is not box:
            if parts or spans:
                end_line()
            box.end = len(lines)
            if box.end > box.start and box.node is not None:
                if (attributes := box.node.attributes) or box.tag in TELLING_TAGS:
                    box.classes = attributes.get("class") or ""
                    box.identifier = attributes.get("id") or ""
                    box.role = role_of(box.tag, box.classes, attributes)
                boxes.append(box)
                if box.tag in _GUTTER_TAGS and lines[box.start].text[0].isdecimal():
                    _drop_if_gutter(box, lines, boxes)
            if code_depth and box.tag == "pre":
                code_depth -= 1
            box = outer
        anchor = outer_anchor
        while node is not None:
            if (text := node.text_content) is not None:
                if parts or code_depth or not text.isspace():
                    if anchor:
                        add(text)
                    else:
                        parts.append(text)
                        size += len(text)
                node = node.next
            elif code_depth and is_line_number(node):
                node = node.next
            elif (tag := _COMMON.get(node.tag_id) or node.tag or "") not in _SPECIAL:
                if (following := node.next) is not None:
                    stack.append((following, box, anchor))
                node = node.first_child
            elif tag == "code":
                if not code_depth and (code := _plain_text(node)).strip():
                    add(code, CODE)
                    node = node.next
                else:
                    stack.append((node.next, box, anchor))
                    node = node.first_child
            elif tag == "a" or tag == "area":
                attributes = node.attributes
                href = attributes.get("href") or "#"
                if (following := node.next) is not None:
                    stack.append((following, box, anchor))
                if href[0] != "#":
                    anchor = Anchor(href, attributes.get("rel"), node, len(lines), size, [])
                    anchors.append(anchor)
                elif _is_permalink_sign(node):
                    break
                elif href != "#" and not anchor:
                    anchor = Anchor(href, None, node, len(lines), size, [])
                if parts and parts[-1][-1:] != " " and (mark := footnote_mark(node, attributes)):
                    add(mark)
                    break
                node = node.first_child
            elif tag in _BLOCKS or (tag == "noscript" and not parts):
                if parts or spans:
                    end_line()
                stack.append((node.next, box, anchor))
                box = Box(tag, box, len(lines), node)
                if tag == "textarea":
                    # Sites keep markup here for a script to show later.
                    parts.append(_MARKUP.sub(" ", node.text()))
                    break
                if tag == "pre":
                    code_depth += 1
                    text = _plain_text(node) if code_depth == 1 else ""
                    if text and not text.lstrip()[:1].isdecimal():  # Else it may be numbered.
                        parts.append(text)
                        break
                node = node.first_child
            elif tag == "sup" or tag == "sub":
                if (following := node.next) is not None:
                    stack.append((following, box, anchor))
                if parts and not code_depth and (text := raised_or_lowered(node, parts[-1])):
                    add(text)
                    break
                node = node.first_child
            else:
                if tag == "br" and code_depth:
                    parts.append("\n")
                elif tag == "br" and (parts or spans):
                    end_line()
                elif tag == "img":
                    spans.append((size, size, anchor, node))
                elif tag in _MAY_HIDE_LINKS:
                    anchors += _unseen_anchors(node, len(lines))
                node = node.next
    end_line()
    page.end = len(lines)
    return Layout([*boxes, page], lines, anchors, pictures)


def _plain_text(code: LexborNode) -> str:
    """Return the text of code that has only highlighting in it, or "" if it needs a walk."""
    child = code.first_child
    if child is not None and child.tag_id == _SPAN and child.next is None:
        child = child.first_child
    if child is not None and child.next is None and (text := child.text_content) is not None:
        return text
    is_plain = _NOT_JUST_COLOUR.isdisjoint(map(attrgetter("tag_id"), code.traverse()))
    return code.text() if is_plain else ""


def _drop_if_gutter(box: Box, lines: list[Line], boxes: list[Box]) -> None:
    """Take back the box that has just ended, and its lines, if they only number some code."""
    if box.node is None or not lines[-1].text[-1].isdecimal():
        return
    if is_gutter(box.node, text_of(lines[box.start :])):
        del lines[box.start :]
        while boxes and boxes[-1].start >= box.start:
            boxes.pop()


def _unseen_anchors(root: LexborNode, line: int) -> list[Anchor]:
    return [
        Anchor(href, node.attributes.get("rel"), node, line, 0, [])
        for node in root.traverse()
        if node.tag == "a" and (href := node.attributes.get("href"))
    ]


def _is_permalink_sign(node: LexborNode) -> bool:
    child = node.first_child
    return child is not None and child.text_content in ("¶", "#", "§", "🔗") and child.next is None
