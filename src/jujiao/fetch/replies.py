"""What a server's reply means."""

from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from urllib.parse import quote

from jujiao.core.causes import Cause
from jujiao.core.pages import Capture
from jujiao.core.states import Answer, Outcome
from jujiao.core.urls import resolve

_PERMANENT = (301, 308)
_REDIRECTS = (*_PERMANENT, 302, 303, 307)
_LONGEST_RETRY_AFTER = 7 * 24 * 3600.0
_ASCII = "".join(map(chr, range(128)))


@dataclass(frozen=True, slots=True)
class Reply:
    """A server's response, with what was learned of the server in getting it."""

    capture: Capture
    """Its headers are decoded as Latin-1, which keeps every byte."""
    latency: float = 0.0
    """Seconds until the headers came."""
    address: str | None = None
    """The server's IP address; None if a proxy made the connection."""
    sets_cookie: bool = False
    may_be_cut: bool = False
    """The body ended irregularly, so it must not replace one that is known to be whole."""

    @property
    def location(self) -> str | None:
        """The URL that a redirect leads to, with any raw bytes percent-encoded, or else None."""
        header = self.capture.header("location")
        if self.capture.status not in _REDIRECTS or header is None:
            return None
        return resolve(quote(header, _ASCII, "latin-1"), self.capture.url)

    @property
    def retry_after(self) -> float:
        """Seconds for which the server asks to be left alone."""
        header = (self.capture.header("retry-after") or "").strip()
        if not header or self.capture.status < 400:
            return 0.0
        try:
            when = parsedate_tz(header)
            seconds = mktime_tz(when) - self.capture.time if when else int(header)
        except (ValueError, OverflowError):
            return 0.0
        return max(0.0, min(seconds, _LONGEST_RETRY_AFTER))

    @property
    def outcome(self) -> Outcome:
        """What the status means for the URL that was requested."""
        status = self.capture.status
        if 200 <= status < 300:
            return Outcome(Answer.BODY)
        if status == 304:
            return Outcome(Answer.UNCHANGED)
        if self.location:
            return Outcome(Answer.MOVED if status in _PERMANENT else Answer.DETOUR)
        return Outcome(Answer.NOTHING, _cause(status), f"HTTP {status}")


def _cause(status: int) -> Cause:
    match status:
        case 404 | 410:
            return Cause.NOT_FOUND
        case 429:
            return Cause.THROTTLED
        case 408:
            return Cause.SERVER_ERROR
    if status >= 500:
        return Cause.SERVER_ERROR
    return Cause.REFUSED if status >= 400 else Cause.BAD_REDIRECT
