"""Steps three and four of the write path: index what has changed, then record what was read."""

from jujiao.index.base import SearchIndex, Writer
from jujiao.store.pages.reader import PageReader, Shelved

# Tantivy merges segments of like size, and all of up to some 16,000 pages count as alike. Larger
# commits would add a size of their own, and so more segments for every search to look into.
_PAGES_A_COMMIT = 12_000


def update_index(library: PageReader, index: SearchIndex) -> None:
    """Call with the upkeep lock held. A crash anywhere leaves only work that is safe to repeat."""
    if not library.backlog()[0]:
        return
    read: dict[int, int] = {}
    with index.updating() as writer:
        for batch in library.stale():
            read |= _write(writer, batch)
            if len(read) >= _PAGES_A_COMMIT:
                writer.commit()
                library.acknowledge(read)
                read = {}
    library.acknowledge(read)


def rebuild_index(library: PageReader, index: SearchIndex) -> None:
    """The old index answers until the new one is whole."""
    read: dict[int, int] = {}
    with index.rebuilding() as writer:
        for batch in library.everything():
            read |= _write(writer, [shelved for shelved in batch if shelved.live])
    library.acknowledge(read)


def _write(writer: Writer, batch: list[Shelved]) -> dict[int, int]:
    writer.delete({gone.doc.id: gone.doc.version for gone in batch if not gone.live})
    writer.put([shelved.doc for shelved in batch if shelved.live])
    return {shelved.doc.id: shelved.doc.version for shelved in batch}
