"""The index and the searchers, made anew when the settings change, and kept up with the store."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from hashlib import sha256

from jujiao.collection.background import Rhythm, Upkeep
from jujiao.collection.search_pool import SearchPool
from jujiao.config.loader import Config, ConfigLoader
from jujiao.core.errors import JujiaoError
from jujiao.core.reports import ImportReport, Problem
from jujiao.core.results import Results
from jujiao.index.base import SearchIndex
from jujiao.index.public import PublicIndex
from jujiao.ingest.importer import reread
from jujiao.maintenance.indexer import rebuild_index, update_index
from jujiao.maintenance.schedule import Survey, curate
from jujiao.parse.pool import ParsePool
from jujiao.search.searcher import Searcher, SearchRequest
from jujiao.store.store import Store
from jujiao.text.analyser import Analyser

_INDEXED_AT = "indexed at"
# Nobody is kept waiting while more pages than this are judged or indexed again.
_DONE_AT_ONCE = 2000


@dataclass(frozen=True)
class _Parts:
    config: Config
    index: SearchIndex
    for_operator: Searcher
    for_visitors: Searcher


class Services:
    def __init__(
        self, store: Store, loader: ConfigLoader, report: Callable[[Problem], None]
    ) -> None:
        self._store, self._loader, self._report = store, loader, report
        self._parts: _Parts | None = None
        self._caught_up = False
        self._search_pool = SearchPool(store, self.search_here)
        self.upkeep = Upkeep(store, self._bring_up_to_date, report)

    def searcher(self, visitor: bool) -> Searcher:
        self.catch_up()
        return self._searcher(visitor)

    def search(self, request: SearchRequest, visitor: bool) -> Results:
        self.catch_up()
        return self._search_pool.search(request, visitor)

    def search_here(self, request: SearchRequest, visitor: bool) -> Results:
        return self._searcher(visitor).search(request)

    def close(self) -> None:
        self._search_pool.close()

    def kept_up(self, rhythm: Rhythm) -> AbstractContextManager[None]:
        # An index that is out of reach is an error now, and not once the work is done.
        self._current().index.is_current()
        self._caught_up = True
        return self.upkeep.in_background(rhythm)

    def catch_up(self) -> None:
        """Once, finish what a killed process left undone, or replace an index that is lost."""
        if not self._caught_up:
            index = self._current().index
            if index.is_current() or _size(index) < _DONE_AT_ONCE:
                self.upkeep.run(Survey.NOT_YET, wait=False)
            self._caught_up = True

    def settle(self) -> None:
        """Carry a decision through to search, unless that takes long and a thread will do it."""
        if not (self.upkeep.is_running and _size(self._current().index) > _DONE_AT_ONCE):
            self.upkeep.run(Survey.NOT_YET)

    def reindex(self) -> ImportReport:
        parts = self._current()
        with self._store.locks.hold("upkeep"):
            with ParsePool(parts.config.pipeline) as workers:
                report = reread(self._store, workers, self._report)
            curate(self._store, parts.config, Survey.NOW)
            self._rebuild(parts.index)
        return report

    def _searcher(self, visitor: bool) -> Searcher:
        parts = self._current()
        return parts.for_visitors if visitor else parts.for_operator

    def _bring_up_to_date(self, survey: Survey) -> None:
        parts = self._current()
        curate(self._store, parts.config, survey)
        # The store knows what one index holds, so another that it is pointed to starts afresh.
        if self._store.database.blob(_INDEXED_AT) != self._place or not parts.index.is_current():
            self._rebuild(parts.index)
        update_index(self._store.reader, parts.index)

    def _rebuild(self, index: SearchIndex) -> None:
        rebuild_index(self._store.reader, index)
        self._store.database.set_blob(_INDEXED_AT, self._place)

    @property
    def _place(self) -> bytes:
        """Only the index's name: members of a cluster may reach it through different nodes."""
        name = (self._store.backends.index or "").partition("?")[0].rstrip("/").rpartition("/")[2]
        return sha256(name.encode()).digest()

    def _current(self) -> _Parts:
        config = self._loader.current()
        if self._parts is None or self._parts.config is not config:
            index = self._open_index(config.analyser)
            searchers = (
                Searcher(view, config.analyser, config.synonyms, config.settings.result_cache)
                for view in (index, PublicIndex(index))
            )
            self._parts = _Parts(config, index, *searchers)
        return self._parts

    def _open_index(self, analyser: Analyser) -> SearchIndex:
        if url := self._store.backends.index:
            from jujiao.index.opensearch.index import OpenSearchIndex

            return OpenSearchIndex(url, analyser)
        from jujiao.index.tantivy.index import TantivyIndex

        return TantivyIndex(self._store.folder / "index", analyser)


def _size(index: SearchIndex) -> int:
    try:
        with index.reading() as snapshot:
            return snapshot.size()
    except JujiaoError:
        return 0
