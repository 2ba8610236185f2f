"""The workspace's SQLite file, which threads and processes share."""

import sqlite3
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from tingzhun.core.errors import StorageError, WorkspaceError
from tingzhun.core.messages import Message
from tingzhun.workspace.storage.folder import DATABASE, keep_reserve, release_reserve

VERSION = 5

_APPLICATION = int.from_bytes(b"TZhn")
_BUSY_TIMEOUT = 30  # seconds to wait for another writer


class Database:
    def __init__(self, folder: Path, upgrades: Mapping[int, Callable[["Database"], None]]) -> None:
        """Open it. `upgrades` has the code that follows a format's SQL script, by its number."""
        self.folder, self._upgrades = folder, upgrades
        self._lock = threading.RLock()
        self.watchers: set[Callable[[], object]] = set()  # told of each of this process's writings
        with self._faults():
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with suppress(FileExistsError):  # SQLite gives its other files this one's mode
                (folder / DATABASE).touch(0o600, exist_ok=False)
        try:
            self._connect("NORMAL")
        except StorageError:
            # On a full disk, it has no room for the index by which processes share it.
            self._connect("EXCLUSIVE")

    def rows(self, query: str, *values: object) -> list[Any]:
        with self._lock, self._faults():
            return self._connection.execute(query, values).fetchall()

    def value(self, query: str, *values: object) -> Any:
        rows = self.rows(query, *values)
        return rows[0][0] if rows else None

    # These stand in for RETURNING, which the SQLite of Debian 11 and RHEL 9 lacks.
    def insert(self, query: str, *values: object) -> int:
        """Insert a row, and return its id."""
        with self._lock, self._faults():
            return int(self._connection.execute(query, values).lastrowid or 0)

    def write(self, query: str, *values: object) -> int:
        """Run a statement, and return the number of rows that it changed."""
        with self._lock, self._faults():
            return self._connection.execute(query, values).rowcount

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Write all or nothing, durably before it returns. Nested uses join the outer one."""
        with self._lock:
            if self._connection.in_transaction:
                yield
                return
            self.rows("BEGIN IMMEDIATE")
            try:
                yield
                self.rows("COMMIT")
            except BaseException:
                with suppress(sqlite3.Error):  # a full disk has rolled it back already
                    self._connection.rollback()
                raise
        self.wake_watchers()

    @contextmanager
    def deleting(self) -> Iterator[None]:
        """Open a transaction that has the reserved room, so that a full disk can be cleared."""
        with self._lock:
            release_reserve(self.folder)
            try:
                with self.transaction():
                    yield
            finally:
                keep_reserve(self.folder)

    def wake_watchers(self) -> None:
        for watcher in tuple(self.watchers):
            watcher()

    def scrub(self) -> None:
        """Empty the write-ahead log, so that it keeps no copy of what was deleted."""
        self.rows("PRAGMA wal_checkpoint(TRUNCATE)")

    def snapshot(self, path: Path) -> dict[str, bool]:
        """Copy the database to a new file. Return its audio files, and whether each is trashed."""
        try:
            with self._lock:
                self._connection.execute("VACUUM INTO ?", [str(path)])
        except sqlite3.OperationalError as error:  # a fault of the copy's disk, not of ours
            raise OSError(0, str(error)) from error
        with closing(sqlite3.connect(path)) as copy:
            copy.execute("PRAGMA journal_mode = WAL")
            return dict(copy.execute("SELECT audio, is_trashed FROM recordings"))

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    def _connect(self, locking: str) -> None:
        with self._faults():
            self._connection = sqlite3.connect(
                self.folder / DATABASE, _BUSY_TIMEOUT, isolation_level=None, check_same_thread=False
            )
        self._connection.row_factory = sqlite3.Row
        try:
            self.rows(f"PRAGMA locking_mode = {locking}")
            self._open()
        except BaseException:
            self.close()
            raise

    def _open(self) -> None:
        version = self._version()
        for pragma in (
            "foreign_keys = ON",
            "synchronous = FULL",
            "fullfsync = ON",
            "secure_delete = ON",
        ):
            self.rows(f"PRAGMA {pragma}")
        if version == VERSION:
            return
        # Changing the journal does not wait for other connections, as everything else does.
        for _ in range(100):
            with suppress(sqlite3.OperationalError):
                self._connection.execute("PRAGMA journal_mode = WAL")
                break
            time.sleep(0.05)
        with self.transaction():
            for number in range(self._version() + 1, VERSION + 1):
                script = Path(__file__).with_name(f"schema-{number}.sql").read_text("utf-8")
                for statement in script.split(";\n"):
                    self.rows(statement)
                if upgrade := self._upgrades.get(number):
                    upgrade(self)
            self.rows(f"PRAGMA application_id = {_APPLICATION}")
            self.rows(f"PRAGMA user_version = {VERSION}")
        if version:
            with suppress(StorageError):  # with no room for this, it stays as large as it was
                self.rows("VACUUM")
                self.scrub()

    def _version(self) -> int:
        [(version, application, tables)] = self.rows(
            "SELECT user_version, application_id, (SELECT count(*) FROM sqlite_master) "
            "FROM pragma_user_version, pragma_application_id"
        )
        if tables and application != _APPLICATION:
            raise WorkspaceError(Message("not_a_workspace", place=self.folder / DATABASE))
        if version > VERSION:
            raise WorkspaceError(
                Message("newer_workspace", place=self.folder, version=version, supported=VERSION)
            )
        return int(version)

    @contextmanager
    def _faults(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.IntegrityError, sqlite3.ProgrammingError):
            raise
        except (sqlite3.DatabaseError, OSError) as error:
            cause = getattr(error, "strerror", None) or error
            if "I/O" in str(cause):
                cause = Message("maybe_full", cause=cause)
            raise StorageError(Message("storage_fault", place=self.folder, cause=cause)) from error
        except OverflowError as error:
            raise WorkspaceError(Message("number_too_large")) from error
