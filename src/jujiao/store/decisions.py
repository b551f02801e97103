"""What the operator decided. No rebuilding touches any of it."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from sqlalchemy import select

from jujiao.core.causes import Cause
from jujiao.core.names import SiteStanding
from jujiao.core.pages import Digest, Page
from jujiao.core.states import State
from jujiao.core.urls import id_of, is_web, site_of
from jujiao.store.db.database import KEYS, Database, Transaction, rows_for
from jujiao.store.db.schema import contents, counters, is_live, pages, sites, urls
from jujiao.store.frontier.enqueue import raise_best
from jujiao.store.frontier.queue import touched
from jujiao.store.pages.writer import content_columns

DECISIONS = "decisions"
"""The counter that tells a running crawl to look at them again."""
SITE_JUDGED = "site judged"
"""The counter that tells of a block even after it has been lifted."""

_ERASED = content_columns(Digest(Page("")))
_UNQUEUED = {"queued": False, "due_at": None, "etag": "", "last_modified": "", "detail": ""}


class Decisions:
    def __init__(self, database: Database) -> None:
        self._database = database

    def mark(self, id: int, on_topic: bool | None) -> None:
        self._decide(id, {"mark": on_topic})

    def marks(self) -> dict[int, bool]:
        query = select(pages.c.id, pages.c.mark).where(pages.c.mark.is_not(None))
        with self._database.reading() as sql:
            return dict(sql.execute(query).all())

    def file(self, id: int, categories: Sequence[str] | None) -> None:
        """Put a page in these categories for good, or with None leave that to the model."""
        self._decide(id, {"filed": None if categories is None else "\n".join(categories)})

    def filings(self) -> dict[int, list[str]]:
        query = select(pages.c.id, pages.c.filed).where(pages.c.filed.is_not(None))
        with self._database.reading() as sql:
            return {id: filed.splitlines() for id, filed in sql.execute(query)}

    def _decide(self, id: int, values: Mapping[str, Any]) -> None:
        with self._database.writing() as write:
            page = pages.update().where(pages.c.id == id, is_live)
            write.put(counters, DECISIONS, write.tick)
            write.sql.execute(page.values(**values, **touched(write)))

    def weigh_sites(self, weights: Mapping[str, float]) -> None:
        """Give the seeds' sites their weights, and every other site 1."""
        with self._database.writing() as write:
            query = select(sites.c.name, sites.c.weight, sites.c.alias)
            rows = write.sql.execute(
                query.where((sites.c.weight != 1) | sites.c.alias.is_not(None))
            )
            old = {row.name: row for row in rows}
            new = {name: weights.get(row.alias or name, 1.0) for name, row in old.items()}
            for name, weight in (new | dict(weights)).items():
                if weight != (old[name].weight if name in old else 1.0):
                    _set_site(write, name, {"weight": weight})
                    ranked = pages.update().where(pages.c.site == name)
                    write.sql.execute(ranked.values(version=write.tick))

    def publish_only(self, public_sites: Collection[str]) -> bool:
        """Of the pages fetched with a login, let visitors see these sites'. True on a change."""
        restricted = pages.c.site.not_in(public_sites)
        wrong = pages.update().where(pages.c.logged_in, pages.c.restricted != restricted)
        with self._database.writing() as write:
            changed = write.sql.execute(wrong.values(restricted=restricted, **touched(write)))
            return changed.rowcount > 0

    def alias(self, site: str, seed_site: str, weight: float) -> None:
        with self._database.writing() as write:
            _set_site(write, site, {"alias": seed_site, "weight": weight})

    def aliases(self) -> dict[str, str]:
        query = select(sites.c.name, sites.c.alias).where(sites.c.alias.is_not(None))
        with self._database.reading() as sql:
            return dict(sql.execute(query).all())

    def standings(self) -> dict[str, SiteStanding]:
        query = select(sites.c.name, sites.c.standing).where(sites.c.standing.is_not(None))
        with self._database.reading() as sql:
            return dict(sql.execute(query).all())

    def judge_site(self, site: str, standing: SiteStanding | None) -> int:
        """Accept or block a site, or with None forget either. Returns the pages removed."""
        with self._database.writing() as write:
            _set_site(write, site, {"standing": standing})
            write.put(counters, DECISIONS, write.tick)
            write.put(counters, SITE_JUDGED, write.tick)
            if standing != "blocked":
                return 0
            # Skipped and not removed, so that they come back if the site does.
            skipped = {"state": State.SKIPPED, "cause": Cause.REMOVED, **_UNQUEUED}
            others = urls.update().where(urls.c.site == site, urls.c.state != State.REMOVED)
            write.sql.execute(others.values(skipped))
            ids = write.sql.scalars(select(pages.c.id).where(pages.c.site == site)).all()
            return _erase(write, ids)

    def remove(self, url: str) -> int:
        """Take a page out for good, even one that has not been found yet."""
        id = id_of(url)
        removed = {"state": State.REMOVED, "cause": Cause.REMOVED, **_UNQUEUED}
        with self._database.writing() as write:
            if not write.sql.execute(urls.update().where(urls.c.id == id).values(removed)).rowcount:
                write.insert(urls, [{"id": id, "url": url, "site": site_of(url), **removed}])
            if erased := _erase(write, [id]):
                # The URL named this page, and must not come to name where it lately redirected.
                write.update(urls, {id: {"redirect": None}})
            return erased

    def restore(self, url: str) -> None:
        """Let a removed page be fetched or imported again."""
        removed = urls.update().where(urls.c.id == id_of(url), urls.c.state == State.REMOVED)
        with self._database.writing() as write:
            again = removed.values(state=State.NEW, cause=None, queued=is_web(url), priority=1.0)
            if write.sql.execute(again).rowcount and is_web(url):
                raise_best(write, [(site_of(url), 1.0)])


def _erase(write: Transaction, ids: Sequence[int]) -> int:
    """Withdraw pages and let go of their text, so that reclaiming space takes their bytes."""
    live = rows_for(write.sql, select(pages.c.id).where(pages.c.id.in_(KEYS), is_live), ids)
    gone = {"withdrawn": True, "file": None, "fingerprint": None, "doubted_at": None}
    write.update(pages, {id: gone | touched(write) for id in ids})
    write.update(contents, dict.fromkeys(ids, _ERASED))
    return len(live)


def _set_site(write: Transaction, name: str, values: Mapping[str, Any]) -> None:
    if not write.sql.execute(sites.update().where(sites.c.name == name).values(values)).rowcount:
        write.insert(sites, [{"name": name, **values}])
