"""Processes that take over searches when many come at once.

Much of a search is Python, so one process's threads cannot keep two cores busy, let alone more.
"""

import os
import threading
from collections.abc import Callable
from contextlib import suppress

from jujiao.core.errors import JujiaoError
from jujiao.core.results import Results
from jujiao.process.children import ChildError
from jujiao.process.supervisor import Program, Supervisor
from jujiao.search.searcher import SearchRequest
from jujiao.store.store import Store

_MOST_CHILDREN = 7
# So many searches must have met another, and no idle child, before one more is worth its memory.
_CROWDED = 100
# Searches that pile up in one process only queue for its lock, and keep the children waiting for
# work. So they take turns, but none waits long, since those before it may be slow ones.
_PATIENCE_SECONDS = 0.05
_WARM_UP = SearchRequest("search 搜索引擎")


class SearchPool:
    """Runs each search in this process if it is free, and otherwise in an idle child."""

    def __init__(
        self,
        store: Store,
        supervisor: Supervisor,
        search_here: Callable[[SearchRequest, bool], Results],
    ) -> None:
        self._supervisor, self._search_here = supervisor, search_here
        self._program = Program("jujiao.collection.child", (store.folder, store.backends))
        # With an index on a server, searches mostly wait, which threads do well enough.
        self._most = 0 if store.backends.index else min((os.cpu_count() or 1) - 1, _MOST_CHILDREN)
        self._guard = threading.Condition()
        self._children = self._idle = self._here = self._crowded = 0

    def search(self, request: SearchRequest, visitor: bool) -> Results:
        """A child that fails leaves the search, and so its error, to this process."""
        if self._takes_child():
            return self._ask(request, visitor) or self._search_here(request, visitor)
        try:
            return self._search_here(request, visitor)
        finally:
            with self._guard:
                self._here -= 1
                self._guard.notify()

    def _takes_child(self) -> bool:
        with self._guard:
            if self._here and not self._idle:
                self._note_crowd()
            if self._children:
                self._guard.wait_for(lambda: self._idle or not self._here, _PATIENCE_SECONDS)
            if self._here and self._idle:
                self._idle -= 1
                return True
            self._here += 1
            return False

    def _note_crowd(self) -> None:
        self._crowded += 1
        if self._crowded >= _CROWDED and self._children < self._most:
            self._crowded = 0
            self._children += 1
            threading.Thread(target=self._ask, args=(_WARM_UP, True), daemon=True).start()

    def _ask(self, request: SearchRequest, visitor: bool) -> Results | None:
        try:
            with suppress(JujiaoError, ChildError, OSError):
                results: Results = self._supervisor.ask(self._program, request, visitor)
                return results
            return None
        finally:
            with self._guard:
                self._idle += 1
                self._guard.notify()
