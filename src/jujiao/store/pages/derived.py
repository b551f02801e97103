"""What the jobs that go over every page read and write: judging, filing and reading again."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Select, func, select

from jujiao.core.causes import Cause
from jujiao.core.pages import Digest
from jujiao.core.states import State
from jujiao.store.archive.folder import Location
from jujiao.store.db.database import KEYS, PER_TICK, Database, rows_for
from jujiao.store.db.schema import contents, is_live, pages, urls
from jujiao.store.frontier.queue import shown, touched
from jujiao.store.pages.writer import content_columns, page_columns

_AT_ONCE = 2000


class JudgedPage(NamedTuple):
    """A page as the topic model and the directory see it."""

    id: int
    reading: bytes | None
    relevance: float | None
    hidden: bool
    categories: str
    imported: bool
    depth: int | None


@dataclass(frozen=True, slots=True)
class Revision:
    """New values of derived columns; `visible` if the index and `exported` if exports see it."""

    values: Mapping[str, Any]
    visible: bool = True
    exported: bool = False


_COUNT = select(func.count()).select_from(pages)


class Derived:
    def __init__(self, database: Database) -> None:
        self._database = database

    def size(self) -> int:
        with self._database.reading() as sql:
            return sql.scalar(_COUNT) or 0

    def changes_since(self, tick: int) -> tuple[int, int]:
        """How many pages have changed since the tick, and how many have not."""
        with self._database.reading() as sql:
            changed = sql.scalar(_COUNT.where(pages.c.changed > tick)) or 0
        return changed, (self.size() - changed if changed else 0)

    def revise(self, revisions: Iterable[tuple[int, Revision]]) -> None:
        """In small transactions, so that a crawl is never kept waiting."""
        pending = list(revisions)
        for first in range(0, len(pending), _AT_ONCE):
            with self._database.writing() as write:
                rows = {}
                for id, revision in pending[first : first + _AT_ONCE]:
                    rows[id] = dict(revision.values)
                    if revision.exported:
                        rows[id] |= shown(write)
                    elif revision.visible:
                        rows[id] |= {"version": write.tick}
                write.update(pages, rows)

    # Topic

    def judged(self) -> Iterator[JudgedPage]:
        return (JudgedPage(*row) for row in scan(self._database, _judged(), is_live))

    def judged_among(self, ids: Sequence[int]) -> list[JudgedPage]:
        query = _judged().join(contents, contents.c.id == pages.c.id)
        with self._database.reading() as sql:
            rows = rows_for(sql, query.where(pages.c.id.in_(KEYS), is_live), ids)
            return [JudgedPage(*row) for row in rows]

    def forget_verdicts(self) -> None:
        """Now that there is no topic."""
        judged = pages.update().where(pages.c.relevance.is_not(None), is_live)
        with self._database.writing() as write:
            write.sql.execute(judged.values(relevance=None, hidden=False, **touched(write)))

    def forget_categories(self) -> None:
        """Now that there is no directory."""
        filed = pages.update().where(pages.c.categories != "", is_live)
        with self._database.writing() as write:
            write.sql.execute(filed.values(categories="", **shown(write)))

    def stored_since(self, tick: int, limit: int) -> list[int]:
        newest = select(pages.c.id).where(pages.c.changed > tick, pages.c.stored > tick * PER_TICK)
        with self._database.reading() as sql:
            return list(sql.scalars(newest.order_by(pages.c.changed.desc()).limit(limit)))

    def keep_features(self, features: Mapping[int, bytes]) -> None:
        if features:
            with self._database.writing() as write:
                write.update(contents, {id: {"reading": data} for id, data in features.items()})

    # Reading again

    def locations(self, file: str | None = None) -> list[tuple[int, Location]]:
        """Where each page's last good capture is, in the order of the files."""
        query = select(pages.c.id, pages.c.file, pages.c.offset, pages.c.length)
        query = query.where(pages.c.file == file if file else pages.c.file.is_not(None))
        with self._database.reading() as sql:
            rows = sql.execute(query.order_by(pages.c.file, pages.c.offset))
            return [(id, Location(*place)) for id, *place in rows]

    def reread(self, digests: Sequence[tuple[int, Location, Digest]]) -> None:
        """Replace what was derived from each capture, unless a newer one has come meanwhile."""
        query = select(
            pages.c.id,
            pages.c.file,
            pages.c.offset,
            contents.c.title,
            contents.c.page,
            pages.c.withheld,
        ).join(contents, contents.c.id == pages.c.id)
        ids = [id for id, _, _ in digests]
        with self._database.writing() as write:
            old = {
                row.id: row for row in rows_for(write.sql, query.where(pages.c.id.in_(KEYS)), ids)
            }
            rows, texts, states = {}, {}, {}
            for id, location, digest in digests:
                is_newer = (old[id].file, old[id].offset) != (location.file, location.offset)
                # Nothing in its bytes tells that a page is a form's list of results.
                if is_newer or old[id].withheld == Cause.RESULTS:
                    continue
                texts[id] = text = content_columns(digest)
                rows[id] = page_columns(digest) | {"grouped": False}
                withheld = digest.page.withheld
                if (text["title"], text["page"], withheld) != tuple(old[id][3:]):
                    rows[id] |= touched(write)
                if old[id].withheld and not withheld:
                    states[id] = {"state": State.FETCHED, "cause": None, "detail": ""}
            write.update(pages, rows)
            write.update(contents, texts)
            write.update(urls, states)


def scan(
    database: Database, query: Select[*tuple[Any, ...]], which: ColumnElement[bool]
) -> Iterator[Any]:
    """Pages with their contents, by ranges of ids, so that no read stays open for long."""
    query = query.join(contents, contents.c.id == pages.c.id).where(which)
    after = -1
    while True:
        with database.reading() as sql:
            step = query.where(pages.c.id > after).order_by(pages.c.id).limit(_AT_ONCE)
            rows = sql.execute(step).all()
        if not rows:
            return
        yield from rows
        after = rows[-1][0]


def _judged() -> Select[*tuple[Any, ...]]:
    return (
        select(
            pages.c.id,
            contents.c.reading,
            pages.c.relevance,
            pages.c.hidden,
            pages.c.categories,
            pages.c.imported,
            urls.c.depth,
        )
        .select_from(pages)
        .outerjoin(urls, urls.c.id == pages.c.id)
    )
