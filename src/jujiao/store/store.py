"""The store's parts, opened together."""

from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from jujiao.core.errors import JujiaoError, PageError
from jujiao.core.pages import Capture
from jujiao.core.urls import id_of
from jujiao.store.archive import FolderArchive
from jujiao.store.config import SETTINGS, FolderConfig
from jujiao.store.curation import Curation
from jujiao.store.database import Database
from jujiao.store.decisions import Decisions
from jujiao.store.frontier import Frontier
from jujiao.store.ledger import Ledger
from jujiao.store.library import Library, Shelved
from jujiao.store.locks import is_locked, locked
from jujiao.store.reports import Reports
from jujiao.store.submissions import Submissions
from jujiao.store.warc import capture_in

DATABASE = "jujiao.sqlite"


@dataclass(frozen=True)
class Store:
    folder: Path
    database: Database
    archive: FolderArchive
    config: FolderConfig

    @classmethod
    def open(cls, folder: Path, create: bool) -> "Store":
        if create:
            folder.mkdir(parents=True, exist_ok=True)
        elif not cls.exists(folder):
            raise JujiaoError(f"there is no collection in {folder}")
        database = Database.embedded(folder / DATABASE)
        return cls(folder, database, FolderArchive(folder / "warc"), FolderConfig(folder))

    @staticmethod
    def exists(folder: Path) -> bool:
        return (folder / DATABASE).is_file() or (folder / SETTINGS).is_file()

    def job(self, name: str, wait: bool = True) -> AbstractContextManager[None]:
        """One process at a time does the job. Raises BlockingIOError if it will not wait."""
        return locked(self.folder / f"{name}.lock", wait)

    def recording(self) -> AbstractContextManager[None]:
        """Hold this from appending captures until they are recorded, so none is reclaimed."""
        return locked(self.folder / "recording.lock", shared=True)

    def member(self, shelved: Shelved) -> bytes:
        """A page's WARC record; empty if the page has been removed."""
        try:
            return self.archive.read(shelved.location) if shelved.location else b""
        except PageError:
            # Reclaiming space may have moved it since it was looked up.
            (moved,) = self.library.get([shelved.doc.id])
            return self.archive.read(moved.location) if moved.location else b""

    def capture(self, id: int) -> Capture | None:
        members = [self.member(shelved) for shelved in self.library.get([id])]
        return capture_in(members[0]) if any(members) else None

    def is_taken(self, job: str) -> bool:
        return is_locked(self.folder / f"{job}.lock")

    def find(self, url: str) -> Shelved | None:
        """The stored page at a URL, or at the end of its redirects."""
        found = self.library.get([id_of(url), self.reports.destination(url)])
        return next((shelved for shelved in found if shelved.live), None)

    def close(self) -> None:
        self.archive.close()
        self.database.close()

    @property
    def frontier(self) -> Frontier:
        return Frontier(self.database)

    @property
    def ledger(self) -> Ledger:
        return Ledger(self.database)

    @property
    def library(self) -> Library:
        return Library(self.database)

    @property
    def curation(self) -> Curation:
        return Curation(self.database)

    @property
    def decisions(self) -> Decisions:
        return Decisions(self.database)

    @property
    def reports(self) -> Reports:
        return Reports(self.database)

    @property
    def submissions(self) -> Submissions:
        return Submissions(self.database)
