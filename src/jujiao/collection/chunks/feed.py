"""An export of chunks, which since a cursor holds only those that its reader lacks."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from hashlib import blake2b

from jujiao.collection.chunks.pages import chunks_of
from jujiao.core import limits
from jujiao.core.errors import InputError
from jujiao.core.exports import Chunk
from jujiao.core.pages import StoredPage
from jujiao.store.pages.chunks import ChunkLedger, ChunkSet
from jujiao.store.store import Store

# Raise it when pages come to be cut otherwise, so that readers are told to start again.
_CUTTING = 1


class ChunkExport:
    """The chunks of an export, to iterate over once. Its counts are complete once that is done."""

    def __init__(
        self,
        store: Store,
        size: int,
        since: int | None,
        selection: str,
        includes: Callable[[StoredPage], bool],
    ) -> None:
        """`includes` says which pages belong, and `selection` is a name for that rule."""
        least, most = limits.CHUNK_LENGTHS
        if not least <= size <= most:
            raise InputError(f"a chunk's size is from {least} to {most:,} characters, not {size}")
        self._store, self._size, self._since, self._includes = store, size, since, includes
        self._ledger = ChunkLedger(store.database, f"{_CUTTING} {size} {selection}")
        if since and not self._ledger.is_finished(since):
            raise InputError(
                f"'{since}' is not the cursor of a whole export of chunks with these options; "
                "export them all again"
            )
        is_current = since and store.reader.last_change() <= since
        self._tick = since if since and is_current else self._ledger.begin(since)
        self.cursor = str(self._tick)
        """Give it as `since`, with the same options, to get what changes from here on."""
        self.chunks = self.deleted = 0
        self._remaining = self._run()

    def __iter__(self) -> Iterator[Chunk]:
        return self._remaining

    def _run(self) -> Iterator[Chunk]:
        if self._tick == self._since:
            return
        cursors = []
        if self._since is not None:
            # A reader that comes back to a cursor may have applied part of what followed it.
            cursors = [self._since, *self._ledger.abandoned(self._since, self._tick)]
        for pages in self._store.reader.changed(self._since or 0, None):
            for chunk in self._batch(pages, cursors):
                self.deleted += chunk.change == "deleted"
                self.chunks += chunk.change != "deleted"
                yield chunk
        self._ledger.finish(self._tick)

    def _batch(self, pages: Sequence[StoredPage], cursors: Sequence[int]) -> Iterator[Chunk]:
        chunks = {
            page.id: list(chunks_of(page, self._size)) if self._includes(page) else []
            for page in pages
        }
        sets = {id: {chunk.id: _digest(chunk) for chunk in own} for id, own in chunks.items()}
        held = [self._ledger.held(cursor, list(chunks)) for cursor in cursors]
        self._ledger.note(self._tick, [(page.id, page.revised, sets[page.id]) for page in pages])
        for page in pages:
            if held:
                earlier = [by_page.get(page.id, {}) for by_page in held]
                yield from _changes(page.page.url, chunks[page.id], sets[page.id], earlier)
            else:
                yield from chunks[page.id]


def _changes(
    url: str, chunks: Sequence[Chunk], present: ChunkSet, earlier: Sequence[ChunkSet]
) -> Iterator[Chunk]:
    """Yield what brings a page up to date for a reader that has any mix of the earlier sets."""
    for chunk in chunks:
        if any(held.get(chunk.id) != present[chunk.id] for held in earlier):
            yield replace(chunk, change="changed" if chunk.id in earlier[0] else "added")
    for id in dict.fromkeys(id for held in earlier for id in held if id not in present):
        yield Chunk(id, url, change="deleted")


def _digest(chunk: Chunk) -> bytes:
    facts = chunk.url, chunk.title, chunk.headings, chunk.language, chunk.published
    return blake2b(ascii(facts).encode(), digest_size=8).digest()
