"""A pool of parse workers, any of which may die without harm to the rest.

They are plain subprocesses: `multiprocessing` would run a user's script again in each.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from typing import Self, TypeVar

from jujiao.core import limits
from jujiao.core.causes import Cause
from jujiao.core.errors import JujiaoError, PageError
from jujiao.core.pages import Capture
from jujiao.crawl.digests import Parsed, Recipe, Role

BACKLOG_BYTES = 48 * 2**20
"""The most that is held between its arrival and its record."""
_BACKLOG_PAGES = 256
_MOST_WORKERS = 4
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}

T = TypeVar("T")


class Workers:
    def __init__(self, recipe: Recipe, seconds: float = limits.PARSE_SECONDS) -> None:
        self.recipe = recipe
        self._seconds = seconds
        self._size = min(os.cpu_count() or 1, _MOST_WORKERS)
        self._threads = ThreadPoolExecutor(self._size, "jujiao-parse")
        self._idle: deque[_Worker] = deque()
        self._all: set[_Worker] = set()
        self._guard = threading.Lock()
        self._closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._guard:
            self._closed = True
            for worker in self._all:
                worker.process.kill()
        self._threads.shutdown(cancel_futures=True)
        for worker in self._all:
            worker.stop()

    def warm_up(self) -> None:
        """Start the workers now, so that they load while the first pages are fetched."""
        for _ in range(self._size):
            self.submit(Capture("http://localhost/", b"<p>Ready</p>"), Role.PAGE)

    def submit(self, capture: Capture, role: Role = Role.FILE) -> Future[Parsed]:
        return self._threads.submit(self._parse, capture, role)

    def map(self, jobs: Iterable[tuple[T, Capture]]) -> Iterator[tuple[T, Capture, Parsed]]:
        """Parse in order, reading ahead within the backlog's bounds."""
        ahead: deque[tuple[T, Capture, Future[Parsed]]] = deque()
        size = 0
        for tag, capture in jobs:
            ahead.append((tag, capture, self.submit(capture)))
            size += len(capture.body)
            while size > BACKLOG_BYTES or len(ahead) > _BACKLOG_PAGES:
                tag, capture, parsed = ahead.popleft()
                size -= len(capture.body)
                yield tag, capture, parsed.result()
        yield from ((tag, capture, parsed.result()) for tag, capture, parsed in ahead)

    def _parse(self, capture: Capture, role: Role) -> Parsed:
        worker = self._take()
        try:
            parsed = worker.parse(capture, role)
        except (EOFError, OSError, pickle.UnpicklingError):
            return Parsed.failure(capture.url, _obituary(self._retire(worker)))
        self._idle.append(worker)
        return parsed

    def _take(self) -> "_Worker":
        with suppress(IndexError):
            while worker := self._idle.pop():
                if worker.recipe is self.recipe and worker.process.poll() is None:
                    return worker
                self._retire(worker)
        with self._guard:
            if self._closed:
                raise JujiaoError("the parse workers are closed")
            self._all.add(worker := _Worker(self.recipe, self._seconds))
            return worker

    def _retire(self, worker: "_Worker") -> int:
        with self._guard:
            self._all.discard(worker)
        return worker.stop()


class _Worker:
    def __init__(self, recipe: Recipe, seconds: float) -> None:
        self.recipe = recipe
        self.process = subprocess.Popen(
            # -P, so that a file in the current folder cannot stand in for a library.
            [sys.executable, "-P", "-m", "jujiao.crawl.worker", str(os.getpid())],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | _ONE_THREAD,
            # Ctrl-C is for the parent, which then stops in good order.
            start_new_session=True,
        )
        # A copy has no analyser yet, which could not be pickled.
        self._unsent: list[object] = [(replace(recipe), seconds)]

    def parse(self, capture: Capture, role: Role) -> Parsed:
        assert self.process.stdin and self.process.stdout
        for message in (*self._unsent, (capture, role)):
            pickle.dump(message, self.process.stdin, pickle.HIGHEST_PROTOCOL)
        self._unsent.clear()
        self.process.stdin.flush()
        parsed: Parsed = pickle.load(self.process.stdout)
        return parsed

    def stop(self) -> int:
        with suppress(OSError), self.process:
            pass
        return self.process.wait()


def _obituary(status: int) -> PageError:
    if status > 0:
        raise JujiaoError(f"a parse worker could not run (exit status {status})")
    if status == -signal.SIGALRM:
        return PageError(Cause.TOO_COMPLEX, "time")
    if status in (-signal.SIGABRT, -signal.SIGKILL):
        return PageError(Cause.TOO_COMPLEX, "memory")
    return PageError(Cause.CORRUPT, "it crashed the reader")
