"""What waits to be fetched: seeding, claiming, and putting URLs back when they fall due."""

from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import zip_longest
from typing import Any

from sqlalchemy import ColumnElement, bindparam, func, select

from jujiao.core.causes import Cause
from jujiao.core.pages import Task
from jujiao.core.states import OUT_OF_SCOPE, TRANSIENT, State
from jujiao.store.db.database import KEYS, Database, Transaction, rows_for
from jujiao.store.db.schema import is_live, is_queued, pages, urls
from jujiao.store.frontier.enqueue import REVISIT, Candidate, enqueue, raise_best, within_band

_AT_ONCE = 2000

_NEXT = (
    select(
        urls.c.id,
        urls.c.url,
        urls.c.depth,
        urls.c.priority,
        urls.c.heritage,
        urls.c.attempts,
        urls.c.listing,
        urls.c.etag,
        urls.c.last_modified,
    )
    .where(is_queued, urls.c.site == bindparam("site"), urls.c.priority > bindparam("floor"))
    .where(urls.c.priority <= bindparam("top"))
    .order_by(urls.c.priority.desc(), urls.c.found)
    .limit(bindparam("limit"))
)


class Frontier:
    def __init__(self, database: Database, only_revisits: bool = False) -> None:
        """With `only_revisits`, first visits stay queued, and retries go among the revisits."""
        self._database = database
        self._only_revisits = only_revisits
        self.floor = REVISIT if only_revisits else -1.0
        """Only URLs of a higher priority are claimed."""

    def add(self, candidates: Sequence[Candidate], max_depth: int | None = None) -> None:
        with self._database.writing() as write:
            enqueue(write, candidates, max_depth)

    def unknown(self, ids: Sequence[int]) -> set[int]:
        with self._database.reading() as sql:
            rows = rows_for(sql, select(urls.c.id).where(urls.c.id.in_(KEYS)), ids)
            return set(ids) - {row.id for row in rows}

    def fetched(self, ids: Sequence[int]) -> set[int]:
        query = select(urls.c.id).where(urls.c.id.in_(KEYS), urls.c.state == State.FETCHED)
        with self._database.reading() as sql:
            return {row.id for row in rows_for(sql, query, ids)}

    def any_queued(self, ids: Sequence[int]) -> bool:
        with self._database.reading() as sql:
            return bool(rows_for(sql, select(urls.c.id).where(urls.c.id.in_(KEYS), is_queued), ids))

    def claim(
        self, wants: Mapping[str, int], busy: Mapping[str, Collection[int]]
    ) -> dict[str, list[Task]]:
        """The best URLs of leased sites, other than the busy ones.

        Nothing is written: the site's lease keeps others off them, and after a crash they are
        simply still queued.
        """

        def best(site: str, floor: float, ceiling: float) -> list[Task]:
            limit = wants[site] + len(busy[site])
            rows = sql.execute(
                _NEXT, {"site": site, "floor": floor, "top": ceiling, "limit": limit}
            )
            return [Task(*row) for row in rows if row[0] not in busy[site]]

        claimed = {}
        with self._database.reading() as sql:
            for site, count in wants.items():
                tasks = best(site, self.floor, 3 * REVISIT)
                if tasks and tasks[0].priority > REVISIT > self.floor:
                    # Revisits and first visits take turns, so that neither starves the other.
                    revisits = [task for task in tasks if task.priority > REVISIT]
                    turns = zip_longest(revisits, best(site, self.floor, REVISIT))
                    tasks = [task for turn in turns for task in turn if task]
                claimed[site] = tasks[:count]
        return claimed

    def is_settled(self, id: int) -> bool:
        """Whether a redirect to this URL need not be followed, since it has had its turn.

        One that only redirected is asked again, as it may be there to set a cookie.
        """
        asked = urls.c.visited_at.is_not(None) & ~urls.c.queued & (urls.c.state != State.REDIRECTED)
        settled = select(urls.c.id).where(urls.c.id == id, asked | (urls.c.state == State.REMOVED))
        with self._database.reading() as sql:
            return sql.scalar(settled) is not None

    def requeue_due(self, now: float, revisits: bool) -> int:
        """Queue some of the failures, and perhaps of the revisits, whose time has come."""
        states = list(State) if revisits else [State.FAILED]
        return self._requeue(urls.c.state.in_(states) & (urls.c.due_at <= now), _AT_ONCE)

    def requeue_all(self) -> None:
        self._requeue_each(urls.c.state.in_(list(State)) & urls.c.due_at.is_not(None))

    def requeue_failures(self, seeds: Collection[int]) -> None:
        """For a new run: what an outage kept back, and seeds that have given nothing yet."""
        waiting = urls.c.due_at.is_not(None)
        mendable = [*TRANSIENT, Cause.CERTIFICATE]
        self._requeue_each(urls.c.cause.in_(mendable) & waiting)
        ids = list(seeds)
        for first in range(0, len(ids), _AT_ONCE):
            chosen = urls.c.id.in_(ids[first : first + _AT_ONCE])
            self._requeue(chosen & waiting & urls.c.cause.is_not(None) & _has_no_page())

    def next_retry(self) -> float | None:
        failed = (urls.c.state == State.FAILED) & urls.c.due_at.is_not(None)
        with self._database.reading() as sql:
            due: float | None = sql.scalar(select(func.min(urls.c.due_at)).where(failed))
            return due

    def rescope(self, judge: Callable[[str, int, float], Cause | None]) -> None:
        """Queue the skipped URLs that a new scope admits. Those it bars are left in their turn."""
        skipped = select(urls.c.id, urls.c.url, urls.c.depth, urls.c.priority, urls.c.site).where(
            urls.c.cause.in_(OUT_OF_SCOPE - {Cause.TRAP}), urls.c.state == State.SKIPPED
        )
        with self._database.reading() as sql:
            rows = sql.execute(skipped)
            admitted = [row for row in rows if judge(row.url, row.depth, row.priority) is None]
        reopened = {"state": State.NEW, "cause": None, "detail": "", "queued": True, "due_at": None}
        with self._database.writing() as write:
            write.update(urls, {row.id: reopened for row in admitted})
            raise_best(write, [(row.site, row.priority) for row in admitted])

    def _requeue_each(self, which: ColumnElement[bool]) -> None:
        while self._requeue(which, _AT_ONCE):
            pass

    def _requeue(self, which: ColumnElement[bool], limit: int | None = None) -> int:
        query = requeueable().where(which).limit(limit)
        with self._database.reading() as sql:
            if sql.execute(query).first() is None:
                return 0
        with self._database.writing() as write:
            return requeue(write, write.sql.execute(query).all(), self._only_revisits)


