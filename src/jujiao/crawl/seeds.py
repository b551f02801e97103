"""Seeds: from a file to the settings, and from the settings to the link database."""

import json
import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator

from pydantic import ValidationError

from jujiao.core.causes import Cause
from jujiao.core.errors import InputError
from jujiao.core.reports import Problem
from jujiao.core.settings import Seed, Settings
from jujiao.core.states import State
from jujiao.core.urls import id_of, is_web, parse_typed, site_of
from jujiao.crawl.scope import Scope
from jujiao.store.decisions import SITE_JUDGED
from jujiao.store.offers import Offer
from jujiao.store.store import Store

_SCOPE = "scope"
_DECIDING = {"include", "exclude", "max_depth", "min_score", "allow_private"}
_FOUND = 0.95
_HOST = re.compile(r"\w\.\w|:|^localhost$")
_COMMENT = re.compile(r"(?:^|\s)[#＃].*")
# After a comma only a quoted URL or one that ends in a slash can have a weight, since a comma and
# a number may well end a URL.
_WEIGHTED = re.compile(
    r"(?P<url>.+?)(?:(?:\s|(?<=[/\"])[,;，；])[\s,;，；]*(?P<weight>[-\d.．]+))?"
)


def parse_seed(line: str) -> Seed:
    """A URL, and perhaps after a space its weight."""
    found = _WEIGHTED.fullmatch(" ".join(line.split()))
    if found is None:
        raise InputError("the URL is empty")
    url = parse_typed(found["url"].strip("\"'“”<>,;，； "))
    # A word that slipped out of its quotes, or a path, would otherwise pass for a host.
    if "//" not in unicodedata.normalize("NFKC", line) and not _HOST.search(site_of(url)):
        raise InputError(f"{line.strip()!r} is not a URL; if it is a host, write http:// before it")
    return Seed(url=url) if found["weight"] is None else weighted(url, found["weight"])


def weighted(url: str, weight: str) -> Seed:
    try:
        return Seed(url=url, weight=float(unicodedata.normalize("NFKC", weight)))
    except (ValueError, ValidationError):
        raise InputError(f"the weight {weight} is not above 0 and up to 1000") from None


def parse_seeds(given: Iterable[str | Seed], report: Callable[[Problem], None]) -> Iterator[Seed]:
    for seed in given:
        if not isinstance(seed, str | Seed):
            raise InputError(f"each seed is an argument of its own, not {seed!r:.60}")
        try:
            yield seed if isinstance(seed, Seed) else parse_seed(seed)
        except InputError as error:
            report(Problem("a seed is left out", str(error)))


def read_seeds(text: str, name: str, report: Callable[[Problem], None]) -> Iterator[Seed]:
    for number, line in enumerate(text.splitlines(), 1):
        line = _COMMENT.sub("", line).replace("\ufeff", "").replace("\u200b", "")
        if line.strip().strip(',;" \t'):
            try:
                yield parse_seed(line)
            except InputError as error:
                report(Problem(f"{name}, line {number}", str(error)))


def merge(old: Iterable[Seed], new: Iterable[Seed]) -> list[Seed]:
    """A seed that comes again is updated, but keeps its weight unless it brings one."""
    seeds = {id_of(seed.url): seed for seed in old}
    for seed in new:
        id = id_of(seed.url)
        if id not in seeds or "weight" in seed.model_fields_set:
            seeds[id] = seed
    return list(seeds.values())


def scope_of(store: Store, settings: Settings) -> Scope:
    return Scope(settings, store.decisions.aliases(), store.decisions.standings())


def plant(store: Store, scope: Scope) -> None:
    """Put the examples and the seeds in the link database, in that order."""
    urls = [*scope.examples.values(), *(seed.url for seed in scope.settings.starts)]
    offers = [
        # Only as a sitemap is a gzip file worth its download.
        Offer(id_of(url), 1.0, url, cause=scope.refusal(url, 0), listing=url.endswith(".gz"))
        for url in urls
    ]
    store.frontier.offer(offers, scope.settings.max_depth)
    store.decisions.weigh_sites(scope.settings.site_weights())


def rescope(store: Store, scope: Scope) -> None:
    """If the scope has changed, take up the links that were left and are now within it."""
    settings = scope.settings
    leaves_links = settings.hard_focus or settings.chosen_strategy == "fish"

    def judge(url: str, depth: int, priority: float) -> Cause | None:
        low = priority < settings.min_score or (leaves_links and priority <= 0)
        return scope.refusal(url, depth) or (Cause.UNPROMISING if low else None)

    deciding = settings.model_dump(mode="json", include=_DECIDING)
    sites = sorted(scope.weights), scope.standings, store.database.counter(SITE_JUDGED)
    signature = json.dumps([deciding, settings.stays, leaves_links, sites], sort_keys=True).encode()
    if store.database.blob(_SCOPE) != signature:
        store.frontier.rescope(judge)
        store.database.set_blob(_SCOPE, signature)


def plant_found(store: Store, settings: Settings, urls: Iterable[str]) -> None:
    """Pages that other search engines name. Their sites are not the operator's own."""
    scope = scope_of(store, settings)
    offers = [Offer(id_of(u), _FOUND, u, 1, cause=scope.refusal(u, 1)) for u in urls if is_web(u)]
    store.frontier.offer(offers, settings.max_depth)


def failures(store: Store, urls: Collection[str]) -> Iterator[Problem | None]:
    """Why each URL that has been tried gave nothing, or None for one that was fetched."""
    fetched = store.frontier.fetched(list(map(id_of, urls)))
    for url in urls:
        if id_of(url) in fetched:  # Most are, and there may be thousands.
            yield None
            continue
        id = store.reports.destination(url)
        why = store.reports.why(url, id)
        # A frameset or a script that only forwards has no text, and has done its job.
        is_blank = why.cause in (Cause.NO_TEXT, Cause.NEEDS_BROWSER)
        only_links = is_blank and store.reports.leads_on(id)
        if why.state == State.FETCHED or why.searchable or why.hidden or only_links:
            yield None
        elif why.reason or why.state == State.REDIRECTED:
            moved = f"it redirects to {why.url}, and " if id != id_of(url) else ""
            yield Problem(url, moved + (why.reason or "its redirects go round"))
