"""One request at a site's pace, after its robots.txt, and what the reply does to that pace."""

import time
from dataclasses import dataclass

from jujiao.core.causes import Cause
from jujiao.core.errors import PageError
from jujiao.core.pages import Task
from jujiao.core.states import TRANSIENT
from jujiao.core.urls import origin_of, site_of
from jujiao.crawl.recent import Recent
from jujiao.crawl.scheduler import Site
from jujiao.crawl.scope import Scope
from jujiao.extract.kinds import may_hold_text
from jujiao.fetch.client import Client, Request
from jujiao.fetch.guard import Guard
from jujiao.fetch.replies import Reply
from jujiao.fetch.robots import Rules, ask_robots, rules_of
from jujiao.fetch.throttle import Pace

_REMEMBERED = 5000
_REFUSAL_SECONDS = 600.0
_NO_ANSWER = (Cause.DNS, Cause.CONNECTION, Cause.TIMEOUT)


@dataclass(frozen=True, slots=True)
class _Closed:
    """An origin that can't be fetched from, for a reason that won't pass in a moment."""

    error: PageError
    time: float


class Visitor:
    def __init__(self, scope: Scope) -> None:
        self._client = Client(Guard(), may_hold_text)
        self._origins: Recent[str, Rules | _Closed] = Recent(_REMEMBERED)
        self._addresses: Recent[str, str] = Recent(_REMEMBERED)
        self.follow(scope)

    def follow(self, scope: Scope) -> None:
        self.scope = scope
        self._client.guard = Guard(scope.settings.allow_private)
        for origin in [o for o, known in self._origins.items() if isinstance(known, _Closed)]:
            del self._origins[origin]

    async def close(self) -> None:
        await self._client.close()

    def pace(self, site: str) -> Pace:
        pace = Pace(self.scope.settings.delay, self.scope.settings.concurrency)
        address = self._addresses.get(site)
        is_own = self.scope.is_own(site) or (address and self._client.guard.names(address))
        return pace if is_own else pace.for_strangers()

    def clear(self, site: Site, task: Task) -> bool:
        """Whether the URL may be asked for; False if robots.txt must be read first.

        Raises PageError if it may not.
        """
        if cause := self.scope.refusal(task.url, task.depth, task.listing):
            raise PageError(cause)
        known, now = self._origins.get(origin_of(task.url)), time.time()
        if isinstance(known, _Closed) and now - known.time < _REFUSAL_SECONDS:
            raise PageError(known.error.cause, known.error.detail)
        if not (isinstance(known, Rules) and known.is_fresh(now)):
            return False
        if not known.allows(task.url):
            raise PageError(Cause.ROBOTS)
        site.throttle.crawl_delay = known.delay
        return True

    async def read_robots(self, site: Site, url: str) -> Rules:
        """Raises PageError if the site must wait."""
        origin = origin_of(url)
        try:
            reply = await ask_robots(self._client, url, self.scope.trusts(url))
            self._heed(site, reply)
            self._origins[origin] = rules = rules_of(reply)
        except PageError as error:
            # One dead side of a site, HTTP or HTTPS, must not postpone the other.
            if error.cause not in TRANSIENT or self._has_open_side(site, origin):
                self._origins[origin] = _Closed(error, time.time())
            else:
                site.throttle.unreachable(time.time(), for_now=error.cause is not Cause.TIMEOUT)
            raise
        site.throttle.crawl_delay = rules.delay
        return rules

    async def ask(self, site: Site, task: Task) -> Reply:
        conditions = {"If-None-Match": task.etag, "If-Modified-Since": task.last_modified}
        headers = tuple((name, value) for name, value in conditions.items() if value)
        try:
            reply = await self._client.get(Request(task.url, self.scope.trusts(task.url), headers))
        except PageError as error:
            # A page that has failed before says little about its site.
            if error.cause in _NO_ANSWER and not task.attempts:
                site.throttle.unanswered(time.time())
            raise
        site.throttle.failures = 0
        self._heed(site, reply)
        return reply

    def _heed(self, site: Site, reply: Reply) -> None:
        name = site.lease.name
        if reply.address and site_of(reply.capture.url) == name:
            self._addresses[name] = reply.address
            site.throttle.pace = self.pace(name)
        throttled = reply.capture.status == 429
        site.throttle.answered(time.time(), reply.latency, throttled, reply.retry_after)

    def _has_open_side(self, site: Site, closed: str) -> bool:
        name = site.lease.name
        sides = {f"http{s}://{www}{name}" for s in ("", "s") for www in ("", "www.")} - {closed}
        return any(isinstance(self._origins.get(side), Rules) for side in sides)
