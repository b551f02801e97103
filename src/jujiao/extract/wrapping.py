"""Joins lines that were broken at a margin, as in PDF and plain text, into paragraphs."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise

from jujiao.extract.cleaning import clean_line
from jujiao.text.tokens import is_han

# All four were chosen by judgement. Widths are in columns, of which a Han character takes two.
_NARROWEST_COLUMN = 24
"""Shorter lines are a list, and not wrapped text."""
_WIDE_LINE = 56
"""A line this wide is wrapped text, even beside wider ones, as in a page with two columns."""
_NEARLY_FULL = 0.75
"""The share of the margin that a line in mid-sentence must reach to run on."""
_FULL = 0.92
"""The same for a line that ends a sentence, which more likely ends its paragraph too."""
_SENTENCE_ENDS = tuple(".!?:。！？：")
_STARTS_ITEM = re.compile(
    r"[•·▪◦*–-]\s|[\[［]\d+[\]］]|\d+(?:\.\d+)*[.、)]\s|[一二三四五六七八九十]+、"
)


def paragraphs(
    pages: Iterable[Sequence[str]], is_heading: Callable[[str], object]
) -> Iterator[str]:
    """Yield the paragraphs of pages that are given as their lines.

    A line that reaches its page's margin runs on into the next, even on the next page, unless
    that starts an item or is a heading.
    """
    run: list[str] = []
    for lines in pages:
        margin = _margin(lines)
        for line in lines:
            runs_on = _runs_on(line, margin)
            if run and (_STARTS_ITEM.match(line) or (not runs_on and is_heading(line))):
                yield clean_line("\n".join(run))
                run = []
            run.append(line)
            if not runs_on:
                yield clean_line("\n".join(run))
                run = []
    if run:
        yield clean_line("\n".join(run))


def mend_han_lines(text: str) -> str:
    """Return the text without the line breaks that a margin put inside Chinese sentences."""
    if text.isascii() or "\n" not in text:
        return text
    lines = text.split("\n")
    margin = _margin([line for line in lines if not line.isascii()])
    pieces = lines[:1]
    for previous, line in pairwise(lines):
        # A full-width indent starts a paragraph, unless the line above has one too.
        rest = line.lstrip() if previous.startswith("\u3000") else line.lstrip(" \t")
        is_open = is_han(previous[-1:]) or previous.endswith(("，", "、"))
        is_cut = is_open and (is_han(rest) or rest.startswith(("，", "、", "。")))
        runs_on = is_cut and _runs_on(previous, margin) and not _STARTS_ITEM.match(rest)
        pieces.append(rest if runs_on else "\n" + line)
    return "".join(pieces)


def _margin(lines: Sequence[str]) -> int:
    """Return the width of a full line. The widest fifth, such as titles, are left out."""
    widths = sorted(map(columns_of, lines))
    return max(_NARROWEST_COLUMN, widths[len(widths) * 4 // 5] if widths else 0)


def _runs_on(line: str, margin: int) -> bool:
    if line.endswith(_SENTENCE_ENDS):
        return columns_of(line) >= _FULL * margin and not line.endswith("。")
    return columns_of(line) >= min(_NEARLY_FULL * margin, _WIDE_LINE)


def columns_of(line: str) -> int:
    """Return a line's width, by way of UTF-8: a Han character has three bytes and two columns."""
    return (len(line) + len(line.encode(errors="replace"))) // 2
