"""How much each line of a page looks like its text."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate

from jujiao.extract.furniture import furniture_lines
from jujiao.extract.layout import Box, Layout, Line, boxes_around
from jujiao.extract.roles import TEXT_ROLES, Role

PROSE_WIDTH = 40
"""A narrower line may as well be a label or a menu item."""
_LINK_SHARE = 0.7
_WRAPPER_SHARE = 0.2
_WRAPPER_LINES = 20
_MISNAMED_TRIES = 10
_MISNAMED_RATIO = 2.0
_MISNAMED_DISTANCE = 30
_MISNAMED_CHROME_WIDTH = 1000
_SEPARATOR = re.compile(r" ?[|｜·•>›»【】] ?")


class Sums:
    """The sum of a value over any box's lines, at no cost."""

    def __init__(self, values: Iterable[float]) -> None:
        self._before = [0, *accumulate(values)]
        self.total = self._before[-1]

    def __call__(self, box: Box) -> float:
        return self._before[box.end] - self._before[box.start]

    def between(self, start: int, end: int) -> float:
        return self._before[end] - self._before[start]


@dataclass(frozen=True, slots=True)
class Weights:
    """Each list has one entry for each line."""

    widths: list[int]
    is_link: list[bool]
    prose: list[float]
    """The width outside links, or 0 for a line that is too short or mostly links."""
    roles: list[Role]
    box_roles: dict[Box | None, Role]


def weigh(layout: Layout, headline: int | None, is_thread: bool) -> Weights:
    lines = layout.lines
    widths = [line.width for line in lines]
    shares = [line.linked and _link_share(line) for line in lines]
    is_link = [share >= _LINK_SHARE for share in shares]
    prose = [
        own
        if share < _LINK_SHARE and ((own := width * (1 - share)) > PROSE_WIDTH or line.is_code)
        else 0
        for line, width, share in zip(lines, widths, shares, strict=True)
    ]
    text_roles = TEXT_ROLES | {Role.COMMENTS} if is_thread else TEXT_ROLES
    named = {box for box in layout.boxes if box.role not in text_roles}
    named -= _misnamed(named, layout, prose, headline)
    box_roles: dict[Box | None, Role] = {None: Role.PLAIN}
    for box in reversed(layout.boxes):
        role = box_roles[box.parent]
        if box.role > role and (box in named or box.role in TEXT_ROLES):
            role = box.role
        box_roles[box] = role
    roles = [box_roles[line.box] for line in lines]
    plain = [n for n, role in enumerate(roles) if role in TEXT_ROLES and not is_link[n]]
    for number in furniture_lines(layout, plain, headline):
        if roles[number] is not Role.CONTENTS:
            roles[number] = Role.CHROME
    return Weights(widths, is_link, prose, roles, box_roles)


def _link_share(line: Line) -> float:
    """The signs between links count as neither link nor text."""
    share = line.linked / len(line.text)
    if not _LINK_SHARE / 2 < share < _LINK_SHARE:
        return share
    return line.linked / (len(_SEPARATOR.sub("", line.text)) or 1)


def _misnamed(
    named: set[Box], layout: Layout, prose: list[float], headline: int | None
) -> set[Box]:
    """Boxes named like furniture that hold the page itself, as `class="sidebar-layout"` may."""
    prose_in = Sums(prose)
    wrappers = {
        box
        for box in (boxes_around(layout.lines[headline]) if headline is not None else ())
        if box in named
        and (
            prose_in(box) > _WRAPPER_SHARE * prose_in.total or box.end - box.start > _WRAPPER_LINES
        )
    }
    # Credit each line's prose to the innermost of the remaining names.
    owners: dict[Box | None, Box | None] = {None: None}
    for box in reversed(layout.boxes):
        is_plain = box not in named or box in wrappers
        owners[box] = owners[box.parent] if is_plain else box
    owned: Counter[Box | None] = Counter()
    for line, width in zip(layout.lines, prose, strict=True):
        if width:
            owned[owners[line.box]] += int(width)
    for owner, width in owned.most_common(_MISNAMED_TRIES):
        if owner is None or width < _MISNAMED_RATIO * owned[None]:
            break
        has_rival = any(
            not (line.linked or owners[line.box] or number == headline)
            for number, line in enumerate(layout.lines)
        )
        if _may_be_the_text(owner, width, headline, has_rival):
            while owner:
                wrappers.add(owner)
                owner = owners[owner.parent]
            break
    return wrappers


def _may_be_the_text(box: Box, width: int, headline: int | None, has_rival: bool) -> bool:
    if box.role is Role.COMMENTS or box.is_called("footer"):
        return False
    is_plainly_marked = has_rival and any(map(box.is_called, ("header", "aside", "sidebar")))
    if (box.role is Role.CHROME or is_plainly_marked) and width < _MISNAMED_CHROME_WIDTH:
        return False
    return headline is None or (box.end > headline and box.start - headline < _MISNAMED_DISTANCE)
