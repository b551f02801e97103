"""The vectors of pages, each stored with the name of the model that made it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sqlalchemy import func, select

from jujiao.store.db.database import KEYS, Queries, rows_for
from jujiao.store.db.schema import is_live, is_unembedded, pages, vectors

OPENING = 0
"""The part of a page that is its title and first words."""

_IS_CURRENT = is_live & (pages.c.embedded == pages.c.checksum)


class PageVectors(NamedTuple):
    """The vectors of one version of a page."""

    checksum: int
    """Of the text that they were made of."""
    parts: Sequence[bytes]
    """A vector of 16-bit floats for each part, its opening first. Empty if it has left search."""


class StoredVectors(Queries):
    """A page's vectors hold until its text changes, and go when the page does."""

    def outdated(self, limit: int) -> dict[int, int]:
        """Returns the checksums of some pages whose vectors are missing, stale or left over."""
        query = select(pages.c.id, pages.c.checksum).where(is_unembedded)
        return {row.id: row.checksum for row in self._database.rows(query.limit(limit))}

    def count_outdated(self) -> int:
        return (
            self._database.value(select(func.count()).select_from(pages).where(is_unembedded)) or 0
        )

    def put(self, model: str, made: Mapping[int, PageVectors]) -> None:
        """Replace these pages' vectors. A page that has changed meanwhile stays outdated."""
        query = select(pages.c.id).where(pages.c.id.in_(KEYS), is_live)
        with self._database.writing() as write:
            live = {id for (id,) in rows_for(write.sql, query, list(made))}
            kept = {id: page for id, page in made.items() if id in live and page.parts}
            write.delete(vectors, list(made))
            write.insert(
                vectors,
                [
                    {"id": id, "part": part, "model": model, "vector": vector, "tick": write.tick}
                    for id, page in kept.items()
                    for part, vector in enumerate(page.parts, OPENING)
                ],
            )
            write.update(
                pages, {id: {"embedded": kept[id].checksum if id in kept else 0} for id in made}
            )

    def keep_only(self, model: str) -> None:
        """Drop the vectors of every other model, so that their pages are embedded again."""
        others = vectors.c.model != model
        with self._database.writing() as write:
            theirs = pages.c.id.in_(select(vectors.c.id).where(others))
            write.sql.execute(pages.update().where(theirs).values(embedded=0))
            write.sql.execute(vectors.delete().where(others))

    def openings(self, model: str, ids: Sequence[int]) -> dict[int, bytes]:
        """Returns the vector of the opening of each of these pages that has a current one."""
        query = select(vectors.c.id, vectors.c.vector).join(pages, pages.c.id == vectors.c.id)
        query = query.where(vectors.c.part == OPENING, vectors.c.model == model, _IS_CURRENT)
        with self._database.reading() as sql:
            return dict(rows_for(sql, query.where(vectors.c.id.in_(KEYS)), ids))

    def embedded_since(self, tick: int) -> list[int]:
        """Returns the pages that have been given vectors since that transaction."""
        query = select(vectors.c.id).where(vectors.c.tick > tick, vectors.c.part == OPENING)
        return [id for (id,) in self._database.rows(query)]

    def last_change(self) -> int:
        """Returns the tick at which vectors were last stored."""
        return self._database.value(select(func.max(vectors.c.tick))) or 0
