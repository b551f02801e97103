"""Processes that take over searches when many come at once.

Much of a search is Python, so one process's threads cannot keep two cores busy, let alone more.
"""

import os
import threading
from collections.abc import Callable
from contextlib import suppress

from jujiao.core.results import Results
from jujiao.process.children import Child, DiedError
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
    def __init__(self, store: Store, search_here: Callable[[SearchRequest, bool], Results]) -> None:
        self._store, self._search_here = store, search_here
        # With an index on a server, searches mostly wait, which threads do well enough.
        self._most = 0 if store.backends.index else min((os.cpu_count() or 1) - 1, _MOST_CHILDREN)
        self._guard = threading.Condition()
        self._children: set[Child] = set()
        self._idle: list[Child] = []
        self._here = self._crowded = 0

    def search(self, request: SearchRequest, visitor: bool) -> Results:
        """A child that fails leaves the search, and so its error, to this process."""
        if child := self._turn():
            return self._ask(child, request, visitor) or self._search_here(request, visitor)
        try:
            return self._search_here(request, visitor)
        finally:
            with self._guard:
                self._here -= 1
                self._guard.notify()

    def close(self) -> None:
        with self._guard:
            for child in self._children:
                child.process.kill()  # One that is being asked is stopped by whoever asks.
            for child in self._idle:
                child.stop()
            self._children, self._idle = set(), []

    def _turn(self) -> Child | None:
        """An idle child, or None for a search in this process."""
        with self._guard:
            if self._here and not self._idle:
                self._note_crowd()
            if self._children:
                self._guard.wait_for(lambda: self._idle or not self._here, _PATIENCE_SECONDS)
            if self._here and self._idle:
                return self._idle.pop()
            self._here += 1
            return None

    def _note_crowd(self) -> None:
        self._crowded += 1
        if self._crowded >= _CROWDED and len(self._children) < self._most:
            self._crowded = 0
            with suppress(OSError):  # The machine has no room for it.
                self._start_child()

    def _start_child(self) -> None:
        child = Child("jujiao.collection.child", self._store.folder, self._store.backends)
        self._children.add(child)
        threading.Thread(target=self._ask, args=(child, _WARM_UP, True), daemon=True).start()

    def _ask(self, child: Child, request: SearchRequest, visitor: bool) -> Results | None:
        try:
            answer: Results | None = child.ask(request, visitor)
        except BaseException as error:
            # Its answer may still come, and would be taken for the next question's.
            child.process.kill()
            child.stop()
            with self._guard:
                self._children.discard(child)
            if isinstance(error, DiedError):
                return None
            raise
        with self._guard:
            self._idle.append(child)
            self._guard.notify()
        return answer
