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
_SIGNS = re.compile(r"[\W\d]+")
_DATES = re.compile(
    r"""
    (?: \d{1,2} (?:st|nd|rd|th)? \ )? \b
    (?: jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|mon|tue|wed|thu|fri|sat|sun ) [a-z]{0,6} \b
    (?: [ ,.]{1,2} \d{1,5} (?:st|nd|rd|th)? ){0,2}
    | [\d〇一二三四五六七八九十]{1,5} \ ? [年月日] | (?: 星期 | 周 ) [一二三四五六日天]
    | \b \d{1,5} (?: [-/.:] \d{1,5} ){1,2} \b
    | \b (?: \d{1,2} \W{1,5} ){6,} \d{0,2}  # A month's grid of days.
    """,
    re.IGNORECASE | re.VERBOSE,
)
_LONE_NUMBER = re.compile(r"(?<![a-z\d])\d{1,18}(?![a-z\d])", re.IGNORECASE)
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
    if path.count("/") > _MOST_REPEATS + 2:
        segments = path.split("/")[3:]
        if len(segments) > _MOST_SEGMENTS:
            return True
        words = (part for part in segments if part and not part.isdigit())
        if any(segments.count(word) > _MOST_REPEATS for word in words):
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
        self._texts: Recent[int, int] = Recent(100_000)
        """The hash of each text, with that of the first URL that had it."""
        self._runs: Recent[tuple[str, str], int] = Recent(30_000)

    def endless(self, page: Page, links: Sequence[Link]) -> set[int]:
        """The ids of those links that would only carry on a run of barren pages."""
        address = page.url.partition("://")[2].partition("/")[2]
        if not _NUMBER.search(address):
            return set()
        shape = _shape(page.url)
        text = f"{page.title}\n{page.text[:_TEXT]}\n{page.text[_TEXT:][-_TEXT:]}"
        same = self._run(page.url, shape, "same", page.text)
        but_for_dates = self._run(page.url, shape, "dates", _without_dates(text, address))
        but_for_numbers = self._run(page.url, shape, "numbers", _SIGNS.sub("", text))
        if max(same, but_for_dates, but_for_numbers) < _PATIENCE:
            return set()
        dated = {
            link.id
            for link in links
            if _DATED_URL.search(link.url) or _DATED_ANCHOR.search(link.anchor)
        }
        onward = {link.id for link in links if _shape(link.url) == shape}
        if dated & onward and but_for_dates >= _PATIENCE:
            return dated
        # A page with many such links is a real index; a trap only ever offers the next step.
        is_barren = same >= _PATIENCE or but_for_numbers >= _PATIENCE_WITH_SERIES
        return onward if is_barren and len(onward) <= 2 else set()

    def _run(self, url: str, shape: str, likeness: str, text: str) -> int:
        """How many pages of this shape in a row have had a text that another had before."""
        key, run = hash((shape, likeness, text)), (shape, likeness)
        self._texts[key] = first = self._texts.get(key, hash(url))
        self._runs[run] = self._runs.get(run, 0) + 1 if first != hash(url) else 0
        return self._runs[run]


def _without_dates(text: str, address: str) -> str:
    """Also without the URL's own numbers, which a calendar may show in any way."""
    own = {int(number) for number in _LONE_NUMBER.findall(address)}
    text = _LONE_NUMBER.sub(lambda n: "" if int(n[0]) in own else n[0], _DATES.sub("", text))
    return "".join(filter(str.isalnum, text))
