"""The store on PostgreSQL: what differs from SQLite is only the connection, clock and locks."""

import threading
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import TYPE_CHECKING

from sqlalchemy import Connection, Double, cast, create_engine, event, func, make_url, select
from sqlalchemy.exc import ArgumentError, DBAPIError

from jujiao.core.errors import JujiaoError, UnavailableError
from jujiao.store.db.database import Database

if TYPE_CHECKING:
    import psycopg

_CONNECT_SECONDS = 10
_SILENT_SECONDS = 30
"""The server ends a session that holds a lock and is silent this long, as a frozen worker is."""
# No setting or lock outlasts a transaction, since behind PgBouncer the next has another session.
# A stricter default level would have a held lock keep old rows from being vacuumed.
_BEGIN = (
    "BEGIN ISOLATION LEVEL READ COMMITTED; "
    f"SET LOCAL idle_in_transaction_session_timeout = '{_SILENT_SECONDS}s'"
)
_RETRY_SECONDS = 0.2
_NAMESPACE = zlib.crc32(b"jujiao") >> 1

_held: ContextVar[tuple["_AdvisoryLock", ...]] = ContextVar("held", default=())


class Postgres(Database):
    """A cluster's database, whose advisory locks stand in for one machine's lock files."""

    is_shared = True
    clock = cast(func.extract("epoch", func.clock_timestamp()), Double)

    def __init__(self, location: str) -> None:
        try:
            url = make_url(location)
        except (ArgumentError, ValueError):
            url = None
        if url is None or not url.drivername.startswith("postgres"):
            raise JujiaoError("the database must be given as postgresql://user@host:port/name")
        try:
            engine = create_engine(
                url.set(drivername="postgresql+psycopg"),
                isolation_level="AUTOCOMMIT",
                pool_pre_ping=True,
                max_overflow=-1,
                connect_args={
                    "connect_timeout": _CONNECT_SECONDS,
                    "tcp_user_timeout": 1000 * _SILENT_SECONDS,
                    # A SQL_ASCII database would otherwise answer in bytes.
                    "client_encoding": "utf8",
                },
            )
        except ImportError:
            raise JujiaoError("PostgreSQL needs Jujiao's extra `cluster`") from None
        super().__init__(engine, f"PostgreSQL at {url.host}:{url.port or 5432}/{url.database}")
        event.listen(engine, "connect", self._prepare, insert=True)

    def _prepare(self, connection: "psycopg.Connection", _: object) -> None:
        encoding = connection.info.parameter_status("server_encoding")
        if encoding not in ("UTF8", "SQL_ASCII"):
            connection.close()
            raise JujiaoError(
                f"{self.name} has the encoding {encoding}, which can't hold all pages: "
                "create the database with ENCODING 'UTF8'"
            )
        backend = connection.execute("SELECT pg_backend_pid()").fetchone()
        connection.rollback()
        # Only a pooler names another process, and it may lose a prepared statement.
        if backend != (connection.info.backend_pid,):
            connection.prepare_threshold = None

    def _begin(self, sql: Connection) -> None:
        # A job whose lock was taken away while it was frozen must not write any more.
        for hold in _held.get():
            hold.check()
        sql.exec_driver_sql(_BEGIN)

    def _begin_migration(self, sql: Connection) -> None:
        sql.execute(select(func.pg_advisory_xact_lock(_NAMESPACE, _key("migration"))))

    @contextmanager
    def hold(self, job: str, wait: bool = True, shared: bool = False) -> Iterator[None]:
        with self.reading() as sql:
            hold = _AdvisoryLock(sql, job, shared)
            while not hold.take():
                if not wait:
                    raise BlockingIOError(job)
                time.sleep(_RETRY_SECONDS)
            token = _held.set((*_held.get(), hold))
            try:
                yield
            finally:
                _held.reset(token)
                hold.release()

    def is_held(self, job: str) -> bool:
        try:
            with self.hold(job, wait=False):
                return False
        except BlockingIOError:
            return True


def _key(job: str) -> int:
    return zlib.crc32(job.encode()) >> 1


class _AdvisoryLock:
    """An advisory lock, in a transaction that a thread keeps from falling silent."""

    def __init__(self, sql: Connection, job: str, shared: bool) -> None:
        self._sql, self._job = sql, job
        self._call = f"{'_shared' * shared}({_NAMESPACE}, {_key(job)})"
        self._turn = threading.Lock()
        self._released = threading.Event()

    def take(self) -> bool:
        """Take the lock, or return False at once if another has it."""
        self._sql.exec_driver_sql(_BEGIN)
        if not self._sql.exec_driver_sql(f"SELECT pg_try_advisory_xact_lock{self._call}").scalar():
            self._sql.rollback()
            return False
        threading.Thread(target=self._keep_alive, daemon=True).start()
        return True

    def check(self) -> None:
        """Raise if the session, and with it the lock, is gone."""
        with self._turn:
            if self._sql.invalidated:
                raise UnavailableError(f"the {self._job} lock was lost")
            self._sql.exec_driver_sql("SELECT 1")

    def release(self) -> None:
        with self._turn, suppress(DBAPIError):
            self._released.set()
            if not self._sql.invalidated:
                self._sql.rollback()

    def _keep_alive(self) -> None:
        while not self._released.wait(_SILENT_SECONDS / 6):
            with self._turn, suppress(DBAPIError):
                if not (self._released.is_set() or self._sql.invalidated):
                    self._sql.exec_driver_sql("SELECT 1")
