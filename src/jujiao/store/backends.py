"""Where a collection's database, index and archive are. Unset, each is in its folder."""

import os
from dataclasses import dataclass, field, fields
from pathlib import Path

from jujiao.core.errors import JujiaoError
from jujiao.store.archive.folder import Archive, FolderArchive


def folder_at(typed: str | os.PathLike[str], base: Path = Path()) -> Path:
    """As a shell reads it: `~name` stays as it is where there is no such user."""
    return (base / os.path.expanduser(typed)).absolute()  # noqa: PTH111


@dataclass(frozen=True)
class Backends:
    """The URLs of a cluster's servers. None stands for the collection's own folder."""

    # A URL may hold a password.
    database: str | None = field(default=None, repr=False)
    index: str | None = field(default=None, repr=False)
    archive: str | None = field(default=None, repr=False)

    def open_archive(self, folder: Path) -> Archive:
        if not self.archive:
            return FolderArchive(folder / "warc")
        if self.archive.startswith("s3://"):
            from jujiao.store.archive.s3 import S3Archive

            return S3Archive(self.archive)
        if "://" in self.archive.removeprefix("file://"):
            raise JujiaoError("the archive must be given as s3://bucket/prefix or as a folder")
        return FolderArchive(folder_at(self.archive.removeprefix("file://"), folder))


BACKENDS = tuple(backend.name for backend in fields(Backends))