def shown(write: Transaction) -> dict[str, Any]:
    """The columns that send a page's change to the index and to exports."""
    return {"version": write.tick, "changed": write.tick}


def touched(write: Transaction) -> dict[str, Any]:
    """The columns that send a page's change to the index, to exports and to its copies."""
    return shown(write) | {"grouped": False}


def _has_no_page() -> ColumnElement[bool]:
    return pages.c.id.is_(None) | ~is_live


def requeueable() -> Any:
    columns = urls.c.id, urls.c.site, urls.c.state, urls.c.priority, urls.c.attempts
    return select(*columns, pages.c.importance).outerjoin_from(urls, pages, urls.c.id == pages.c.id)


def requeue(write: Transaction, rows: Sequence[Any], lift: bool = True) -> int:
    def priority(row: Any) -> float:
        if row.state != State.FAILED:
            return REVISIT + 0.5 + (row.importance or 0.0) / 2
        # A page that failed goes behind its peers, so that it cannot hold them up.
        band = REVISIT * (lift or row.priority > REVISIT)
        return float(band + max(within_band(row.priority) / 2, 1e-6))

    queued = {row.id: {"queued": True, "due_at": None, "priority": priority(row)} for row in rows}
    write.update(urls, queued)
    raise_best(write, [(row.site, priority(row)) for row in rows])
    return len(rows)
