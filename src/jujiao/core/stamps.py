"""Noticing that a file has changed, cheaply enough to ask at every search."""

import os

Stamp = tuple[int, int, int] | None


def stamp_of(path: str) -> Stamp:
    """None if there is no such file. It is one system call, as each one makes threads change."""
    try:
        found = os.stat(path)  # noqa: PTH116 (a Path takes longer to build than the call takes)
    except (FileNotFoundError, NotADirectoryError):
        return None
    return found.st_mtime_ns, found.st_size, found.st_ino
