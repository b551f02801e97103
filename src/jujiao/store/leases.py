"""Workers lease sites, not URLs: one mechanism gives politeness, partitioning and recovery."""

import secrets
import time
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import ColumnElement, func, select

from jujiao.store.database import Database, Transaction
from jujiao.store.schema import is_queued, sites, urls

_SECONDS = 30.0


@dataclass(frozen=True, slots=True)
class Lease:
    """A site's standing as it passes between the store and the worker that holds it."""

    name: str
    weight: float = 1.0
    ready_at: float = 0.0
    postponed: bool = False
    failures: int = 0
    asked: int = 0
    fence: int = 0


_LEASE = select(
    sites.c.name, sites.c.weight, sites.c.ready_at, sites.c.failures, sites.c.asked, sites.c.best
)


class Leases:
    """One worker's leases."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._owner = secrets.token_hex(8)

    def start_alone(self) -> None:
        """The only crawler takes back its leases at once, and gives failed sites a new chance."""
        with self._database.writing() as write:
            write.sql.execute(sites.update().where(sites.c.owner.is_not(None)).values(owner=None))
            failed = sites.update().where(sites.c.failures > 0)
            write.sql.execute(failed.values(failures=0, postponed=False, ready_at=0))

    def exchange(self, returned: Sequence[Lease], count: int, floor: float) -> list[Lease]:
        """Give some sites back, keep the others, and take up to `count` of the best free ones."""
        with self._database.writing() as write:
            for lease in returned:
                self._give_back(write, lease)
            mine = sites.update().where(sites.c.owner == self._owner)
            write.sql.execute(mine.values(leased_until=time.time() + _SECONDS))
            has_work = (sites.c.best > floor) & _is_awake()
            return self._take(write, has_work, count)

    def take(self, name: str) -> Lease | None:
        """The lease of one site, whether or not it has work; None if another worker holds it."""
        with self._database.writing() as write:
            if write.sql.scalar(select(sites.c.name).where(sites.c.name == name)) is None:
                write.insert(sites, [{"name": name}])
            return next(iter(self._take(write, (sites.c.name == name) & _is_awake(), 1)), None)

    def _take(self, write: Transaction, which: ColumnElement[bool], count: int) -> list[Lease]:
        now = time.time()
        free = sites.c.owner.is_(None)
        best = _LEASE.where(which, free).order_by((sites.c.best * sites.c.weight).desc())
        rows = write.sql.execute(best.limit(count)).all()
        held = {"owner": self._owner, "leased_until": now + _SECONDS, "fence": write.tick}
        write.update(sites, {row.name: held for row in rows})
        return [
            Lease(row.name, row.weight, row.ready_at, False, row.failures, row.asked, write.tick)
            for row in rows
        ]

    def _give_back(self, write: Transaction, lease: Lease) -> None:
        best = select(func.max(urls.c.priority)).where(is_queued, urls.c.site == lease.name)
        write.sql.execute(
            sites.update()
            .where(sites.c.name == lease.name, sites.c.fence == lease.fence)
            .values(
                owner=None,
                best=best.scalar_subquery(),
                ready_at=lease.ready_at,
                postponed=lease.postponed,
                failures=lease.failures,
                asked=lease.asked,
            )
        )


def _is_awake() -> ColumnElement[bool]:
    return ~sites.c.postponed | (sites.c.ready_at <= time.time())
