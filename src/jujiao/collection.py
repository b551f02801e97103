"""The public Python API, and the one place that wires the parts together."""

import logging
import threading
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import Any, Self

from jujiao.core.errors import InputError, JujiaoError
from jujiao.core.exports import Exported
from jujiao.core.names import DEFAULT_FOLDER
from jujiao.core.pages import Capture, IndexDoc
from jujiao.core.reports import Intake, Problem, Progress, Status, Why
from jujiao.core.results import Results, Sort
from jujiao.core.settings import Seed, Settings
from jujiao.core.urls import id_of, parse_name
from jujiao.crawl.clerk import Plan
from jujiao.crawl.curator import Survey, curate
from jujiao.crawl.digests import Recipe
from jujiao.crawl.disk import size_of
from jujiao.crawl.editor import Editor
from jujiao.crawl.imports import captures_at
from jujiao.crawl.intake import Importer, reread
from jujiao.crawl.runs import run_crawl
from jujiao.crawl.seeds import failed_seeds, parse_seeds, plant, scope_of
from jujiao.crawl.setup import Setup, Setups
from jujiao.crawl.steering import Steering
from jujiao.crawl.topics import Topics
from jujiao.crawl.upkeep import Upkeep
from jujiao.crawl.workers import Workers
from jujiao.index.base import SearchIndex
from jujiao.index.embedded import TantivyIndex
from jujiao.index.public import PublicIndex
from jujiao.search.indexer import rebuild_index, update_index
from jujiao.search.searcher import Searcher
from jujiao.store.export import Export
from jujiao.store.reclaim import reclaim
from jujiao.store.store import Store

Watch = Callable[[Progress], None]

_DECIDING_WORDS = 10
# A larger index that is only out of date goes on answering until the next crawl or server.
_REBUILT_FOR_A_SEARCH = 2000


def _log(problem: Problem) -> None:
    logging.getLogger("jujiao").warning("%s", problem)


@dataclass(frozen=True)
class _Wiring:
    """The parts that are made anew when the settings or the word lists change."""

    setup: Setup
    index: SearchIndex
    for_operator: Searcher
    for_visitors: Searcher


