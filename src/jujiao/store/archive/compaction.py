"""Giving back the space that old versions, revisit records and removed pages take."""

from sqlalchemy import func, select

from jujiao.store.archive.folder import Location
from jujiao.store.db.database import KEYS, rows_for
from jujiao.store.db.schema import pages
from jujiao.store.store import Store

_BYTES_AT_ONCE = 16 * 2**20
_PLACES = select(pages.c.id, pages.c.file, pages.c.offset).where(pages.c.id.in_(KEYS))


def reclaim(store: Store, waste: float = 0.0) -> int:
    """Rewrite each WARC file of which more than that share is unused. Returns the bytes freed.

    A file is deleted only once no page points into it, so a crash leaves spare copies at worst.
    Call with the compaction lock held.
    """
    with store.locks.hold("recording"):
        # Nobody is between appending and recording now, so no page will come to point into these.
        store.archive.close()
        sizes = store.archive.finished_files()
    used = select(pages.c.file, func.sum(pages.c.length)).group_by(pages.c.file)
    live = {file: int(length) for file, length in store.database.rows(used)}
    freed = 0
    for file, size in sorted(sizes.items()):
        if size - live.get(file, 0) > waste * size:
            batch: list[tuple[int, Location]] = []
            for place in store.derived.locations(file):
                if batch and place[1].offset - batch[0][1].offset > _BYTES_AT_ONCE:
                    _move(store, batch)
                    batch = []
                batch.append(place)
            _move(store, batch)
            store.database.make_durable()
            store.archive.delete(file)
            freed += size - live.get(file, 0)
    store.archive.close()
    return freed


def _move(store: Store, batch: list[tuple[int, Location]]) -> None:
    moved = store.archive.append([store.archive.read(location) for _, location in batch])
    with store.database.writing() as write:
        now = {id: place for id, *place in rows_for(write.sql, _PLACES, [id for id, _ in batch])}
        write.update(
            pages,
            {
                id: {"file": new.file, "offset": new.offset}
                for (id, old), new in zip(batch, moved, strict=True)
                # A newer capture may have come meanwhile.
                if now[id] == [old.file, old.offset]
            },
        )
