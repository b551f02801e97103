"""Tells whether a URL that the crawler only guessed was a hit: a sitemap, or a list's next page."""

import re
from dataclasses import dataclass

from jujiao.core.causes import Cause
from jujiao.core.pages import Page, Task
from jujiao.core.urls import id_of
from jujiao.crawl.recent import Recent
from jujiao.parse.pipeline import ParsedPage

SITEMAP_PATH = "/sitemap.xml"

_REMEMBERED = 1000
_SITEMAP = re.compile(r"//[^/]*/[^?]*(?:sitemap|\.xml)", re.IGNORECASE)
_NUMBERS = re.compile(r"\d+")


def may_follow(task: Task, location: str) -> bool:
    """Tell whether to follow a redirect. A wrong guess is mostly sent home, or to an error page."""
    if not task.guessed or task.is_stored:
        return True
    return task.listing and bool(_SITEMAP.search(location))


@dataclass(frozen=True, slots=True)
class _Before:
    """What the list showed before the page that was guessed."""

    title: str
    first: frozenset[int]
    last: frozenset[int]
    """For a page past the end, servers give the list's first page or its last."""


class Guesses:
    """Remembers the lists whose next pages are being guessed."""

    def __init__(self) -> None:
        self._before: Recent[int, _Before] = Recent(_REMEMBERED)

    def note(self, task: Task, page: Page) -> int | None:
        """If one of the page's links is a guess, remember the page and return that link's id."""
        if not (page.stuck_pager and (url := page.stuck_pager.guess)):
            return None
        items, earlier = _items(page), self._before.pop(task.id, None)
        self._before[id_of(url)] = _Before(_title(page), earlier.first if earlier else items, items)
        return id_of(url)

    def is_hit(self, task: Task, parsed: ParsedPage | None) -> bool:
        """A list's page must look like the one before it, and have something new."""
        if parsed is None or task.listing:
            return parsed is not None and parsed.is_listing and bool(parsed.listed)
        page = parsed.page
        if page.withheld not in (None, Cause.NOINDEX):
            return False
        has_pager = bool(page.stuck_pager) or any(link.pager for link in page.links)
        if (before := self._before.get(task.id)) is None:  # It was guessed in an earlier run.
            return has_pager
        is_alike = has_pager or _title(page) == before.title
        return is_alike and bool(_items(page) - before.first - before.last)


def _title(page: Page) -> str:
    return _NUMBERS.sub("", page.title)


def _items(page: Page) -> frozenset[int]:
    """Outside the content, a query may only pass on the page's own URL, as to a sign-in form."""
    links = (link for link in page.links if link.in_content or "?" not in link.url)
    return frozenset(link.id for link in links if not link.pager)
