"""The store's parts, in one object."""

from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from jujiao.core.errors import PageError
from jujiao.core.pages import Capture
from jujiao.core.urls import id_of
from jujiao.store.archive.folder import Archive
from jujiao.store.archive.warc import capture_in
from jujiao.store.backends import Backends
from jujiao.store.db.database import Database
from jujiao.store.db.locks import Locks
from jujiao.store.decisions import Decisions
from jujiao.store.frontier.queue import Frontier
from jujiao.store.pages.derived import Derived
from jujiao.store.pages.duplicates import Duplicates
from jujiao.store.pages.graph import StoredLinks
from jujiao.store.pages.reader import PageReader, Shelved
from jujiao.store.pages.writer import PageWriter
from jujiao.store.reports import Reports
from jujiao.store.submissions import Submissions


@dataclass(frozen=True)
class Store:
    folder: Path
    database: Database
    archive: Archive
    locks: Locks
    backends: Backends

    def recording(self) -> AbstractContextManager[None]:
        """Hold this from appending captures until they are recorded, so none is reclaimed."""
        return self.locks.hold("recording", shared=True)

    def member(self, shelved: Shelved) -> bytes:
        """A page's WARC record; empty if the page has been removed."""
        try:
            return self.archive.read(shelved.location) if shelved.location else b""
        except PageError:
            # Reclaiming space may have moved it since it was looked up.
            (moved,) = self.reader.get([shelved.doc.id])
            return self.archive.read(moved.location) if moved.location else b""

    def capture(self, id: int) -> Capture | None:
        members = [self.member(shelved) for shelved in self.reader.get([id])]
        return capture_in(members[0]) if any(members) else None

    def find(self, url: str) -> Shelved | None:
        """The stored page at a URL, or at the end of its redirects."""
        found = self.reader.get([id_of(url), self.reports.destination(url)])
        return next((shelved for shelved in found if shelved.live), None)

    def close(self) -> None:
        self.archive.close()
        self.database.close()

    @property
    def frontier(self) -> Frontier:
        return Frontier(self.database)

    @property
    def writer(self) -> PageWriter:
        return PageWriter(self.database)

    @property
    def reader(self) -> PageReader:
        return PageReader(self.database)

    @property
    def derived(self) -> Derived:
        return Derived(self.database)

    @property
    def duplicates(self) -> Duplicates:
        return Duplicates(self.database)

    @property
    def graph(self) -> StoredLinks:
        return StoredLinks(self.database)

    @property
    def decisions(self) -> Decisions:
        return Decisions(self.database)

    @property
    def reports(self) -> Reports:
        return Reports(self.database)

    @property
    def submissions(self) -> Submissions:
        return Submissions(self.database)
