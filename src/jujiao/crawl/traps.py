"""Crawler traps: URLs that grow by themselves, and endless runs of pages that say nothing new."""

import re
from collections import Counter
from collections.abc import Sequence

from jujiao.core.pages import Link, Page
from jujiao.crawl.recent import Recent

_MOST_SEGMENTS = 32
_MOST_REPEATS = 3
# Barren pages in a row. A calendar or one page over and over is soon plain. Pages that differ
# only in a number may be a real series, and get far longer.
_PATIENCE = 40
_PATIENCE_WITH_SERIES = 2000
_TEXT = 600

_NUMBER = re.compile(r"\d+")
_TOKEN = re.compile(r"[0-9a-f]{8,}|-?\d+", re.IGNORECASE)
_DATE_WORDS = re.compile(
    r"\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6}\b"
    r"|[\d\W〇一二三四五六七八九十日天]+",
    re.IGNORECASE,
)
_DATED_URL = re.compile(
    r"calendar|/cal\b|\b(?:year|month|week|day|date|ym)[=/]"
    r"|(?<!\d)(?:1[89]|2\d)\d\d[-/_][01]?\d(?!\d)",
    re.IGNORECASE,
)
_DATED_ANCHOR = re.compile(
    r"(?:next|prev\w*) (?:month|week|day|year)|[上下前后後]一?[个個]?[月周週天日年]", re.IGNORECASE
)


def grows(url: str) -> bool:
    """Whether parts of a URL repeat, as those of a relative link to its own page do."""
    path, _, query = url.partition("?")
    if path.count("/") > _MOST_REPEATS + 1:
        segments = path.split("/")[3:]
        words = Counter(part for part in segments if part and not part.isdigit())
        if len(segments) > _MOST_SEGMENTS or max(words.values(), default=0) > _MOST_REPEATS:
            return True
    return query.count("&") >= _MOST_REPEATS and (
        max(Counter(query.split("&")).values()) > _MOST_REPEATS
    )


def _shape(url: str) -> str:
    head, _, rest = url.partition("://")[2].partition("/")
    return head + _TOKEN.sub("0", rest)


class Traps:
    """Watches the pages of each shape of URL, in bounded memory."""

    def __init__(self) -> None:
        self._texts: Recent[int, bool] = Recent(50_000)
        self._barren: Recent[str, int] = Recent(10_000)

    def endless(self, page: Page, links: Sequence[Link]) -> set[int]:
        """The ids of those links that would only carry on a run of barren pages."""
        if not _NUMBER.search(page.url.partition("://")[2].partition("/")[2]):
            return set()
        shape = _shape(page.url)
        text = page.text[:_TEXT] + page.text[-_TEXT:]
        same = self._has_seen(hash((shape, page.text)))
        alike = self._has_seen(hash((shape, _DATE_WORDS.sub("", page.title + text), True)))
        run = self._barren[shape] = self._barren.get(shape, 0) + 1 if alike else 0
        if run < _PATIENCE:
            return set()
        dated = {
            link.id
            for link in links
            if _DATED_URL.search(link.url) or _DATED_ANCHOR.search(link.anchor)
        }
        onward = {link.id for link in links if _shape(link.url) == shape}
        if dated & onward:
            return dated
        # A page with many such links is a real index; a trap only ever offers the next step.
        is_chain = len(onward) <= 2
        return onward if is_chain and (same or run >= _PATIENCE_WITH_SERIES) else set()

    def _has_seen(self, key: int) -> bool:
        seen = key in self._texts
        self._texts[key] = True
        return seen
