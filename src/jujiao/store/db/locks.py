"""Jobs that one process does at a time. The lock of a process that dies is freed."""

import fcntl
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

_GLANCE_SECONDS = 0.02


class Locks(Protocol):
    """Named locks across all processes that use a collection."""

    def hold(
        self, job: str, wait: bool = True, shared: bool = False
    ) -> AbstractContextManager[None]:
        """Raises BlockingIOError if it is taken and the caller will not wait."""

    def is_held(self, job: str) -> bool: ...


@dataclass(frozen=True)
class FolderLocks:
    """Locks on files in the collection's folder."""

    folder: Path

    @contextmanager
    def hold(self, job: str, wait: bool = True, shared: bool = False) -> Iterator[None]:
        mode = fcntl.LOCK_SH if shared else fcntl.LOCK_EX
        (self.folder / "locks").mkdir(exist_ok=True)
        with (self.folder / "locks" / job).open("a") as file:
            try:
                fcntl.flock(file, mode | (0 if wait else fcntl.LOCK_NB))
            except BlockingIOError:
                # Someone may only have been looking whether it is held.
                time.sleep(_GLANCE_SECONDS)
                fcntl.flock(file, mode | fcntl.LOCK_NB)
            yield

    def is_held(self, job: str) -> bool:
        try:
            with self.hold(job, wait=False, shared=True):
                return False
        except BlockingIOError:
            return True
