"""Keeping what is derived up to date, on demand or in the background."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import NamedTuple

from jujiao.core.errors import JujiaoError
from jujiao.core.reports import Problem
from jujiao.maintenance.schedule import Survey
from jujiao.process.children import Child, DiedError
from jujiao.store.store import Store


class Rhythm(NamedTuple):
    """Seconds until the first round, and from the start of each to the next."""

    first: float
    later: float


PROMPTLY = Rhythm(1.0, 1.0)
# Links change a page's rank and anchors, so what is indexed early in a crawl is indexed twice.
# Where nobody is waiting for it, the index lags; a search meanwhile brings it up to date itself.
UNHURRIED = Rhythm(10.0, 10.0)
# Pages are read from files faster than they are indexed, so the index can't afford a late start.
EAGERLY = Rhythm(2.0, 10.0)
_SURVEY_SECONDS = 10.0
# This long without a new page, the collection is at rest.
_REST_SECONDS = 3.0
# Between rounds the lock is free, so that other processes get their turn.
_BREATH_SECONDS = 0.3
_RETRY_SECONDS = 5.0
# From this many waiting pages on, the rounds are worth a process of their own. On a thread they
# would hold the interpreter's lock, which every socket call and every row of SQL must wait for.
_MANY_PAGES = 200


class Upkeep:
    def __init__(
        self, store: Store, work: Callable[[Survey], None], report: Callable[[Problem], None]
    ) -> None:
        """`work` curates the store and then updates the index."""
        self._store, self._work, self._report = store, work, report
        self._deputy: Child | None = None
        self._turn = threading.Lock()
        self._users = 0
        self._running = ExitStack()

    @property
    def is_running(self) -> bool:
        return self._users > 0

    def run(self, survey: Survey, wait: bool = True) -> None:
        """Without `wait`, leave it to another process that is at it already."""
        with suppress(BlockingIOError), self._store.locks.hold("upkeep", wait):
            self._work(survey)

    @contextmanager
    def in_background(self, rhythm: Rhythm) -> Iterator[None]:
        """One thread serves all who are inside, in the rhythm that the first asked for."""
        with self._turn:
            if not self._users:
                self._running.enter_context(self._thread(rhythm))
            self._users += 1
        try:
            yield
        finally:
            with self._turn:
                self._users -= 1
                if not self._users:
                    self._running.close()

    @contextmanager
    def _thread(self, rhythm: Rhythm) -> Iterator[None]:
        stop = threading.Event()
        thread = threading.Thread(
            target=self._loop, args=(stop, rhythm), name="jujiao-upkeep", daemon=True
        )
        thread.start()
        try:
            yield
        finally:
            stop.set()
            thread.join()
            self._dismiss_deputy()

    def _loop(self, stop: threading.Event, rhythm: Rhythm) -> None:
        stirred = surveyed = time.monotonic()
        pause, complaint = rhythm.first, ""
        while not stop.wait(pause):
            now = time.monotonic()
            try:
                if waiting := self._store.reader.backlog()[0]:
                    stirred = now
                survey = Survey.NOT_YET
                if now - stirred >= _REST_SECONDS:
                    survey, stirred = Survey.IF_CHANGED, now
                elif now - surveyed >= _SURVEY_SECONDS:
                    survey, surveyed = Survey.IF_DOUBLED, now
                self._round(survey, waiting)
                pause, complaint = max(_BREATH_SECONDS, now + rhythm.later - time.monotonic()), ""
            except (JujiaoError, OSError) as error:
                # Nothing is lost meanwhile: what is not indexed stays marked in the store.
                if str(error) != complaint:
                    self._report(Problem("the index is not up to date", str(error)))
                pause, complaint = _RETRY_SECONDS, str(error)

    def _round(self, survey: Survey, waiting: int) -> None:
        if self._deputy is None and waiting >= _MANY_PAGES:
            self._deputy = Child(
                "jujiao.collection.child", self._store.folder, self._store.backends
            )
        if self._deputy:
            with suppress(DiedError):
                self._deputy.ask(survey)
                return
            self._dismiss_deputy()
        self.run(survey, wait=False)

    def _dismiss_deputy(self) -> None:
        if self._deputy:
            self._deputy.stop()
            self._deputy = None
