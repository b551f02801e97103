"""robots.txt, by RFC 9309."""

import math
from dataclasses import dataclass

from protego import Protego

from jujiao.core import limits
from jujiao.core.causes import Cause
from jujiao.core.errors import PageError
from jujiao.core.settings import Login
from jujiao.core.urls import is_upgrade, origin_of, site_of
from jujiao.fetch.client import AGENT, Client, Request
from jujiao.fetch.replies import Reply


@dataclass(frozen=True)
class Rules:
    """What one robots.txt asks of one user agent."""

    parsed: Protego
    time: float
    """When it was fetched."""
    agent: str = AGENT

    @classmethod
    def parse(cls, body: bytes, time: float, agent: str = AGENT) -> "Rules":
        return cls(Protego.parse(body.decode("utf-8-sig", "ignore")), time, agent)

    def allows(self, url: str) -> bool:
        return self.parsed.can_fetch(url, self.agent)

    def is_fresh(self, now: float) -> bool:
        return now - self.time < limits.ROBOTS_SECONDS

    @property
    def delay(self) -> float:
        delay = self.parsed.crawl_delay(self.agent) or 0.0
        return delay if math.isfinite(delay) else 0.0

    @property
    def sitemaps(self) -> list[str]:
        return list(self.parsed.sitemaps)


async def ask_robots(client: Client, url: str, trusted: bool, login: Login | None) -> Reply:
    """Fetch the robots.txt that governs `url`, following redirects, and return the last reply."""
    target = origin_of(url) + "/robots.txt"
    for _ in range(limits.ROBOTS_REDIRECTS + 1):
        own = trusted and site_of(target) == site_of(url)
        covered = login if login and login.covers(target) else None
        reply = await client.get(Request(target, own, (), covered, limits.ROBOTS_BYTES))
        if reply.location is None:
            break
        # A site that moves its robots.txt to HTTPS is still the same site.
        if own and is_upgrade(target, reply.location):
            url = reply.location
        target = reply.location
    return reply


def rules_of(reply: Reply) -> Rules:
    """Return the rules in a reply for robots.txt. Raises PageError if the site must wait."""
    capture = reply.capture
    if capture.status == 429 or capture.status >= 500:
        raise PageError(Cause.ROBOTS_UNAVAILABLE, f"HTTP {capture.status}")
    body = capture.body if capture.status < 300 else b""
    if len(body) >= limits.ROBOTS_BYTES:
        # It was cut, perhaps in a line, and half of `Allow: /public` allows everything.
        body = body[: max(map(body.rfind, b"\r\n")) + 1]
    return Rules.parse(body, capture.time)
