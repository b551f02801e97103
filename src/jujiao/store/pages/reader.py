"""Stored pages on their way out: to the index, to exports and to readers."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, func, select, true

from jujiao.core.pages import IndexDoc
from jujiao.store.archive.folder import Location
from jujiao.store.db.database import KEYS, PER_TICK, Database, rows_for
from jujiao.store.db.schema import contents, is_live, is_stale, pages, sites
from jujiao.store.pages.codec import unpack_page

_LISTED_COPIES = 100
_PAGES_AT_ONCE = 500
_CHARACTERS_AT_ONCE = 2**21

_DOCS = (
    select(pages, is_live.label("live"), contents.c.title, contents.c.page, sites.c.weight)
    .join(contents, contents.c.id == pages.c.id)
    .outerjoin(sites, sites.c.name == pages.c.site)
    .where(pages.c.id.in_(KEYS))
)
_COPIES = (
    select(pages.c.original, pages.c.url)
    .where(pages.c.original.in_(KEYS), is_live)
    .order_by(pages.c.stored)
)


@dataclass(frozen=True, slots=True)
class Shelved:
    """A stored page, which may have left search."""

    doc: IndexDoc
    live: bool
    location: Location | None
    first_tick: int


class PageReader:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, ids: Sequence[int]) -> list[Shelved]:
        """In the order of `ids`, without the unknown ones."""
        with self._database.reading() as sql:
            return _load(sql, ids)

    def stale(self) -> Iterator[list[Shelved]]:
        """Batches of the pages whose version is above their indexed version."""
        return self._batches(is_stale, pages.c.version)

    def everything(self) -> Iterator[list[Shelved]]:
        return self._batches(true(), pages.c.stored)

    def changed(self, after: int, until: int) -> Iterator[list[Shelved]]:
        return self._batches(pages.c.changed.between(after + 1, until), pages.c.stored)

    def acknowledge(self, versions: Mapping[int, int]) -> None:
        """Record the versions that were read, now that the index has committed them."""
        with self._database.writing() as write:
            write.update(pages, {id: {"indexed": version} for id, version in versions.items()})

    def backlog(self) -> tuple[int, int]:
        """The pages and the characters that wait for the index."""
        query = select(func.count(), func.coalesce(func.sum(pages.c.size), 0)).where(is_stale)
        with self._database.reading() as sql:
            count, size = sql.execute(query).one()
            return count, int(size)

    def _batches(self, which: ColumnElement[bool], order: Any) -> Iterator[list[Shelved]]:
        """The ids are read first, so that no read stays open while the caller works."""
        batches: list[list[int]] = []
        size = _CHARACTERS_AT_ONCE
        with self._database.reading() as sql:
            for row in sql.execute(select(pages.c.id, pages.c.size).where(which).order_by(order)):
                if size >= _CHARACTERS_AT_ONCE or len(batches[-1]) == _PAGES_AT_ONCE:
                    batches.append([])
                    size = 0
                batches[-1].append(row.id)
                size += row.size
        return map(self.get, batches)


def _load(sql: Connection, ids: Sequence[int]) -> list[Shelved]:
    rows = {row.id: row for row in rows_for(sql, _DOCS, ids)}
    copies: dict[int, list[str]] = {}
    for original, url in rows_for(sql, _COPIES, ids):
        copies.setdefault(original, []).append(url)
    return [_shelved(rows[id], copies.get(id, [])) for id in ids if id in rows]


def _shelved(row: Row[Any], copies: list[str]) -> Shelved:
    page, keywords = unpack_page(row.url, row.title, row.page)
    categories = row.categories if row.filed is None else row.filed
    doc = IndexDoc(
        row.id,
        page,
        version=row.version,
        fetched=row.fetched_at,
        keywords=keywords,
        anchors=row.anchors,
        categories=tuple(categories.splitlines()),
        weight=row.weight or 1.0,
        relevance=row.relevance,
        importance=row.importance or 0.0,
        hidden=row.hidden,
        restricted=row.restricted,
        original=row.original,
        copies=tuple(copies[:_LISTED_COPIES]),
    )
    location = Location(row.file, row.offset, row.length) if row.file else None
    return Shelved(doc, bool(row.live), location, row.stored // PER_TICK)
