"""Menus and footers that no tag or name gives away, known by their place and their words."""

import re
from collections.abc import Iterator

from jujiao.extract.layout import HEADINGS, Box, Layout, Line

SENTENCE_ENDS = tuple(".!?。！？…")
_SIGNPOST_WIDTH = 150
_MENU_ITEM_WIDTH = 24
_FOOTER_LINES = 12
_FOOTER_WIDTH = 300
_MASTHEADS = frozenset(("header", "head", "hd", "top", "site-header"))
_LEGAL = re.compile(
    r"(?i)©|copyright \(?[c\d]|all rights reserved|^powered by"
    r"|版[权權]所有|ICP[备证備]|公网安备|网站标识码"
)
_SIGNPOST = re.compile(
    r"(?:[您你]?(?:当前|现在|所在)(?:所在)?的?位置|You are here|[上下]一[篇条]) ?[:：]"
    r"|[【\[ ]*(?:打印本页|关闭窗口|关闭本页|设为首页|扫一扫在手机)"
)


def furniture_lines(layout: Layout, plain: list[int], headline: int | None) -> Iterator[int]:
    """`plain` has the numbers of the lines that may be text: no links, and not named otherwise."""
    lines = layout.lines
    yield from _masthead(layout, plain, headline)
    yield from _footer(lines, plain, headline)
    for number, line in enumerate(lines):
        if line.width < _SIGNPOST_WIDTH and not line.is_code and _SIGNPOST.match(line.text):
            yield number
    if headline is None:
        opening = next((number for number in plain if _is_paragraph(lines[number])), 0)
        for number, line in enumerate(lines[:opening]):
            if line.linked == len(line.text) and line.width <= _MENU_ITEM_WIDTH:
                yield number


def _masthead(layout: Layout, plain: list[int], headline: int | None) -> range:
    """The header that a page starts with, unless it has something of the page's own to say."""
    box: Box | None = layout.lines[0].box if layout.lines else None
    end = 0
    while box and plain:
        if box.tag in ("article", "main", "section"):
            return range(0)
        is_header = not _MASTHEADS.isdisjoint((box.tag, box.classes, box.identifier))
        if is_header and box.end <= (plain[-1] if headline is None else headline):
            end = box.end
        box = box.parent
    has_heading = any(line.box.tag in HEADINGS for line in layout.lines[:end])
    return range(0 if has_heading and headline is None else end)


def _footer(lines: list[Line], plain: list[int], headline: int | None) -> Iterator[int]:
    """A legal notice near the end, and the addresses and credits in one small box with it."""
    text_start = next(
        (number for number in plain if headline is None or number > headline), len(lines)
    )
    first = max(1, len(lines) - _FOOTER_LINES)
    for number, line in enumerate(lines[first:], first):
        if line.width < _FOOTER_WIDTH and not line.is_code and _LEGAL.search(line.text):
            yield number
            for box in line.box, line.box.parent if line.box.tag == "p" else None:
                is_after_text = box and box.start >= max(text_start + 1, first)
                if box and is_after_text and not any(map(_is_sentence, lines[box.start : box.end])):
                    yield from range(box.start, box.end)


def _is_sentence(line: Line) -> bool:
    return line.text.endswith(SENTENCE_ENDS) and not _LEGAL.search(line.text)


def _is_paragraph(line: Line) -> bool:
    return line.box.tag in ("p", "main", "article") or line.text.endswith(SENTENCE_ENDS)
