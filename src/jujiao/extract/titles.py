"""A page's title without its site's name, and the line that shows it."""

import re
from dataclasses import dataclass

from jujiao.extract.cleaning import letters_of
from jujiao.extract.head import Head
from jujiao.extract.layout import HEADINGS, Layout, Line
from jujiao.extract.roles import Role

TITLE_LENGTH = 300
_SEPARATOR = re.compile(
    r"\s[-–—·•»«/:]{1,2}\s|\s?[|｜丨]\s?|(?<=[^\x00-\x7f])[-_—–]{1,2}|[-_—–]{1,2}(?=[^\x00-\x7f])"
)
_SEARCHED_LINES = 1500


@dataclass(frozen=True, slots=True)
class Title:
    text: str
    line: int | None = None
    """Where the page shows it."""


def find_title(head: Head, layout: Layout) -> Title:
    """The part of the declared title that the page also shows as a heading is its own."""
    declared = [head.title, *head.meta("citation_title", "og:title"), *head.values("headline")[:1]]
    declared = [title[:TITLE_LENGTH] for title in declared[:4] if title]
    sites = {letters_of(name) for name in head.meta("og:site_name", "application-name")}
    spans = {key: span for title in declared for span in _spans(title) if (key := letters_of(span))}
    lengths = range(min(map(len, spans), default=0), 2 * max(map(len, spans), default=0) + 4)
    longest = max(map(len, spans), default=0)
    shown: list[tuple[tuple[bool, bool, int], int]] = []
    first_h1 = None
    for number, line in enumerate(layout.lines[:_SEARCHED_LINES]):
        heading = _heading_of(line)
        if heading == "h1" and first_h1 is None and not line.linked:
            first_h1 = number
        if len(line.text) not in lengths or (line.linked and not heading):
            continue
        key = letters_of(line.text)
        if key in spans and key not in sites and (heading or 2 * len(key) > longest):
            leads = any(letters_of(title).startswith(key) for title in declared)
            if leads or 3 * len(key) > longest:
                shown.append(
                    ((leads or 2 * len(key) > longest, bool(heading), heading == "h1"), number)
                )
    if shown:
        number = max(shown, key=lambda each: each[0])[1]
        return Title(layout.lines[number].text, number)
    text = _without_site(declared[0], sites) if declared else ""
    if first_h1 is not None and (not text or letters_of(text) in sites):
        return Title(layout.lines[first_h1].text[:TITLE_LENGTH], first_h1)
    return Title(text)


def _heading_of(line: Line) -> str:
    for box in (line.box, line.box.parent):
        if box and box.tag in HEADINGS and box.role is not Role.HIDDEN:
            return box.tag
    return ""


def _spans(title: str) -> list[str]:
    """The title, and what is left when it is cut at one separator."""
    cuts = list(_SEPARATOR.finditer(title))
    return [title, *(title[: cut.start()] for cut in cuts), *(title[cut.end() :] for cut in cuts)]


def _without_site(title: str, sites: set[str]) -> str:
    for cut in _SEPARATOR.finditer(title):
        before, after = title[: cut.start()].strip(), title[cut.end() :].strip()
        if before and letters_of(after) in sites:
            return before
        if after and letters_of(before) in sites:
            return after
    return title