class Collection:
    """One folder of crawled and imported pages. Its methods may be called from any thread."""

    def __init__(
        self,
        folder: str | PathLike[str] = DEFAULT_FOLDER,
        *,
        create: bool = True,
        on_problem: Callable[[Problem], None] = _log,
    ) -> None:
        """`on_problem` hears of each input that is passed over."""
        self.folder = Path(folder).expanduser().absolute()
        self._report = on_problem
        self._store = Store.open(self.folder, create)
        self._setups = Setups(self._store.config, on_problem)
        self._upkeep = Upkeep(self._store, self._bring_up_to_date, on_problem)
        self._wired: _Wiring | None = None
        self._checked = False
        self.editor = Editor(self._store.config)
        self.steering = Steering(
            self._store, self._setups, lambda: self._upkeep.run(Survey.NOT_YET)
        )
        if create:
            self.editor.change({})

    @staticmethod
    def exists(folder: str | PathLike[str]) -> bool:
        return Store.exists(Path(folder).expanduser())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._store.close()

    @property
    def settings(self) -> Settings:
        return self._setups.current().settings

    @property
    def recipe(self) -> Recipe:
        """The settings that decide how a page is read."""
        return self._setups.current().recipe

    # Filling it

    def add(self, *seeds: str | Seed, **settings: Any) -> list[Seed]:
        """Save seeds (`"URL"` or `"URL WEIGHT"`) and settings. Returns the seeds in scope."""
        parsed = list(parse_seeds(seeds, self._report))
        self.editor.change(settings, parsed)
        scope = scope_of(self._store, self.settings)
        plant(self._store, scope)
        if self.recipe.judged:
            with Workers(self.recipe) as workers:
                self._topics().read_files(workers, self._report)
        for seed in parsed:
            if cause := scope.refusal(seed.url, 0):
                self._report(Problem(seed.url, cause.describe()))
        return [seed for seed in parsed if not scope.refusal(seed.url, 0)]

    def crawl(
        self,
        *seeds: str | Seed,
        max_pages: int | None = None,
        max_time: float | None = None,
        forever: bool = False,
        stop: threading.Event | None = None,
        on_progress: Watch | None = None,
        **settings: Any,
    ) -> Progress:
        """Crawl until nothing is left or a limit is met. `forever` waits for more, and revisits."""
        if seeds or settings:
            self.add(*seeds, **settings)
        if not forever and not self.settings.starts:
            raise InputError("there is nothing to crawl: give the URL of a site")
        plan = Plan("forever" if forever else "crawl", max_pages, max_time)
        progress = self._run(plan, stop, on_progress)
        if not forever and (failed := failed_seeds(self._store, self.settings)):
            raise JujiaoError("\n  ".join(["no seed could be fetched", *map(str, failed)]))
        return progress

    def refresh(
        self,
        *,
        everything: bool = False,
        max_pages: int | None = None,
        max_time: float | None = None,
        stop: threading.Event | None = None,
        on_progress: Watch | None = None,
    ) -> Progress:
        """Revisit the pages that are due, or all, and fetch the new pages that they link to."""
        plan = Plan("refresh all" if everything else "refresh", max_pages, max_time)
        return self._run(plan, stop, on_progress)

    def import_paths(self, *paths: str | PathLike[str]) -> Intake:
        """Take in WARC files, JSON Lines files, documents and folders of them."""
        found = chain.from_iterable(captures_at(Path(path), self.folder) for path in paths)
        importer = Importer(self._store, self.settings.max_disk, self._report)
        try:
            with Workers(self.recipe) as workers, self.kept_up():
                return importer.run(workers, found)
        finally:
            self._store.archive.close()
            self._upkeep.run(Survey.IF_CHANGED)

    def reindex(self) -> Intake:
        """Rebuild all that is derived from the stored pages, without the network."""
        setup = self._setups.current()
        with self._store.job("upkeep"):
            with Workers(setup.recipe) as workers:
                intake = reread(self._store, workers, self._report)
            curate(self._store, setup, Survey.NOW)
            rebuild_index(self._store.library, self._wiring().index)
        return intake

    def reclaim(self) -> int:
        """Free the space of old versions and removed pages. Returns the bytes freed."""
        with self._store.job("upkeep"):
            return reclaim(self._store)

    def kept_up(self) -> AbstractContextManager[None]:
        """While inside, a thread keeps the index up with the store, as a server needs."""
        self._checked = True
        return self._upkeep.in_background()

    # Searching it

    def search(
        self,
        query: str,
        *,
        limit: int = 10,
        offset: int = 0,
        sort: Sort = "relevance",
        hidden: bool = False,
        facets: bool = False,
        clusters: bool = False,
        explain: bool = False,
        visitor: bool = False,
    ) -> Results:
        """`hidden` includes off-topic pages; `visitor` leaves out those fetched with a login."""
        return self._searcher(visitor).search(
            query,
            limit=limit,
            offset=offset,
            sort=sort,
            hidden=hidden,
            facets=facets,
            clusters=clusters,
            explain=explain,
        )

    def metasearch(
        self, query: str, *, limit: int = 10, offset: int = 0, visitor: bool = False
    ) -> Results:
        """Search the collection and the `sources` of its settings, and fuse their rankings."""
        from jujiao.search.metasearch import DEPTH, metasearch

        sources = self.settings.sources
        fused = metasearch(sources, query, lambda: self.search(query, limit=DEPTH, visitor=visitor))
        return replace(fused, hits=fused.hits[offset : offset + limit])

    def suggest(self, prefix: str, limit: int = 8, visitor: bool = False) -> list[str]:
        return self._searcher(visitor).suggest(prefix, limit)

    def similar(
        self, url: str, limit: int = 10, hidden: bool = False, visitor: bool = False
    ) -> Results:
        return self._searcher(visitor).similar(parse_name(url), limit, hidden)

    def category_counts(self, visitor: bool = False) -> Mapping[str, int]:
        return self._searcher(visitor).category_counts()

    # Reading it

    def page(self, url: str, visitor: bool = False) -> Exported | None:
        doc = self._doc(url, visitor)
        return Exported.of(doc) if doc else None

    def capture(self, url: str, visitor: bool = False) -> Capture | None:
        """The response or file from which a page was read."""
        doc = self._doc(url, visitor)
        return self._store.capture(doc.id) if doc else None

    def export(self, *, everything: bool = False, since: str | None = None) -> Export:
        """The searchable pages; with `everything`, the hidden ones and the copies too."""
        self._catch_up()
        return Export(self._store, everything, since)

    def status(self) -> Status:
        status = self._store.reports.status(self.settings.site_weights())
        return replace(status, disk_bytes=size_of(self.folder))

    def postponed_sites(self) -> tuple[str, ...]:
        return self._store.reports.postponed_sites()

    def why(self, url: str) -> Why:
        """Why a URL was fetched, skipped, merged or hidden."""
        url = parse_name(url)
        why = self._store.reports.why(url)
        if why.relevance is not None and self.settings.focused:
            return replace(why, words=self._topics().reasons(id_of(url), _DECIDING_WORDS))
        return why

    # Its topic

    def lexicon(self, limit: int = 50) -> list[tuple[str, float]]:
        """The topic's words with their weights, the weightiest first."""
        return self._topics().guide().lexicon(limit) if self.settings.focused else []

    def mark(self, url: str, on_topic: bool | None) -> None:
        """Teach the topic model, which then judges every page again. None takes a mark back."""
        self.steering.mark(url, on_topic)

    # Wiring

    def _run(self, plan: Plan, stop: threading.Event | None, watch: Watch | None) -> Progress:
        stop = stop or threading.Event()
        with self.kept_up():
            progress = run_crawl(
                self._store, self._setups, plan, stop, watch or (lambda _: None), self._report
            )
        self._upkeep.run(Survey.NOT_YET if stop.is_set() else Survey.IF_CHANGED)
        return progress

    def _bring_up_to_date(self, survey: Survey) -> None:
        wiring = self._wiring()
        curate(self._store, wiring.setup, survey)
        update_index(self._store.library, wiring.index)

    def _wiring(self) -> _Wiring:
        setup = self._setups.current()
        if self._wired is None or self._wired.setup is not setup:
            index = TantivyIndex(self.folder / "index", setup.analyser)
            searchers = (
                Searcher(view, setup.analyser, setup.synonyms, setup.settings.result_cache)
                for view in (index, PublicIndex(index))
            )
            self._wired = _Wiring(setup, index, *searchers)
        return self._wired

    def _searcher(self, visitor: bool) -> Searcher:
        self._catch_up()
        return self._wiring().for_visitors if visitor else self._wiring().for_operator

    def _doc(self, url: str, visitor: bool) -> IndexDoc | None:
        shelved = self._store.find(parse_name(url))
        return shelved.doc if shelved and not (visitor and shelved.doc.restricted) else None

    def _catch_up(self) -> None:
        """Once, finish what a killed process left undone, or replace an index that is lost."""
        if self._checked:
            return
        index = self._wiring().index
        with index.reading() as snapshot:
            size = snapshot.size()
        if index.is_current() or size < _REBUILT_FOR_A_SEARCH:
            self._upkeep.run(Survey.NOT_YET, wait=False)
        self._checked = True

    def _topics(self) -> Topics:
        return Topics(self._store, self._setups.current())
