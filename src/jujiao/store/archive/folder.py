"""The folder of WARC files. Each writer appends to a file of its own."""

import fcntl
import os
import secrets
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from io import FileIO
from itertools import accumulate
from pathlib import Path
from typing import Protocol

from jujiao.core.causes import Cause
from jujiao.core.errors import PageError
from jujiao.store.archive.warc import whole_members

SUFFIX = ".warc.gz"
_FILE_BYTES = 128 * 2**20
_MARKER = ".open"


@dataclass(frozen=True, slots=True)
class Location:
    """Where a WARC record lies in the archive."""

    file: str
    offset: int
    length: int


def new_name() -> str:
    """Return a name for a WARC file that no other writer will choose."""
    return f"{datetime.now(UTC):%Y%m%d%H%M%S}-{secrets.token_hex(8)}{SUFFIX}"


def locate(file: str, start: int, members: Sequence[bytes]) -> list[Location]:
    """Return the locations of records that were written one after another from `start`."""
    offsets = accumulate(map(len, members), initial=start)
    return [Location(file, at, len(member)) for at, member in zip(offsets, members, strict=False)]


class Archive(Protocol):
    """Keeps WARC records, each a gzip member, in files that only ever grow."""

    def append(self, members: Sequence[bytes]) -> list[Location]:
        """Write the records, and return their locations once they are durable."""

    def read(self, location: Location) -> bytes: ...

    def finished_files(self) -> dict[str, int]:
        """The size of each file that nobody appends to."""

    def delete(self, file: str) -> None: ...

    def close(self) -> None:
        """Finish the open file. The next append starts another."""


class FolderArchive:
    """An archive in a local or shared folder."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._open: _OpenFile | None = None
        self._turn = threading.Lock()

    def append(self, members: Sequence[bytes]) -> list[Location]:
        if not members:
            return []
        with self._turn:
            if self._open and self._open.size >= _FILE_BYTES:
                self._close()
            if self._open is None:
                self._folder.mkdir(parents=True, exist_ok=True)
                self._mend()
                self._open = _OpenFile(self._folder / new_name())
            start = self._open.size
            self._open.append(b"".join(members))
            return locate(self._open.path.name, start, members)

    def read(self, location: Location) -> bytes:
        try:
            with (self._folder / location.file).open("rb") as file:
                return os.pread(file.fileno(), location.length, location.offset)
        except FileNotFoundError:
            raise PageError(Cause.CORRUPT, f"{location.file} is missing") from None

    def finished_files(self) -> dict[str, int]:
        self._mend()
        return {
            path.name: path.stat().st_size
            for path in self._folder.glob(f"*{SUFFIX}")
            if not path.with_suffix(_MARKER).exists()
        }

    def delete(self, file: str) -> None:
        (self._folder / file).unlink(missing_ok=True)

    def close(self) -> None:
        with self._turn:
            self._close()

    def _close(self) -> None:
        if self._open:
            self._open.close()
            self._open = None

    def _mend(self) -> None:
        """Cut the torn tail off each file whose writer died, so that other tools can read it."""
        for marker in self._folder.glob(f"*{_MARKER}"):
            path = marker.with_suffix(".gz")
            try:
                with marker.open("r+b") as note:
                    fcntl.flock(note, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    with path.open("r+b") as file:
                        sound = file.seek(_sound_size(note.read(), path))
                        size = file.truncate(sound + whole_members(file.read()))
                    if not size:
                        path.unlink()
                    marker.unlink()
            except (BlockingIOError, FileNotFoundError):
                continue


def _sound_size(note: bytes, path: Path) -> int:
    """A power cut may blank a marker, and a backup may copy it later than its file."""
    return int(note) if note.isdigit() and int(note) <= path.stat().st_size else 0


class _OpenFile:
    """Its marker is locked while it is written, and says how much of it is known to be sound."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.size = 0
        self._marker = FileIO(path.with_suffix(_MARKER), "x")
        fcntl.flock(self._marker, fcntl.LOCK_EX)
        self._file = FileIO(path, "x")
        folder = os.open(path.parent, os.O_RDONLY)
        os.fsync(folder)
        os.close(folder)

    def append(self, data: bytes) -> None:
        written = 0
        try:
            while written < len(data):
                written += os.pwrite(self._file.fileno(), data[written:], self.size + written)
            os.fsync(self._file)
        except OSError:
            self._file.truncate(self.size)
            raise
        self.size += written
        os.pwrite(self._marker.fileno(), b"%020d" % self.size, 0)

    def close(self) -> None:
        self._file.close()
        if not self.size:
            self.path.unlink()
        self.path.with_suffix(_MARKER).unlink(missing_ok=True)
        self._marker.close()
