"""How much each line of a page looks like its text."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate, compress
from operator import itemgetter

from jujiao.extract.html.boilerplate import boilerplate_lines
from jujiao.extract.html.layout import Box, Layout, Line, boxes_around
from jujiao.extract.html.roles import TELLING_TAGS, TEXT_ROLES, Role

PROSE_WIDTH = 40
"""A narrower line may as well be a label or a menu item."""
# Tuned on three quarters of the news, articles and forums in benchmarks/extraction.py.
_LINK_SHARE = 0.7
_WRAPPER_SHARE = 0.2
_WRAPPER_LINES = 20
_MISNAMED_TRIES = 10
_MISNAMED_RATIO = 2.0
_MISNAMED_DISTANCE = 30
_MISNAMED_CHROME_WIDTH = 1000
_SEPARATOR = re.compile(r" ?[|｜·•>›»【】] ?")
_PROSE_PARTS = 3
_SENTENCE_SHARE = 0.5
_BODY_SHARE = 0.7
_APPEAL_SHARE = 0.25
_FOOTER_LINES = 12
_FOOTER_NAME = re.compile(r"(?i)foot(?!note|ball)|copyright")
_CONTROL_NAME = re.compile(
    r"(?i)modal|popup|tooltip|dialog|dropdown|banner|cookie|footer|-form|\bads?\b|advert|btn|button"
)
_SENTENCE = re.compile(r"(?:^|(?<=[.!?。！？；]))[^.!?。！？；]*+[.!?。！？；]")
_APPEAL = re.compile(
    r"(?i)\b(?:cookies\b.{0,150}\b(?:we|our|your?|site)|(?:we|our|your?|these|site)\b.{0,150}cookies"
    r"|newsletters?|subscribe|sign(?:ing)? ?(?:up|in)|log ?in|share this|follow us"
    r"|your (?:e-?mail|inbox|account|password|browser|cart)"
    r"|privacy (?:policy|notice)|terms of (?:use|service)|all rights reserved|advertisement)\b"
    r"|©|版权所有|扫码|扫一扫|二维码|分享[到至给]|请先?登[录陆]|关注我们|订阅我们|浏览器"
)
_PLAIN: Role = Role.PLAIN  # Looking up an enum's member is slow enough to show in a loop.


class Sums:
    """Running totals of a value for each line, which give its sum over any box at once."""

    def __init__(self, values: Iterable[float]) -> None:
        self._before = [0, *accumulate(values)]
        self.total = self._before[-1]

    def __call__(self, box: Box) -> float:
        return self._before[box.end] - self._before[box.start]

    def between(self, start: int, end: int) -> float:
        return self._before[end] - self._before[start]


@dataclass(frozen=True, slots=True)
class LineScores:
    """What tells text from boilerplate. Each list has one entry for each line of the page."""

    widths: list[int]
    is_link: list[bool]
    prose: list[float]
    """The width outside links, or 0 for a line that is too short or mostly links."""
    roles: list[Role]
    marked: dict[Box, Role]
    """The boxes that have a role, each with the one that is believed for all that is in it."""


def score_lines(layout: Layout, headline: int | None, is_thread: bool) -> LineScores:
    """Measures each line's prose and links, and gives it the role of the boxes around it."""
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
    telling = [box for box in layout.boxes if box.role is not _PLAIN]
    named = [box for box in telling if box.role not in text_roles]
    misnamed = _misnamed(named, lines, prose, headline)
    marked = {box: box.role for box in named if box not in misnamed}
    marked.update(_prose_in_chrome(marked, lines, widths, prose, headline))
    marked.update({box: box.role for box in telling if box.role in TEXT_ROLES})
    roles = [_PLAIN] * len(lines)
    for box, role in sorted(marked.items(), key=itemgetter(1)):
        box.fill(roles, role)
    plain = [n for n, role in enumerate(roles) if role in TEXT_ROLES and not is_link[n]]
    for number in boilerplate_lines(layout, plain, headline):
        if roles[number] is not Role.CONTENTS:
            roles[number] = Role.CHROME
    return LineScores(widths, is_link, prose, roles, marked)


