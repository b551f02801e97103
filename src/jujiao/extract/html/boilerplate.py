"""Menus and footers that no tag or name gives away, known by their place and their words."""

import re
from collections.abc import Iterator
from itertools import islice

from jujiao.extract.html.layout import HEADINGS, Box, Layout, Line, boxes_around
from jujiao.extract.html.roles import Role

SENTENCE_ENDS = tuple(".!?。！？…")
_NAVIGATION_WIDTH = 150
_MENU_ITEM_WIDTH = 24
_FOOTER_LINES = 12
_FOOTER_WIDTH = 300
_TOPS = ("head", "hd", "top", "site-header")
_BOTTOMS = ("bottom", "ft")
_BAR = re.compile("[|｜·•]")
_LEGAL = re.compile(
    r"(?i)©|copyright \(?[c\d]|all rights reserved|^powered by [^,]*$"
    r"|版[权權]所有(?![者人权權])|ICP[备证備]|公网安备|网站标识码"
)
_NAVIGATION = re.compile(
    r"(?:[您你]?(?:当前|现在|所在)(?:所在)?的?位置|You are here|[上下]一[篇条]) ?[:：]"
    r"|[【\[ ]*(?:打印本页|关闭窗口|关闭本页|设为首页|扫一扫在手机)"
)


def boilerplate_lines(layout: Layout, plain: list[int], headline: int | None) -> Iterator[int]:
    """Yields the numbers of the lines that are a masthead, a menu or a footer.

    `plain` numbers the lines that may be text: neither links, nor in a box named as boilerplate.
    """
    lines = layout.lines
    start = next((number for number in plain if headline is None or number > headline), None)
    if start is None:
        return
    yield from _masthead(lines, plain[-1] if headline is None else headline, headline is None)
    yield from _footer(lines, start)
    for number, line in enumerate(lines):
        text = line.text
        is_navigation = line.width < _NAVIGATION_WIDTH and _NAVIGATION.match(text)
        is_row = 0 < line.linked < len(text) and _is_menu_row(line)
        if (is_navigation or is_row) and not line.is_code:
            yield number
    if headline is None:
        opening = next((number for number in plain if _is_paragraph(lines[number])), 0)
        for number, line in enumerate(lines[:opening]):
            if line.linked == len(line.text) and line.width <= _MENU_ITEM_WIDTH:
                yield number


def _masthead(lines: list[Line], limit: int, may_hold_title: bool) -> range:
    """The header that a page starts with, unless it has something of the page's own to say."""
    end = 0
    for box in boxes_around(lines[0].box):
        if box.tag in ("article", "main", "section"):
            return range(0)
        if box.end <= limit and (box.is_called("header") or _is_edge(box, lines, _TOPS)):
            end = box.end
    has_heading = any(line.box.tag in HEADINGS for line in lines[:end])
    return range(0 if has_heading and may_hold_title else end)


def _footer(lines: list[Line], text_start: int) -> Iterator[int]:
    """A legal notice near the end, and the addresses and credits in one small box with it."""
    first = max(1, len(lines) - _FOOTER_LINES)
    boxes = [box for box in boxes_around(lines[-1].box) if _is_edge(box, lines, _BOTTOMS)]
    for number, line in enumerate(lines[first:], first):
        is_notice = line.width < _FOOTER_WIDTH and not line.is_code and _LEGAL.search(line.text)
        if is_notice and not _is_declared_text(line):
            yield number
            near = islice(boxes_around(line.box), 2 if line.box.tag == "p" else 1)
            boxes += [box for box in near if box.start >= first and not _has_sentence(box, lines)]
    for box in boxes:
        if box.start > text_start:
            yield from range(box.start, box.end)


def _is_declared_text(line: Line) -> bool:
    return any(box.role is Role.MAIN for box in boxes_around(line.box))


def _is_edge(box: Box, lines: list[Line], names: tuple[str, ...]) -> bool:
    """A name such as `top` may as well be that of the text's first half."""
    return any(map(box.is_called, names)) and (
        not _has_sentence(box, lines) or bool(_LEGAL.search(lines[box.end - 1].text))
    )


def _is_menu_row(line: Line) -> bool:
    """Nothing but links, with bars or dots between them."""
    return (
        line.box.tag not in ("dt", "li")
        and len(items := _BAR.split(line.text)) > 1
        and sum(len(item.strip()) for item in items) <= line.linked
        and not _is_declared_text(line)
    )


def _has_sentence(box: Box, lines: list[Line]) -> bool:
    texts = (line.text for line in lines[box.start : box.end])
    return any(text.endswith(SENTENCE_ENDS) and not _LEGAL.search(text) for text in texts)


def _is_paragraph(line: Line) -> bool:
    return line.box.tag in ("p", "main", "article") or line.text.endswith(SENTENCE_ENDS)
