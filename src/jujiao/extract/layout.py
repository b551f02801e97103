"""One pass over an HTML tree, which leaves its lines of text, their boxes and its anchors.

This loop sees every node of every page, so it is written for speed. All later steps work on its
flat lists, where a box is a range of lines.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from selectolax.lexbor import LexborNode

from jujiao.extract.cleaning import clean_code, clean_line
from jujiao.extract.roles import TELLING_TAGS, Role, role_of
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
_TAG = re.compile("<[^<>]*+>")
_NOT_JUST_COLOURED = "a, br, div, p, li, button, script, style"


@dataclass(slots=True, eq=False)
class Box:
    """An element that holds the lines from `start` up to `end`."""

    tag: str
    parent: "Box | None"
    start: int
    end: int = 0
    classes: str = ""
    identifier: str = ""
    role: Role = Role.PLAIN
    column: int = 0
    """For a cell, its place in its row; for a row, the next cell's."""

    def holds(self, line: int | None) -> bool:
        return line is not None and self.start <= line < self.end

    def is_called(self, name: str) -> bool:
        return name in (self.tag, self.classes, self.identifier.lower())

    def contains(self, other: "Box") -> bool:
        return self.start <= other.start and other.end <= self.end


@dataclass(slots=True, eq=False)
class Line:
    text: str
    width: int
    """As `width_of` gives it."""
    box: Box
    linked: int
    """How many of its characters are in links to other pages."""
    is_code: bool


@dataclass(slots=True, eq=False)
class Anchor:
    href: str
    rel: str | None
    node: LexborNode
    line: int
    offset: int
    """About how far into the line it stands; never less than the truth."""
    parts: list[str]


@dataclass(slots=True)
class Layout:
    boxes: list[Box]
    """Those that hold text, children before their parents. The last is the whole page."""
    lines: list[Line] = field(default_factory=list)
    anchors: list[Anchor] = field(default_factory=list)


def text_of(lines: Iterable[Line]) -> str:
    return "\n".join([line.text for line in lines])


def boxes_around(line: Line) -> Iterator[Box]:
    """From the innermost to the whole page."""
    box: Box | None = line.box
    while box:
        yield box
        box = box.parent


def lay_out(root: LexborNode | None) -> Layout:
    layout = Layout([])
    boxes, lines, anchors = layout.boxes, layout.lines, layout.anchors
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
    stack: list[tuple[LexborNode | None, Box, Anchor | None]] = []
    elements: list[LexborNode] = []  # of the open boxes
    node = root.first_child if root else None
    while node is not None or stack:
        if node is None:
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
                code_depth -= box.tag == "pre"
                box = outer
            anchor = outer_anchor
            continue
        if (text := node.text_content) is not None:
            if parts or code_depth or not text.isspace():
                parts.append(text)
                size += len(text)
                if anchor:
                    anchor.parts.append(text)
                    linked += len(text.strip())
        elif (tag := node.tag or "") not in _SPECIAL:
            if (following := node.next) is not None:
                stack.append((following, box, anchor))
            node = node.first_child
            continue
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
                parts.append(_TAG.sub(" ", node.text()))
                node = None
                continue
            elif tag == "pre":
                code_depth += 1
                if code_depth == 1 and node.css_first(_NOT_JUST_COLOURED) is None:
                    parts.append(node.text())
                    node = None
                    continue
            node = node.first_child
            continue
        elif tag == "br":
            if code_depth:
                parts.append("\n")
            elif parts:
                end_line()
        elif tag == "a" or tag == "area":
            attributes = node.attributes
            href = attributes.get("href") or "#"
            if href[0] != "#" or not _is_permalink_sign(node):
                stack.append((node.next, box, anchor))
                if href[0] != "#":
                    anchor = Anchor(href, attributes.get("rel"), node, len(lines), size, [])
                    anchors.append(anchor)
                node = node.first_child
                continue
        elif tag in _MAY_HIDE_LINKS:
            anchors += _unseen_anchors(node, len(lines))
        node = node.next
    end_line()
    page.end = len(lines)
    boxes.append(page)
    return layout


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
