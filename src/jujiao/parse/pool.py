"""A pool of parse workers, any of which may die without harm to the rest."""

import os
import signal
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
from jujiao.parse.pipeline import Parsed, Pipeline, ReadAs
from jujiao.process.children import Child, DiedError

BACKLOG_BYTES = 48 * 2**20
"""The most that is held between its arrival and its record."""
_BACKLOG_LOTS = 32
_LOT_PAGES = 64
_LOT_BYTES = 64 * 2**10
_MOST_WORKERS = 4

T = TypeVar("T")


class ParsePool:
    def __init__(self, pipeline: Pipeline, seconds: float = limits.PARSE_SECONDS) -> None:
        self.pipeline = pipeline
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
            self.submit(Capture("http://localhost/", b"<p>Ready</p>"), ReadAs.PAGE)

    def submit(self, capture: Capture, role: ReadAs = ReadAs.FILE) -> Future[Parsed]:
        return self._threads.submit(self._parse, capture, role)

    def map(self, jobs: Iterable[tuple[T, Capture]]) -> Iterator[tuple[T, Capture, Parsed]]:
        """Parse in order, reading ahead within the backlog's bounds."""
        ahead: deque[tuple[list[tuple[T, Capture]], Future[list[Parsed]]]] = deque()
        size = 0
        for lot in _lots(jobs):
            captures = [capture for _, capture in lot]
            ahead.append((lot, self._threads.submit(self._parse_all, captures, ReadAs.FILE)))
            size += sum(len(capture.body) for capture in captures)
            while size > BACKLOG_BYTES or len(ahead) > _BACKLOG_LOTS:
                lot, parsed = ahead.popleft()
                size -= sum(len(capture.body) for _, capture in lot)
                yield from ((*job, one) for job, one in zip(lot, parsed.result(), strict=True))
        for lot, parsed in ahead:
            yield from ((*job, one) for job, one in zip(lot, parsed.result(), strict=True))

    def _parse(self, capture: Capture, role: ReadAs) -> Parsed:
        return self._parse_all([capture], role)[0]

    def _parse_all(self, captures: list[Capture], role: ReadAs) -> list[Parsed]:
        worker = self._take()
        try:
            parsed: list[Parsed] = worker.ask(captures, role)
        except DiedError:
            error = _cause_of_death(self._retire(worker))
            if len(captures) > 1:  # One at a time, to learn which it was.
                return [self._parse(capture, role) for capture in captures]
            return [Parsed.failure(captures[0].url, error)]
        self._idle.append(worker)
        return parsed

    def _take(self) -> "_Worker":
        with suppress(IndexError):
            while worker := self._idle.pop():
                if worker.pipeline is self.pipeline and worker.process.poll() is None:
                    return worker
                self._retire(worker)
        with self._guard:
            if self._closed:
                raise JujiaoError("the parse workers are closed")
            self._all.add(worker := _Worker(self.pipeline, self._seconds))
            return worker

    def _retire(self, worker: "_Worker") -> int:
        with self._guard:
            self._all.discard(worker)
        return worker.stop()


class _Worker(Child):
    def __init__(self, pipeline: Pipeline, seconds: float) -> None:
        # A copy has no analyser yet, which could not be pickled.
        super().__init__("jujiao.parse.child", replace(pipeline), seconds)
        self.pipeline = pipeline


def _lots(jobs: Iterable[tuple[T, Capture]]) -> Iterator[list[tuple[T, Capture]]]:
    """Small pages travel together: waking a worker for each costs as much as reading it."""
    lot: list[tuple[T, Capture]] = []
    size = 0
    for job in jobs:
        lot.append(job)
        size += len(job[1].body)
        if size >= _LOT_BYTES or len(lot) == _LOT_PAGES:
            yield lot
            lot, size = [], 0
    if lot:
        yield lot


def _cause_of_death(status: int) -> PageError:
    if status > 0:
        raise JujiaoError(f"a parse worker could not run (exit status {status})")
    if status in (-signal.SIGPROF, -signal.SIGALRM):
        return PageError(Cause.TOO_COMPLEX, "time")
    if status in (-signal.SIGABRT, -signal.SIGKILL):
        return PageError(Cause.TOO_COMPLEX, "memory")
    return PageError(Cause.CORRUPT, "it crashed the reader")
