"""Turns an HTML tree into lines of text, the boxes that hold them, and its anchors.

This loop sees every node of every page, so it is written for speed. All later steps work on its
flat lists, where a box is a range of lines.
"""

import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from operator import attrgetter
from typing import TypeVar

from selectolax.lexbor import LexborHTMLParser, LexborNode

from jujiao.extract.cleaning import clean_code, clean_line
from jujiao.extract.html.roles import TELLING_TAGS, Role, role_of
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
_MAY_HIDE_LINKS = frozenset(("button", "svg", "noscript", "audio", "video"))
_SPECIAL = _BLOCKS | _UNSEEN | {"a", "area", "br"}
_MARKUP = re.compile("<[^<>]*+>")

_T = TypeVar("_T")


def _by_id(tags: Iterable[str]) -> dict[int, str]:
    """Map the parser's ids of standard tags to their names: quicker than a node's own `tag`."""
    tree = LexborHTMLParser("")
    return {tree.create_node(tag).tag_id: sys.intern(tag) for tag in tags}


_COMMON = _by_id(_BLOCKS | {"a", "b", "br", "code", "em", "i", "img", "span", "strong"})
_NOT_JUST_COLOUR = _by_id("a br div p li button script style".split()).keys()


@dataclass(slots=True, eq=False)
class Box:
    """A block element, which holds the lines from `start` up to, but not including, `end`."""

    tag: str
    parent: "Box | None"
    start: int
    end: int = 0
    classes: str = ""
    identifier: str = ""
    role: Role = Role.PLAIN
    column: int = 0
    """A cell's column, counted from 0. In a row, the column that its next cell will take."""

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


@dataclass(slots=True, eq=False)
class Anchor:
    """A link to another page, and where it stands among the lines."""

    href: str
    rel: str | None
    node: LexborNode
    line: int
    offset: int
    """How many characters precede it in its line, counted before spaces are collapsed."""
    parts: list[str]
    """The pieces of its text."""


@dataclass(slots=True)
class Layout:
    """A page as flat lists, in which a line is known by its index."""

    boxes: list[Box]
    """The boxes that hold text, children before their parents. The last is the whole page."""
    lines: list[Line]
    anchors: list[Anchor]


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
    page = box = Box("body", None, 0)
    anchor: Anchor | None = None
    parts: list[str] = []
    size = linked = code_depth = 0

    def end_line() -> None:
        nonlocal size, linked
        raw = "".join(parts)
        if text := mend_han_lines(clean_code(raw)) if code_depth else clean_line(raw):
            lines.append(Line(text, len(text.encode()), box, linked, code_depth > 0))
        if anchor:
            anchor.parts.append(" ")
        parts.clear()
        size = linked = 0

    # Where to go on when an element ends, and the box and anchor that hold there.
    stack = [(root.first_child if root else None, box, anchor)]
    elements: list[LexborNode] = []  # of the open boxes
    while stack:
        node, outer, outer_anchor = stack.pop()
        if outer is not box:
            if parts:
                end_line()
            box.end = len(lines)
            element = elements.pop()
            if box.end > box.start:
                if (attributes := element.attributes) or box.tag in TELLING_TAGS:
                    box.classes = attributes.get("class") or ""
                    box.identifier = attributes.get("id") or ""
                    box.role = role_of(box.tag, box.classes, attributes)
                boxes.append(box)
            if code_depth and box.tag == "pre":
                code_depth -= 1
            box = outer
        anchor = outer_anchor
        while node is not None:
            if (text := node.text_content) is not None:
                if parts or code_depth or not text.isspace():
                    parts.append(text)
                    size += len(text)
                    if anchor:
                        anchor.parts.append(text)
                        linked += len(text.strip())
                node = node.next
            elif (tag := _COMMON.get(node.tag_id) or node.tag or "") not in _SPECIAL:
                if (following := node.next) is not None:
                    stack.append((following, box, anchor))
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
                node = node.first_child
            elif tag in _BLOCKS or (tag == "noscript" and not parts):
                if parts:
                    end_line()
                stack.append((node.next, box, anchor))
                elements.append(node)
                box = Box(tag, box, len(lines))
                if tag == "td" or tag == "th":
                    _take_column(box, node.attributes.get("colspan"))
                elif tag == "textarea":
                    # Sites keep markup here for a script to show later.
                    parts.append(_MARKUP.sub(" ", node.text()))
                    break
                elif tag == "pre":
                    code_depth += 1
                    if code_depth == 1 and _is_just_coloured(node):
                        parts.append(node.text())
                        break
                node = node.first_child
            else:
                if tag == "br" and code_depth:
                    parts.append("\n")
                elif tag == "br" and parts:
                    end_line()
                elif tag in _MAY_HIDE_LINKS:
                    anchors += _unseen_anchors(node, len(lines))
                node = node.next
    end_line()
    page.end = len(lines)
    return Layout([*boxes, page], lines, anchors)


def _is_just_coloured(code: LexborNode) -> bool:
    """Tell whether a block of code has only highlighting in it, and so needs no walk."""
    return _NOT_JUST_COLOUR.isdisjoint(map(attrgetter("tag_id"), code.traverse()))


def _take_column(cell: Box, span: str | None) -> None:
    assert cell.parent is not None
    cell.column = cell.parent.column
    cell.parent.column += int(span) if span and span.isdecimal() and len(span) <= 2 else 1


def _unseen_anchors(root: LexborNode, line: int) -> list[Anchor]:
    return [
        Anchor(href, node.attributes.get("rel"), node, line, 0, [])
        for node in root.traverse()
        if node.tag == "a" and (href := node.attributes.get("href"))
    ]


def _is_permalink_sign(node: LexborNode) -> bool:
    child = node.first_child
    return child is not None and child.text_content in ("¶", "#", "§", "🔗") and child.next is None
