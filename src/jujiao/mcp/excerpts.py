"""Choosing the part of a page that a tool shows."""

import re
from collections.abc import Sequence
from itertools import accumulate, dropwhile, takewhile
from urllib.parse import unquote

from jujiao.core.exports import SectionText
from jujiao.core.results import Hit


def passage_of(hit: Hit, sections: Sequence[SectionText], length: int) -> str:
    """Return about this much of the text around a hit's snippet, within the hit's section."""
    text = "".join(section.text for section in sections)
    ends = accumulate(len(section.text) for section in sections)
    stretches = [
        (end - len(section.text), end)
        for section, end in zip(sections, ends, strict=True)
        if hit.section and section.url == hit.section.url
    ]
    # A snippet is one line, and may run on into the sections beside its own.
    snippet = r"\s+".join(map(re.escape, hit.snippet.strip("…").split()))
    spans = [found.span() for found in re.finditer(snippet, text)] if snippet else []
    for low, high in [*stretches, (0, len(text))]:
        for start, end in spans:
            if start < high and low < end:
                return _around(text[low:high], max(start - low, 0), min(end, high) - low, length)
    return hit.snippet


def _around(text: str, start: int, end: int, length: int) -> str:
    """Return a span with some whole lines before it, and as much after it as there is room for."""
    length = max(length, end - start)
    earliest = min(start - (length - (end - start)) // 3, len(text) - length)
    start = 0 if earliest <= 0 else text.find("\n", earliest - 1, start) + 1 or start
    return text[start : cut_before(text, end, start + length)].strip()


def cut_before(text: str, earliest: int, latest: int) -> int:
    """Return the last end of a paragraph, line or word in this range, or else its end."""
    if latest >= len(text):
        return len(text)
    for gap in ("\n\n", "\n", "。", " "):
        if (place := text.rfind(gap, earliest, latest)) >= 0:
            return place + len(gap)
    return latest


def fragment_of(url: str) -> str:
    return url.partition("#")[2]


def section_at(sections: Sequence[SectionText], fragment: str) -> list[SectionText]:
    """Return the section that a fragment leads to, with its subsections; none if it is unknown."""
    rest = list(dropwhile(lambda s: unquote(fragment_of(s.url)) != unquote(fragment), sections))
    if not (fragment and rest):
        return []
    # Several terms in a row share the definition after the last of them.
    depth, number = len(rest[0].headings), 0
    while (
        number + 1 < len(rest)
        and "\n" not in rest[number].text.strip()
        and len(rest[number + 1].headings) == depth
    ):
        number += 1
    own = rest[number]

    def is_inside(section: SectionText) -> bool:
        is_below = len(section.headings) > depth or section.url == own.url
        return is_below and section.headings[:depth] == own.headings

    return [*rest[:number], *takewhile(is_inside, rest[number:])]


def outline_of(sections: Sequence[SectionText], length: int) -> dict[str, str]:
    """Return headings by fragment in about this many characters, the deepest being left out."""
    titles: dict[str, tuple[str, ...]] = {}
    for section in sections:
        if fragment := fragment_of(section.url):
            titles.setdefault(f"#{fragment}", section.headings)
    chosen = set()
    for fragment in sorted(titles, key=lambda fragment: len(titles[fragment])):
        if (length := length - len(f'"{fragment}":"{titles[fragment][-1]}",')) < 0:
            break
        chosen.add(fragment)
    return {fragment: path[-1] for fragment, path in titles.items() if fragment in chosen}
