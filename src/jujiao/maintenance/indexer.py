"""The job that makes the index follow the store. A crash leaves only work that is safe to repeat.

Each commit stamps the index with a random value that the store notes too. An index whose stamp
the store does not know, such as one that outlived the restoring of a backup, is built anew.
"""

import logging
import secrets
import time
from collections.abc import Iterator
from dataclasses import replace

from jujiao.core.pages import StoredPage
from jujiao.corpus.anchors import AnchorTexts
from jujiao.index.base import SearchIndex, Writer
from jujiao.maintenance.job import FullPass, Job, JobContext
from jujiao.process.memory import most_text_bytes
from jujiao.store.cursors import Cursor
from jujiao.store.store import Store

AWAITED = "index awaited"
"""The counter by which a caller asks whoever is indexing to turn to the urgent pages again."""

_STAMPS = "index stamps"
# Tantivy merges segments of like size, and all of up to some 16,000 pages count as alike. Larger
# commits would add a size of their own, and so more segments for every search to look into.
_PAGES_A_COMMIT = 12_000
# Most pages of a large collection turn out so near to this that they need no indexing again.
_USUAL_IMPORTANCE = 0.07

_log = logging.getLogger(__name__)


class Indexing(Job):
    """Indexes removals first, then new and changed pages, and last what other jobs revised."""

    name = "indexing"

    def basis(self, context: JobContext) -> object:
        return context.config.analyser.version

    def has_work(self, context: JobContext, cursor: Cursor) -> bool:
        return not context.store.reader.is_indexed() or needs_rebuilding(context)

    def work(self, context: JobContext, cursor: Cursor, afresh: bool) -> None:
        store = context.store
        _lend_first_anchors(store)
        if needs_rebuilding(context):
            _rebuild(store, context.index)
        elif afresh:
            store.derived.index_all_again()
        while not store.reader.is_indexed():
            if not _update(context) or time.monotonic() > context.deadline:
                break


def _rebuild(store: Store, index: SearchIndex) -> None:
    """The old index answers until the new one is whole."""
    read: dict[int, int] = {}
    with index.rebuilding() as writer:
        for batch in store.reader.everything():
            writer.put(_fitted(stored) for stored in batch if stored.live)
            read |= {stored.id: stored.version for stored in batch}
        stamp = _commit(store, writer)
    _acknowledge(store, read, stamp)


def _update(context: JobContext) -> bool:
    """Index the urgent pages, and then some others. Returns whether to look for more."""
    store, read = context.store, dict[int, int]()
    awaited = store.database.counter(AWAITED)
    revised = 0

    def batches() -> Iterator[list[StoredPage]]:
        nonlocal revised
        yield from store.reader.urgent()
        for batch in store.reader.stale(_PAGES_A_COMMIT):
            yield batch
            revised += len(batch)
            if time.monotonic() > context.deadline:
                return

    with context.index.updating() as writer:
        for batch in batches():
            writer.delete({stored.id: stored.version for stored in batch if not stored.live})
            writer.put(_fitted(stored) for stored in batch if stored.live)
            read |= {stored.id: stored.version for stored in batch}
            has_removal = not batch[0].live and batch[0].first_live is not None
            if has_removal or len(read) >= _PAGES_A_COMMIT:
                _acknowledge(store, read, _commit(store, writer))
                read = {}
            if store.database.counter(AWAITED) != awaited:
                break
        if read:
            _acknowledge(store, read, _commit(store, writer))
    return revised == _PAGES_A_COMMIT or store.database.counter(AWAITED) != awaited


def _fitted(stored: StoredPage) -> StoredPage:
    """A page that was stored where there was more memory must not stop the indexing of all."""
    data, most = stored.page.text.encode(errors="replace"), most_text_bytes()
    if len(data) <= most:
        return stored
    _log.warning("%s is too long for this machine: its end is not indexed", stored.page.url)
    start = data[:most].decode(errors="ignore")
    return replace(stored, page=replace(stored.page, text=start), tokens=b"")


def _lend_first_anchors(store: Store) -> None:
    """Give new pages what link analysis is likely to, so that most are indexed only once."""
    anchors, links = AnchorTexts(), store.graph.first_anchors()
    for link in links:
        anchors.add(*link)
    store.graph.anticipate({id: anchors.text_of(id) for id, _, _ in links}, _USUAL_IMPORTANCE)


def needs_rebuilding(context: JobContext) -> bool:
    """Whether the index is missing, is not this store's, or is to be made anew anyway."""
    known = (context.store.database.blob(_STAMPS) or b"").decode().split()
    return context.full_pass is FullPass.NOW or context.index.stamp() not in known


def _commit(store: Store, writer: Writer) -> str:
    """Until it is acknowledged, both the old stamp and the new one hold."""
    stamp = secrets.token_hex(8)
    store.database.set_blob(
        _STAMPS, b"%b %b" % (store.database.blob(_STAMPS) or b"", stamp.encode())
    )
    writer.commit(stamp)
    return stamp


def _acknowledge(store: Store, versions: dict[int, int], stamp: str) -> None:
    store.derived.acknowledge(versions)
    store.database.set_blob(_STAMPS, stamp.encode())
