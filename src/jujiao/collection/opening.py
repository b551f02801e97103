"""Opening a collection's store and settings, in its folder or on a cluster's servers."""

import secrets
from pathlib import Path

from jujiao.config.files import SETTINGS, ConfigFiles, FolderFiles, backends_of
from jujiao.config.shared import SharedFiles
from jujiao.core.errors import JujiaoError
from jujiao.store.backends import Backends
from jujiao.store.db.database import Database
from jujiao.store.db.locks import FolderLocks
from jujiao.store.store import Store

DATABASE = "jujiao.sqlite"


def exists(folder: Path) -> bool:
    is_here = (folder / DATABASE).is_file() or (folder / SETTINGS).is_file()
    return is_here or bool(backends_of(folder).database)


def open_store(folder: Path, create: bool, backends: Backends) -> tuple[Store, ConfigFiles]:
    """Open the store, migrating it if need be, and the files of settings that go with it."""
    archive = backends.open_archive(folder)
    if backends.database:
        from jujiao.store.db.postgres import Postgres

        server = Postgres(backends.database)
        if not create and server.format() is None:
            raise JujiaoError(f"there is no collection in {server.name}")
        server.migrate()
        if not (backends.index and backends.archive):
            _claim_folder(server, folder)
        shared = SharedFiles(server)
        shared.adopt(FolderFiles(folder))
        return Store(folder, server, archive, server, backends), shared
    if create:
        folder.mkdir(parents=True, exist_ok=True)
    elif not exists(folder):
        raise JujiaoError(f"there is no collection in {folder}")
    database = Database.embedded(folder / DATABASE)
    database.migrate()
    return Store(folder, database, archive, FolderLocks(folder), backends), FolderFiles(folder)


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
