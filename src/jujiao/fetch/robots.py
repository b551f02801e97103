"""robots.txt, by RFC 9309."""

import math
import re
from dataclasses import dataclass
from urllib.parse import quote

from protego import Protego

from jujiao.core import limits
from jujiao.core.causes import Cause
from jujiao.core.errors import PageError
from jujiao.core.settings import Login
from jujiao.core.urls import is_upgrade, origin_of, site_of
from jujiao.fetch.client import AGENT, Client, Request
from jujiao.fetch.replies import Reply

_UTF8_MARK = re.compile(rb"\A\xef?\xbb?\xbf?")
_UTF16_MARKS = (b"\xff\xfe", b"\xfe\xff")
_LINE_END = re.compile(r"[\r\n]")
_AGENT_LINE = re.compile(r"user[- ]?agent[\s:]+(?:\*?([a-z_-]+)|(\*))?", re.IGNORECASE | re.ASCII)
_SITEMAP_LINE = re.compile(r"site-?map", re.IGNORECASE)
_NON_ASCII = re.compile(r"[^\x00-\x7f]+")
_HIGH_OCTET = re.compile(r"%([89a-f][0-9a-f])", re.IGNORECASE)


@dataclass(frozen=True)
class Rules:
    """What one robots.txt asks of one user agent."""

    parsed: Protego
    time: float
    """When it was fetched."""
    agent: str = AGENT

    @classmethod
    def parse(cls, body: bytes, time: float, agent: str = AGENT) -> "Rules":
        if body.startswith(_UTF16_MARKS):
            body = body.decode("utf-16", "replace").encode()
        text = _UTF8_MARK.sub(b"", body).decode(errors="surrogateescape")
        lines = (_for_protego(line, agent) for line in _LINE_END.split(text))
        return cls(Protego.parse("\n".join(lines)), time, agent)

    def allows(self, url: str) -> bool:
        return self.parsed.can_fetch(_as_octets(url), self.agent)

    def is_fresh(self, now: float) -> bool:
        return now - self.time < limits.ROBOTS_SECONDS

    @property
    def delay(self) -> float:
        delay = self.parsed.crawl_delay(self.agent) or 0.0
        return delay if math.isfinite(delay) else 0.0

    @property
    def sitemaps(self) -> list[str]:
        return list(self.parsed.sitemaps)


def _for_protego(line: str, agent: str) -> str:
    """Restate a line so that Protego reads it as the standard does.

    Protego takes `Ju` for our name and `Jujiao/0.1` for another's, and compares paths as UTF-8.
    """
    line = ":".join(part.strip() for part in line.partition("#")[0].split(":", 1))
    if named := _AGENT_LINE.match(line):
        token = (named[1] or named[2] or "").lower()
        return f"user-agent: {token if token in ('*', agent.lower()) else '(another)'}"
    line = _NON_ASCII.sub(lambda run: quote(run[0], errors="surrogateescape"), line)
    return line if _SITEMAP_LINE.match(line) else _as_octets(line)


def _as_octets(path: str) -> str:
    """Give each escaped byte beyond ASCII a character of its own, so that none is invalid UTF-8."""
    return _HIGH_OCTET.sub(lambda escape: quote(chr(int(escape[1], 16))), path)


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
