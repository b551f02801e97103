"""Asking other search engines at once, and fusing their rankings with our own."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import islice

from jujiao.core import limits
from jujiao.core.causes import Cause
from jujiao.core.errors import PageError
from jujiao.core.pages import Capture
from jujiao.core.reports import Problem
from jujiao.core.results import Hit, Results
from jujiao.core.settings import Source
from jujiao.core.urls import is_upgrade, key_of, resolve, site_of
from jujiao.fetch.client import Client, Request
from jujiao.fetch.guard import Guard
from jujiao.search import metasearch_protocol as protocol
from jujiao.search.metasearch_protocol import SourceError

OWN = "local"
"""What the collection itself is called among a hit's sources."""
DEPTH = 50
"""Hits asked of each source. It is the same for every page of results, so that they agree."""
# The constant of reciprocal rank fusion: the larger, the more agreement counts against rank.
_DAMPING = 60

_Answer = list[Hit] | Problem


def metasearch(
    sources: Sequence[Source],
    query: str,
    own: Callable[[], Results] = Results,
    seconds: float = limits.SOURCE_SECONDS,
) -> Results:
    """Return the fused hits of `own` and of the sources that answer in time.

    Jujiao's own feed never asks its sources, so two collections may list each other.
    """
    with ThreadPoolExecutor(1, "jujiao-metasearch") as thread:
        asking = thread.submit(_ask_all, sources if query.strip() else (), query, seconds)
        results = own()
        answers = asking.result()
    rankings = [(name, answer) for name, answer in answers if not isinstance(answer, Problem)]
    hits = fuse([(OWN, results.hits), *rankings])
    dead = tuple(answer for _, answer in answers if isinstance(answer, Problem))
    return replace(results, total=len(hits), hits=hits, dead_sources=dead)


def fuse(rankings: Sequence[tuple[str, Sequence[Hit]]]) -> tuple[Hit, ...]:
    """Merge named rankings by reciprocal rank. A page is shown as the first ranking has it."""
    pages: dict[str, int] = {}
    shown: list[Hit] = []
    ranks: defaultdict[int, dict[str, int]] = defaultdict(dict)
    for name, hits in rankings:
        for rank, hit in enumerate(hits, 1):
            keys = [_page_key(url) for url in (hit.url, *hit.copies)]
            page = next((pages[key] for key in keys if key in pages), len(shown))
            if page == len(shown):
                shown.append(hit)
            pages.update(dict.fromkeys(keys, page))
            ranks[page].setdefault(name, rank)
    fused = [_scored(hit, ranks[page]) for page, hit in enumerate(shown)]
    return tuple(sorted(fused, key=lambda hit: -hit.score))


def _scored(hit: Hit, ranks: Mapping[str, int]) -> Hit:
    score = sum(1 / (_DAMPING + rank) for rank in ranks.values())
    return replace(hit, score=score, source=", ".join(ranks))


def _page_key(url: str) -> str:
    """Return the URL without its scheme and `www.`, in which engines differ."""
    return key_of(url).removeprefix("https://").removeprefix("http://").removeprefix("www.")


def _ask_all(sources: Sequence[Source], query: str, seconds: float) -> list[tuple[str, _Answer]]:
    async def ask_all() -> list[_Answer]:
        client = Client(Guard(), lambda _: True)
        try:
            return await asyncio.gather(*(_answer(client, s, query, seconds) for s in sources))
        finally:
            await client.close()

    # Not `asyncio.run`, which would wait past the deadline for a stuck DNS look-up.
    loop = asyncio.new_event_loop()
    try:
        answers = loop.run_until_complete(ask_all())
    finally:
        loop.close()
    return [(source.name, answer) for source, answer in zip(sources, answers, strict=True)]


async def _answer(client: Client, source: Source, query: str, seconds: float) -> _Answer:
    try:
        async with asyncio.timeout(seconds):
            template, base = source.url, source.url
            if not protocol.is_template(template):
                description = await _get(client, source, source.url, base)
                template, base = protocol.template_in(description), description.url
            feed = await _get(client, source, protocol.filled(template, query, DEPTH), base)
        return list(islice(protocol.hits_in(feed), DEPTH))
    except TimeoutError:
        return Problem(source.name, Cause.TIMEOUT.describe())
    except PageError as error:
        # Without the detail, which may name an address that visitors should not learn.
        return Problem(source.name, error.cause.describe())
    except SourceError as error:
        return Problem(source.name, str(error))


async def _get(client: Client, source: Source, href: str, base: str) -> Capture:
    """Fetch a URL, following redirects. Only the source's own site may have a private address."""
    named = resolve(source.url, source.url) or ""
    url = resolve(href, base)
    if url is None:
        raise SourceError("its URL is malformed, or too long with this query")
    for _ in range(limits.REDIRECTS + 1):
        trusted = site_of(url) == site_of(named) or is_upgrade(named, url)
        reply = await client.get(Request(url, trusted, cut_at=limits.SOURCE_BYTES))
        if reply.location is None:
            if cause := reply.outcome.cause:
                raise PageError(cause)
            if len(reply.capture.body) >= limits.SOURCE_BYTES:
                raise PageError(Cause.TOO_LARGE)
            return reply.capture
        url = reply.location
    raise PageError(Cause.BAD_REDIRECT)
