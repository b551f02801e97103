"""Step two of the write path: one transaction records a batch whose bytes are already durable."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import select

from jujiao.core.causes import Cause
from jujiao.core.pages import Digest
from jujiao.core.settings import Login
from jujiao.core.states import Effect, Outcome, State, Step
from jujiao.core.urls import id_of, site_of
from jujiao.store.archive.folder import Location
from jujiao.store.db.database import KEYS, PER_TICK, Database, Transaction, rows_for
from jujiao.store.db.schema import contents, is_live, pages, sites, urls
from jujiao.store.frontier.enqueue import Candidate, enqueue
from jujiao.store.frontier.leases import check_fences
from jujiao.store.frontier.queue import touched
from jujiao.store.pages.codec import pack_anchors, pack_page, pack_targets


@dataclass(frozen=True, slots=True)
class Previous:
    """What is known of a page before it is visited or imported again."""

    searchable: bool = False
    checksum: int | None = None
    fetched_at: float = 0.0
    importance: float | None = None
    relevance: float | None = None
    history: str | None = None
    visited_at: float | None = None


@dataclass(frozen=True, slots=True)
class Version:
    """A page as it was read from one capture."""

    id: int
    digest: Digest
    location: Location
    time: float
    imported: bool = False
    relevance: float | None = None
    hidden: bool = False
    login: Login | None = None


@dataclass(frozen=True, slots=True)
class UrlUpdate:
    """What became of one URL."""

    id: int
    site: str
    outcome: Outcome
    step: Step
    time: float
    due_at: float | None
    redirect: int | None = None
    validators: tuple[str, str] | None = None
    """The ETag and Last-Modified of a good page."""
    history: str | None = None
    listing: bool = False
    witness: bool = False
    """A page that we already had is still there, so its site is well."""


_STORED = (
    select(
        pages.c.id,
        is_live,
        pages.c.withdrawn,
        pages.c.checksum,
        pages.c.fetched_at,
        pages.c.importance,
        pages.c.relevance,
        urls.c.history,
        urls.c.visited_at,
    )
    .outerjoin(urls, urls.c.id == pages.c.id)
    .where(pages.c.id.in_(KEYS))
)
_PAGES = select(pages.c.id, pages.c.imported, pages.c.withdrawn).where(pages.c.id.in_(KEYS))
_BLOCKED = select(sites.c.name).where(sites.c.name.in_(KEYS), sites.c.standing == "blocked")
_REMOVED = select(urls.c.id).where(urls.c.id.in_(KEYS), urls.c.state == State.REMOVED)
_UNQUEUED = {"queued": False, "due_at": None}
_BARRED = {"state": State.SKIPPED, "cause": Cause.REMOVED, "detail": "", **_UNQUEUED}


class PageWriter:
    def __init__(self, database: Database) -> None:
        self._database = database

    def previous(self, ids: Sequence[int]) -> dict[int, Previous]:
        with self._database.reading() as sql:
            return {
                id: Previous(bool(live), None if withdrawn else checksum, *rest)
                for id, live, withdrawn, checksum, *rest in rows_for(sql, _STORED, ids)
            }

    def removed(self, ids: Sequence[int]) -> set[int]:
        with self._database.reading() as sql:
            return {row.id for row in rows_for(sql, _REMOVED, ids)}

    def record(
        self,
        versions: Sequence[Version],
        entries: Sequence[UrlUpdate] = (),
        candidates: Sequence[Candidate] = (),
        max_depth: int | None = None,
        fences: Mapping[str, int] | None = None,
    ) -> set[str]:
        """Returns the sites whose queues changed."""
        with self._database.writing() as write:
            check_fences(write, fences or {})
            changed_sites = enqueue(write, candidates, max_depth)
            ids = list({version.id for version in versions} | {entry.id for entry in entries})
            # The operator may have removed a page or its site while it was on its way.
            removed = {row.id for row in rows_for(write.sql, _REMOVED, ids)}
            named = list({entry.site for entry in entries})
            blocked = {row.name for row in rows_for(write.sql, _BLOCKED, named)}
            barred = {entry.id for entry in entries if entry.site in blocked} - removed
            # Such a URL may have been queued since, by a redirect, and would be claimed for ever.
            write.update(urls, dict.fromkeys(barred, _BARRED) | dict.fromkeys(removed, _UNQUEUED))
            removed |= barred
            _save(write, [version for version in versions if version.id not in removed])
            _update_urls(write, [entry for entry in entries if entry.id not in removed])
            return changed_sites


def _save(write: Transaction, versions: Sequence[Version]) -> None:
    latest = {version.id: version for version in versions}
    known = {row.id: row for row in rows_for(write.sql, _PAGES, list(latest))}
    rows = {
        id: {
            "url": version.digest.page.url,
            "site": site_of(version.digest.page.url),
            "imported": version.imported or (id in known and known[id].imported),
            "logged_in": version.login is not None,
            "restricted": version.login is not None and not version.login.public,
            "file": version.location.file,
            "offset": version.location.offset,
            "length": version.location.length,
            "fetched_at": version.time,
            "withdrawn": False,
            "doubted_at": None,
            "relevance": version.relevance,
            "hidden": version.hidden and not (id in known and known[id].imported),
            **page_columns(version.digest),
            **touched(write),
        }
        for id, version in latest.items()
    }
    texts = {id: content_columns(version.digest) for id, version in latest.items()}
    new = [id for id in latest if id not in known]
    order = {id: write.tick * PER_TICK + place for place, id in enumerate(new)}
    write.insert(pages, [{"id": id, "stored": order[id], **rows.pop(id)} for id in new])
    write.insert(contents, [{"id": id, **texts.pop(id)} for id in new])
    write.update(pages, rows)
    write.update(contents, texts)


def page_columns(digest: Digest) -> dict[str, Any]:
    page = digest.page
    return {
        "checksum": digest.checksum,
        "size": len(page.text) + len(page.aside),
        "withheld": page.withheld,
        "fingerprint": digest.fingerprint,
        "canonical": id_of(page.canonical) if page.canonical else None,
        "published": page.published and page.published.isoformat(),
    }


def content_columns(digest: Digest) -> dict[str, Any]:
    return {
        "targets": pack_targets(digest.page.links),
        "anchors": pack_anchors(digest.page.links),
        "reading": digest.reading,
        "title": digest.page.title,
        "page": pack_page(digest),
    }


def _update_urls(write: Transaction, entries: Sequence[UrlUpdate]) -> None:
    write.update(urls, {entry.id: _url_columns(entry) for entry in entries})
    write.update(sites, {e.site: {"answered_at": e.time} for e in entries if e.witness})
    fates: dict[int, dict[str, Any]] = {}
    for entry in entries:
        if entry.step.effect is Effect.WITHDRAW:
            fates[entry.id] = {"withdrawn": True, "doubted_at": None, **touched(write)}
        elif entry.step.effect is Effect.DOUBT:
            fates[entry.id] = {"doubted_at": entry.time}
        elif entry.witness:
            fates[entry.id] = {"doubted_at": None}
    # What is withdrawn already must not be reported as deleted again.
    gone = {row.id for row in rows_for(write.sql, _PAGES, list(fates)) if row.withdrawn}
    write.update(pages, {id: fate for id, fate in fates.items() if id not in gone})


def _url_columns(entry: UrlUpdate) -> dict[str, Any]:
    columns = {
        "state": entry.step.state,
        "cause": entry.outcome.cause,
        "detail": entry.outcome.detail,
        "queued": False,
        "attempts": entry.step.attempts,
        "due_at": entry.due_at,
        "redirect": entry.redirect,
        "visited_at": entry.time,
        "listing": entry.listing,
    }
    if entry.validators is not None:
        columns["etag"], columns["last_modified"] = entry.validators
        columns["history"] = entry.history
    elif entry.step.effect is not Effect.KEEP:
        # A 304 must never be the answer for a page that we no longer have.
        columns["etag"] = columns["last_modified"] = ""
    return columns
