"""Clicking through a list in the browser, for a pager that only works there."""

import asyncio
import logging
from collections.abc import Callable
from dataclasses import dataclass, field
from html import escape
from typing import TYPE_CHECKING

from jujiao.core import limits
from jujiao.core.pages import Capture
from jujiao.fetch.browser import Fetch, PageRequests, Renderer

if TYPE_CHECKING:
    from playwright.async_api import Page

_log = logging.getLogger(__name__)

_LINKS = """() => [...document.querySelectorAll("a[href], [data-href]")]
    .filter((a) => !/nofollow/i.test(a.rel ?? ""))
    .map((a) => [String(a.getAttribute("data-href") ?? a.href), a.textContent.slice(0, 200)])"""
# The innermost elements only, since a click on one reaches those around it.
_LABELS = """() => (window.__controls = [...document.querySelectorAll("body *")]
    .filter((node) => !node.children.length || node.matches("a, button"))
    .filter((node) => node.checkVisibility() && !node.closest("[disabled], [class*=disable i]")))
    .map((node) => node.textContent.trim() || node.ariaLabel || node.title || node.value || "")
    .map((label) => String(label).slice(0, 50))"""
_CLICK = "(place) => { window.__controls[place].click() }"


@dataclass(slots=True)
class Turned:
    """What a browser saw as it clicked through a list."""

    anchors: dict[str, str] = field(default_factory=dict)
    """The text of each link, by its href."""
    turns: int = 0
    has_ended: bool = False
    """It came to the list's last page, or to a next page with a URL of its own."""

    @property
    def links(self) -> str:
        """The links as HTML."""
        pairs = self.anchors.items()
        return "".join(f'<p><a href="{escape(href)}">{escape(text)}</a>' for href, text in pairs)


async def turn_pages(
    renderer: Renderer, capture: Capture, fetch: Fetch, is_next: Callable[[str], bool], most: int
) -> Turned:
    """Click "next" up to `most` times. If the browser fails, return what it has seen by then."""
    from playwright.async_api import Error

    turned, requests = Turned(), PageRequests(capture, fetch)
    try:
        async with (
            renderer.slots,
            asyncio.timeout(limits.FETCH_SECONDS) as timer,
            renderer.opened(requests) as page,
        ):
            await _note_links(page, turned)
            while turned.turns < most and len(turned.anchors) < limits.LINKS_PER_PAGE:
                timer.reschedule(asyncio.get_running_loop().time() + limits.FETCH_SECONDS)
                if not await _turn(page, requests, turned, is_next):
                    break
    except (Error, TimeoutError) as error:
        _log.info("Chromium could not turn the pages of %s: %r", capture.url, error)
    return turned


async def _turn(
    page: "Page", requests: PageRequests, turned: Turned, is_next: Callable[[str], bool]
) -> bool:
    """Turn one page, and return whether there may be more to turn."""
    async with asyncio.timeout(limits.SCRIPT_SECONDS):
        labels: list[str] = await page.evaluate(_LABELS)
        number = str(turned.turns + 2)
        # A gallery or a breadcrumb has an arrow too, so words go first, and then the last place.
        ranks = {
            place: (is_next(label) and any(map(str.isalpha, label)), label == number, place)
            for place, label in enumerate(labels)
            if is_next(label) or label == number
        }
        if not ranks:
            turned.has_ended = turned.turns > 0
            return False
        requests.begin_anew()
        await page.evaluate(_CLICK, max(ranks, key=ranks.__getitem__))
    await requests.settled()
    if requests.destination:
        turned.anchors[requests.destination], turned.has_ended = "Next page", True
        return False
    if not await _note_links(page, turned):
        turned.has_ended = turned.turns > 0 and not requests.was_refused
        return False
    turned.turns += 1
    return True


async def _note_links(page: "Page", turned: Turned) -> bool:
    """Take in the links that the page now shows, and return whether any is new."""
    known = len(turned.anchors)
    async with asyncio.timeout(limits.SCRIPT_SECONDS):
        links = await page.evaluate(_LINKS)
    for href, text in links[: limits.LINKS_PER_PAGE]:
        url = str(href).partition("#")[0]
        if len(url) <= limits.URL_LENGTH and not url.startswith("javascript:"):
            turned.anchors[url] = max(turned.anchors.get(url, ""), str(text).strip(), key=len)
    return len(turned.anchors) > known