def _link_share(line: Line) -> float:
    """The signs between links count as neither link nor text."""
    share = line.linked / len(line.text)
    if not _LINK_SHARE / 2 < share < _LINK_SHARE:
        return share
    return line.linked / (len(_SEPARATOR.sub("", line.text)) or 1)


def _prose_in_chrome(
    boxes: Iterable[Box],
    lines: list[Line],
    widths: list[int],
    prose: list[float],
    headline: int | None,
) -> dict[Box, Role]:
    """The true roles of boxes that are boilerplate by their names alone.

    A box called `social-science` or `subscriber-content` is no share bar or sign-up form if it has
    sentences, and they neither ask anything of the reader nor stand among links.
    """
    suspects = [
        box
        for box in boxes
        if box.role is Role.CHROME
        and box.tag not in TELLING_TAGS
        and _PROSE_PARTS * sum(prose[box.start : box.end]) > sum(widths[box.start : box.end])
        and not _is_footer(box, lines)
    ]
    if not suspects:
        return {}
    is_suspect = [False] * len(lines)
    for box in suspects:
        box.fill(is_suspect, True)
    lengths, said, asked = ([0] * len(lines) for _ in range(3))
    for number, line in compress(enumerate(lines), is_suspect):
        lengths[number] = len(line.text)
        if 2 * line.linked < len(line.text):
            found = _SENTENCE.findall(line.text)
            said[number] = sum(map(len, found))
            asked[number] = sum(map(len, filter(_APPEAL.search, found)))
    roles = {}
    for box in suspects:
        length, sentences, appeals = (sum(v[box.start : box.end]) for v in (lengths, said, asked))
        is_control = _CONTROL_NAME.search(f"{box.classes} {box.identifier}")
        is_appeal = appeals > (0 if is_control else _APPEAL_SHARE * sentences)
        if not is_appeal and sentences >= _SENTENCE_SHARE * length:
            is_body = sentences >= _BODY_SHARE * length and not is_control
            is_below_title = headline is None or box.start > headline
            roles[box] = Role.PLAIN if is_body and is_below_title else Role.EXTRA
    return roles


def _is_footer(box: Box, lines: list[Line]) -> bool:
    """Its place at the end of the page bears out its name."""
    is_last = len(lines) - box.end < _FOOTER_LINES
    return is_last and bool(_FOOTER_NAME.search(f"{box.classes} {box.identifier}"))


def _misnamed(
    named: list[Box], lines: list[Line], prose: list[float], headline: int | None
) -> set[Box]:
    """Boxes named like boilerplate that hold the page itself, as `class="sidebar-layout"` may."""
    wrappers = set()
    if headline is not None:
        least = _WRAPPER_SHARE * sum(prose)
        wrappers = {
            box
            for box in named
            if box.start <= headline < box.end
            and (box.end - box.start > _WRAPPER_LINES or sum(prose[box.start : box.end]) > least)
        }
    # Credit each line's prose to the innermost of the remaining names.
    owners: list[Box | None] = [None] * len(lines)
    for box in reversed(named):
        if box not in wrappers:
            box.fill(owners, box)
    owned: Counter[Box | None] = Counter()
    for owner, amount in compress(zip(owners, prose, strict=True), prose):
        owned[owner] += int(amount)
    for owner, width in owned.most_common(_MISNAMED_TRIES):
        if owner is None or width < _MISNAMED_RATIO * owned[None]:
            break
        has_rival = any(
            not (line.linked or owners[number] or number == headline)
            for number, line in enumerate(lines)
        )
        if _may_be_the_text(owner, width, headline, has_rival):
            return wrappers.union(boxes_around(owner))
    return wrappers


def _may_be_the_text(box: Box, width: int, headline: int | None, has_rival: bool) -> bool:
    if box.role is Role.COMMENTS or box.is_called("footer"):
        return False
    is_plainly_marked = has_rival and any(map(box.is_called, ("header", "aside", "sidebar")))
    if (box.role is Role.CHROME or is_plainly_marked) and width < _MISNAMED_CHROME_WIDTH:
        return False
    return headline is None or (box.end > headline and box.start - headline < _MISNAMED_DISTANCE)
