"""Stopping before the collection outgrows its limit, or the disk is full."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from jujiao.core.reports import Ending

_LEFT_FREE = 200 * 2**20
# What a character of text comes to in the index, with room for a merge.
_INDEX_BYTES = 8
# A body is kept in the archive, the database and the index.
_COPIES = 12


def size_of(folder: Path) -> int:
    size = 0
    for root, _, names in os.walk(folder):
        for name in names:
            with suppress(FileNotFoundError):  # The index deletes files as it merges.
                size += Path(root, name).stat().st_size
    return size


class Disk:
    """Measuring is slow, so each measurement grants an allowance of bytes to fetch."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.allowance = 0

    def measure(self, limit: int, unindexed: int) -> Ending | None:
        self._folder.mkdir(parents=True, exist_ok=True)
        size = size_of(self._folder)
        owed = _INDEX_BYTES * unindexed
        to_limit = limit - size - owed - limit // 20
        # Merging the index can need as much room again as it has.
        to_full = shutil.disk_usage(self._folder).free - owed - _LEFT_FREE - size // 4
        self.allowance = min(to_limit, to_full) // _COPIES
        if self.allowance > 0:
            return None
        return Ending.DISK_LIMIT if to_limit <= to_full else Ending.DISK_FULL
