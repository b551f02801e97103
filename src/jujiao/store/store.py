"""The store's parts, opened together."""

import secrets
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from jujiao.core.errors import JujiaoError, PageError
from jujiao.core.pages import Capture
from jujiao.core.urls import id_of
from jujiao.store.archive.folder import Archive
from jujiao.store.archive.warc import capture_in
from jujiao.store.backends import Places
from jujiao.store.config import SETTINGS, Config, FolderConfig
from jujiao.store.db.database import Database
from jujiao.store.db.locks import FolderLocks, Locks
from jujiao.store.decisions import Decisions
from jujiao.store.frontier.queue import Frontier
from jujiao.store.pages.derived import Curation
from jujiao.store.pages.duplicates import Groups
from jujiao.store.pages.graph import Graph
from jujiao.store.pages.reader import Library, Shelved
from jujiao.store.pages.writer import Ledger
from jujiao.store.reports import Reports
from jujiao.store.shared_config import SharedConfig
from jujiao.store.submissions import Submissions

DATABASE = "jujiao.sqlite"


@dataclass(frozen=True)
class Store:
    folder: Path
    database: Database
    archive: Archive
    config: Config
    locks: Locks
    places: Places

    @classmethod
    def open(cls, folder: Path, create: bool, places: Places | None = None) -> "Store":
        places = places or Places.of(folder)
        archive = places.open_archive(folder)
        if places.database:
            return cls._open_shared(folder, create, places, archive)
        if create:
            folder.mkdir(parents=True, exist_ok=True)
        elif not cls.exists(folder):
            raise JujiaoError(f"there is no collection in {folder}")
        database = Database.embedded(folder / DATABASE)
        database.migrate()
        return cls(folder, database, archive, FolderConfig(folder), FolderLocks(folder), places)

    @classmethod
    def _open_shared(cls, folder: Path, create: bool, places: Places, archive: Archive) -> "Store":
        from jujiao.store.db.postgres import Postgres

        database = Postgres(places.database or "")
        if not create and database.format() is None:
            raise JujiaoError(f"there is no collection in {database.name}")
        database.migrate()
        if not (places.index and places.archive):
            _claim_folder(database, folder)
        config = SharedConfig(database)
        config.adopt(FolderConfig(folder))
        return cls(folder, database, archive, config, database, places)

    @staticmethod
    def exists(folder: Path) -> bool:
        is_here = (folder / DATABASE).is_file() or (folder / SETTINGS).is_file()
        return is_here or bool(Places.of(folder).database)

    def recording(self) -> AbstractContextManager[None]:
        """Hold this from appending captures until they are recorded, so none is reclaimed."""
        return self.locks.hold("recording", shared=True)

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
    def groups(self) -> Groups:
        return Groups(self.database)

    @property
    def graph(self) -> Graph:
        return Graph(self.database)

    @property
    def decisions(self) -> Decisions:
        return Decisions(self.database)

    @property
    def reports(self) -> Reports:
        return Reports(self.database)

    @property
    def submissions(self) -> Submissions:
        return Submissions(self.database)


def _claim_folder(database: Database, folder: Path) -> None:
    """A cluster whose index or archive is in a folder works only from that one folder."""
    marker = folder / "home"
    if (home := database.blob("home")) is None:
        folder.mkdir(parents=True, exist_ok=True)
        if not marker.exists():
            marker.write_text(secrets.token_hex(8))
        database.set_blob("home", marker.read_bytes())
    elif not marker.exists() or marker.read_bytes() != home:
        raise JujiaoError(
            f"the index or archive of {database.name} is in another folder than {folder}; "
            "to work from several, set `index` and `archive` too"
        )
