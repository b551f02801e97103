"""Rendering a page in the system's Chromium, which gets no network of its own."""

import asyncio
import logging
import os
import shutil
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import replace
from importlib.util import find_spec
from typing import TYPE_CHECKING

from jujiao.core import limits
from jujiao.core.causes import Cause
from jujiao.core.errors import PageError
from jujiao.core.pages import Capture
from jujiao.fetch.client import USER_AGENT

if TYPE_CHECKING:
    from playwright.async_api import Browser, Page, Request, Route

_log = logging.getLogger(__name__)

Fetch = Callable[[str], Awaitable[Capture]]

_PROGRAMS = ("chromium", "chromium-browser", "google-chrome")
_AT_ONCE = 2
_NEEDED = ("script", "xhr", "fetch")
_FLAGS = [
    # Whatever slips past the interception, such as a WebSocket or a prefetch, goes to a proxy
    # whose name cannot be resolved.
    "--proxy-server=http://nowhere.invalid",
    "--proxy-bypass-list=<-loopback>",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--js-flags=--max-old-space-size=512",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]


def find_chromium() -> str | None:
    """Return Chromium's path, or None if it or the extra `browser` is not installed."""
    if not find_spec("playwright"):
        return None
    return next(filter(None, map(shutil.which, _PROGRAMS)), None)


class Renderer:
    """Runs pages' scripts in one Chromium, which starts with the first page that needs it."""

    def __init__(self, program: str) -> None:
        self._program = program
        self._browser: Browser | None = None
        self._open = AsyncExitStack()
        self._starting = asyncio.Lock()
        self.slots = asyncio.Semaphore(_AT_ONCE)
        """Hold one while a page is open."""

    async def close(self) -> None:
        await self._open.aclose()

    async def render(self, shell: Capture, fetch: Fetch) -> Capture:
        """Return the page after its scripts have run. All their requests go through `fetch`."""
        from playwright.async_api import Error

        try:
            async with (
                self.slots,
                asyncio.timeout(limits.FETCH_SECONDS),
                self.opened(PageRequests(shell, fetch)) as page,
                asyncio.timeout(limits.SCRIPT_SECONDS),
            ):
                text = await page.content()
        except (Error, TimeoutError) as error:
            _log.info("Chromium could not render %s: %r", shell.url, error)
            raise PageError(Cause.NEEDS_BROWSER, "the browser could not render it") from None
        if len(body := text.encode(errors="replace")) > limits.BODY_BYTES:
            raise PageError(Cause.TOO_LARGE, "once rendered")
        # The shell's other headers, such as its ETag, say nothing of what its scripts have made.
        directives = [("X-Robots-Tag", value) for value in shell.header_values("x-robots-tag")]
        headers = ("Content-Type", "text/html; charset=utf-8"), *directives
        # Later than its shell, which must not replace it when the archive is imported.
        return replace(shell, body=body, headers=headers, time=time.time(), resource=True)

    @asynccontextmanager
    async def opened(self, requests: "PageRequests") -> AsyncIterator["Page"]:
        """Yield a browser's tab with the page, once its scripts have come to rest."""
        browser = await self._started()
        async with await browser.new_context(
            user_agent=USER_AGENT, service_workers="block", accept_downloads=False
        ) as context:
            await context.route("**/*", requests.answer)
            page = await context.new_page()
            await page.goto(requests.url, wait_until="commit")
            await requests.settled()
            yield page

    async def _started(self) -> "Browser":
        from playwright.async_api import async_playwright

        async with self._starting:
            if self._browser is None or not self._browser.is_connected():
                await self._open.aclose()
                playwright = await self._open.enter_async_context(async_playwright())
                self._browser = await playwright.chromium.launch(
                    executable_path=self._program,
                    args=_FLAGS,
                    # Chromium refuses its sandbox to root.
                    chromium_sandbox=os.geteuid() != 0,
                    handle_sigint=False,
                )
                self._open.push_async_callback(self._browser.close)
            return self._browser


class PageRequests:
    """Answers a page's requests: only GETs for scripts and data, one at a time, up to a limit."""

    _QUIET_SECONDS = 0.7

    def __init__(self, shell: Capture, fetch: Fetch) -> None:
        self._shell: Capture | None = shell
        self._fetch = fetch
        self._turn = asyncio.Lock()
        self._count = self._bytes = 0
        self.url = shell.url
        self.destination = ""
        """Where the page last tried to go."""
        self.was_refused = False
        """Whether it has asked for something that it did not get."""

    def begin_anew(self) -> None:
        """Allow as many requests again, for what a click sets off."""
        self._count = self._bytes = 0
        self.destination, self.was_refused = "", False

    async def answer(self, route: "Route") -> None:
        from playwright.async_api import Error

        capture = await self._capture_for(route)
        if route.request.resource_type in ("document", *_NEEDED):
            self.was_refused |= capture is None
        with suppress(Error):  # The page is closed already.
            if capture is None:
                # Unlike a failure, this leaves the page where it is when a script navigates.
                await route.abort("aborted")
            else:
                await route.fulfill(
                    status=capture.status, headers=dict(capture.headers), body=capture.body
                )

    async def settled(self) -> None:
        """Wait until the page has made no request for a moment."""
        seen = -1
        while seen != self._count or self._turn.locked():
            seen = self._count
            await asyncio.sleep(self._QUIET_SECONDS)

    async def _capture_for(self, route: "Route") -> Capture | None:
        request = route.request
        if request.resource_type == "document":
            shell, self._shell = self._shell, None
            if shell is None and request.method == "GET" and _is_of_main_frame(request):
                self.destination = request.url
            return shell
        if request.method != "GET" or request.resource_type not in _NEEDED:
            return None
        async with self._turn:
            if self._count >= limits.RENDER_REQUESTS or self._bytes > limits.BODY_BYTES:
                return None
            self._count += 1
            try:
                capture = await self._fetch(request.url)
            except PageError:
                return None
            self._bytes += len(capture.body)
            return capture


def _is_of_main_frame(request: "Request") -> bool:
    from playwright.async_api import Error

    try:
        return request.frame.parent_frame is None
    except Error:  # It is for a new window, which has no frame yet.
        return False
