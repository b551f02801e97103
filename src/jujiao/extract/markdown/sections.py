"""Divides a text into sections, at its headings and at the definitions that have ids."""

import re
from dataclasses import dataclass
from itertools import chain, islice, pairwise
from typing import NamedTuple
from urllib.parse import quote

from selectolax.lexbor import LexborNode

from jujiao.core.pages import Section
from jujiao.extract.html.layout import Box, boxes_around

_TITLE_LENGTH = 200
_NODES_SEARCHED = 8
_BOXES_SEARCHED = 6
_NOT_IN_FRAGMENT = re.compile(r"""[^\w!$&'()*+,./:;=?@~-]""")
_DEEPEST_HEADING = 6
_DEEPEST_PATH = 12


@dataclass(slots=True)
class _Open:
    """A section whose end has not been reached."""

    level: int
    path: tuple[str, ...]
    fragment: str
    definitions: Box | None = None
    """For a definition, the list that it stands in, and with which it ends."""


class _Start(NamedTuple):
    section: _Open
    in_text: int
    in_markdown: int


_TOP = _Open(0, (), "")


class Outline:
    """Collects sections while a text is written. Offsets are into the text and its Markdown."""

    def __init__(self) -> None:
        self._open = [_TOP]
        self._starts = [_Start(_TOP, 0, 0)]
        self.next_end: float = float("inf")
        """The line at which the innermost open definition ends: call `leave` on reaching it."""

    def heading(self, level: int, title: str, fragment: str, offsets: tuple[int, int]) -> None:
        """Start a section at a heading. One inside a definition stays below that definition."""
        while not self._open[-1].definitions and self._open[-1].level >= level:
            self._open.pop()
        self._enter(level, title, fragment, None, offsets)

    def definition(self, term: Box, title: str, fragment: str, offsets: tuple[int, int]) -> int:
        """Start a section at a defined term, and return the level of a heading for it."""
        for depth, section in enumerate(self._open):
            if section.definitions is term.parent:
                del self._open[depth:]
                break
        level = min(max(self._open[-1].level, 1) + 1, _DEEPEST_HEADING)
        self._enter(level, title, fragment, term.parent, offsets)
        return level

    def leave(self, line: int, offsets: tuple[int, int]) -> None:
        """End the definitions that stop before this line. The section around them goes on."""
        for depth, section in enumerate(self._open):
            if section.definitions and section.definitions.end <= line:
                del self._open[depth:]
                break
        self._start(offsets)

    def sections(self, text: str, markdown: str) -> tuple[Section, ...]:
        """Return sections that cover the whole text, or none if it has no heading."""
        if self._starts[-1].section is _TOP and len(self._starts) == 1:
            return ()
        end = _Start(_TOP, len(text), len(markdown))
        return tuple(
            Section(section.path, section.fragment, a, after.in_text, b, after.in_markdown)
            for (section, a, b), after in pairwise([*self._starts, end])
        )

    def _enter(
        self, level: int, title: str, fragment: str, within: Box | None, offsets: tuple[int, int]
    ) -> None:
        del self._open[_DEEPEST_PATH:]
        path = (*self._open[-1].path, title[:_TITLE_LENGTH])
        self._open.append(_Open(level, path, fragment, within))
        self._start(offsets)

    def _start(self, offsets: tuple[int, int]) -> None:
        if self._starts[-1].in_text == offsets[0]:  # The section before has no text.
            offsets = self._starts.pop()[1:]
        self._starts.append(_Start(self._open[-1], *offsets))
        ends = [section.definitions.end for section in self._open if section.definitions]
        self.next_end = ends[-1] if ends else float("inf")


def fragment_of_term(term: Box) -> str:
    """Return the fragment that leads to an element: its id, or that of an anchor inside it."""
    name = term.identifier
    if not name and term.node is not None:
        name = next(filter(None, map(_name_of, islice(term.node.traverse(), _NODES_SEARCHED))), "")
    if not name and term.tag == "dt" and term.parent and term.parent.start == term.start:
        name = term.parent.identifier if _has_one_definition(term.parent) else ""
    return _as_fragment(name)


def fragment_of_heading(heading: Box) -> str:
    """Return the fragment that leads to a heading, also from what it opens or stands beside."""
    if heading.node is None:
        return ""
    opened = [
        box for box in islice(boxes_around(heading), _BOXES_SEARCHED) if box.start == heading.start
    ]
    names = chain(
        (box.identifier for box in opened if box.tag == "section"),
        (_empty_anchor(heading.node, side) for side in ("prev", "next")),
        (box.identifier for box in opened),
    )
    return fragment_of_term(heading) or _as_fragment(next(filter(None, names), ""))


def _has_one_definition(definitions: Box) -> bool:
    children = islice(definitions.node.iter(), _NODES_SEARCHED) if definitions.node else ()
    return sum(child.tag == "dd" for child in children) == 1


def _empty_anchor(node: LexborNode, side: str) -> str:
    sibling = getattr(node, side)
    if sibling is not None and sibling.is_empty_text_node:
        sibling = getattr(sibling, side)
    if sibling is None or sibling.tag not in ("a", "span") or sibling.text().strip():
        return ""
    return _name_of(sibling)


def _name_of(node: LexborNode) -> str:
    attributes = node.attributes
    return attributes.get("id") or (node.tag == "a" and attributes.get("name")) or ""


def _as_fragment(name: str) -> str:
    if len(name) > _TITLE_LENGTH:
        return ""
    return _NOT_IN_FRAGMENT.sub(lambda sign: quote(sign[0]), name)
