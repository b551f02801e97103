"""Reads a response's body within the limits, and tells whether all of it came."""

import re
import time
from typing import NamedTuple

from jujiao.core import limits
from jujiao.core.causes import Cause
from jujiao.core.compression import Decompressor
from jujiao.core.errors import PageError
from jujiao.fetch.connector import Response

_RANGE_FROM_START = re.compile(r"bytes[ =]0-(\d{1,18})/(\d{1,18})", re.IGNORECASE)
_DOCUMENT_END = re.compile(rb"</(?:html|rss|feed|urlset|sitemapindex)>\s*\Z", re.IGNORECASE)
_END_BYTES = 256


class Body(NamedTuple):
    data: bytes = b""
    may_be_cut: bool = False
    """Its end was irregular, and nothing shows whether part of it is missing."""


async def read_body(response: Response, cut_at: int | None) -> Body:
    """Return the decompressed body. Raises PageError if it is too long, slow or surely cut off.

    With `cut_at`, a longer body is cut there and not refused.
    """
    if response.status == 206 and not _is_whole_range(response.headers.get("content-range", "")):
        raise PageError(Cause.BAD_RESPONSE, "only part of the page was sent, with HTTP 206")
    too_large = PageError(Cause.TOO_LARGE, f"over {limits.BODY_BYTES // 2**20} MiB")
    if cut_at is None and (response.content_length or 0) > limits.BODY_BYTES:
        raise too_large
    codings = ",".join(response.headers.getall("content-encoding", ()))
    decompressor = Decompressor(codings, cut_at or limits.BODY_BYTES)
    started = time.monotonic()
    async for chunk in response.content.iter_any():
        decompressor.feed(chunk)
        if decompressor.is_over_limit:
            break
        allowed = limits.TRICKLE_SECONDS + len(decompressor.body) / limits.TRICKLE_BYTES_A_SECOND
        if time.monotonic() - started > allowed:
            raise PageError(Cause.TIMEOUT, "the body only trickles in")
    # The Content-Length was too short, unless the document ends where it said.
    overran = bool(response.framing.excess.strip()) and not _has_end(decompressor)
    if overran:
        decompressor.feed(response.framing.excess)
    if not decompressor.is_over_limit:
        return Body(bytes(decompressor.body), _may_be_cut(response, decompressor, overran))
    if cut_at is None or len(decompressor.body) < cut_at:
        raise too_large
    return Body(bytes(decompressor.body[:cut_at]))


def _is_whole_range(content_range: str) -> bool:
    found = _RANGE_FROM_START.match(content_range)
    return found is not None and int(found[1]) + 1 == int(found[2])


def _has_end(decompressor: Decompressor) -> bool:
    """Return whether the body itself shows that it is whole."""
    return bool(decompressor.is_finished or _DOCUMENT_END.search(decompressor.body[-_END_BYTES:]))


def _may_be_cut(response: Response, decompressor: Decompressor, overran: bool) -> bool:
    framing = response.framing
    is_irregular = overran or framing.ended_early or decompressor.is_finished is False
    if not is_irregular or _has_end(decompressor):
        return False
    is_chunked = "transfer-encoding" in response.headers
    is_short = framing.inside_chunk if is_chunked else response.content_length is not None
    if framing.ended_early and (is_short or not decompressor.body):
        raise PageError(Cause.BAD_RESPONSE, "the body was cut off")
    return True
