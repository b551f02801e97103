"""The links between stored pages, as link analysis reads them."""

from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

from sqlalchemy import select

from jujiao.store.db.database import KEYS, Database, rows_for
from jujiao.store.db.schema import contents, pages, urls
from jujiao.store.pages.codec import unpack_links
from jujiao.store.pages.derived import scan

_LINKS = select(pages.c.id, contents.c.targets, contents.c.anchors)
_lends_anchors = ~pages.c.withdrawn & ~pages.c.restricted


class LinkedPage(NamedTuple):
    """A page as link analysis sees it."""

    id: int
    relevance: float | None
    importance: float | None
    hub: float
    anchors: str


class StoredLinks:
    def __init__(self, database: Database) -> None:
        self._database = database

    def pages(self) -> Iterator[tuple[LinkedPage, bytes]]:
        """Each page that is still there, with its packed targets."""
        query = select(*(pages.c[name] for name in LinkedPage._fields), contents.c.targets)
        for *values, targets in scan(self._database, query, ~pages.c.withdrawn):
            yield LinkedPage(*values), targets

    def anchors(self, wanted: Container[int]) -> Iterator[tuple[int, str, bool]]:
        """Each link to one of these: its target, its anchor, and whether it is in the content."""
        for _, targets, anchors in scan(self._database, _LINKS, _lends_anchors):
            yield from unpack_links(targets, anchors, wanted)

    def first_anchors(self, ids: Sequence[int]) -> list[tuple[int, str, bool]]:
        """The links by which those pages were found that link analysis has yet to see."""
        unseen = select(urls.c.id, urls.c.parent).join(pages, pages.c.id == urls.c.id)
        unseen = unseen.where(urls.c.id.in_(KEYS), pages.c.importance.is_(None))
        links = _LINKS.join(contents, contents.c.id == pages.c.id)
        links = links.where(pages.c.id.in_(KEYS), _lends_anchors)
        with self._database.reading() as sql:
            parents = {id: parent for id, parent in rows_for(sql, unseen, ids) if parent}
            rows = rows_for(sql, links, list(set(parents.values())))
        return [link for row in rows for link in unpack_links(row.targets, row.anchors, parents)]

    def redirects(self) -> dict[int, int]:
        query = select(urls.c.id, urls.c.redirect).where(urls.c.redirect.is_not(None))
        with self._database.reading() as sql:
            return dict(sql.execute(query).all())
