"""The writer's connection to SQLite."""

import os
import sqlite3
import time
from collections.abc import Sequence
from contextlib import suppress

from gateway_project.audit.storage.statements import SQLITE
from gateway_project.logs import log_event


class DatabaseReplaced(Exception):
    """The files that this process has open are no longer the database, so what it writes there is lost."""


class SqliteConnection:
    def __init__(self, path: str, seconds: float) -> None:
        self._path = path
        self._log_path = f"{os.path.realpath(path)}-wal"
        self._seconds = seconds
        self._connection: sqlite3.Connection | None = None
        self._inode, self._size = _inode_and_size(path)
        self._log_inode = 0
        self._schema_version = 0
        self._replaced = False

    def commit(self, group: str, incidents: Sequence[tuple[str, str]]) -> None:
        deadline = time.monotonic() + self._seconds
        while True:
            try:
                self._write(self._connection or self._connect(), group, incidents)
            except sqlite3.OperationalError as error:
                if not error.sqlite_errorname.startswith("SQLITE_BUSY") or time.monotonic() > deadline:
                    raise
            else:
                # SQLite commits to a deleted file without complaint, so only a look afterwards can tell.
                return self._check_files()

    def close(self) -> None:
        if self._connection is not None:
            with suppress(DatabaseReplaced):
                self._check_files()
            self._connection.close()
        self._connection = None
        self._log_inode = 0  # SQLite removes it with its last connection.

    def _connect(self) -> sqlite3.Connection:
        self._check_files()
        # SQLite's own wait backs off to 100 ms between tries, so commit() repeats a short one instead.
        connection = sqlite3.connect(self._path, timeout=0.003, isolation_level=None)
        try:
            connection.execute("PRAGMA synchronous = FULL")  # A committed row survives a power cut too.
            (version,) = connection.execute("PRAGMA schema_version").fetchone()  # Opens the write-ahead log.
        except sqlite3.Error:
            connection.close()
            raise
        self._schema_version = self._schema_version or version
        self._log_inode, _size = _inode_and_size(self._log_path)
        self._connection = connection
        return connection

    @staticmethod
    def _write(connection: sqlite3.Connection, group: str, incidents: Sequence[tuple[str, str]]) -> None:
        if not incidents:
            connection.execute(SQLITE.requests, [group])
            return
        connection.execute("BEGIN IMMEDIATE")
        with connection:
            connection.executemany(SQLITE.incident, incidents)
            connection.execute(SQLITE.requests, [group])

    def _check_files(self) -> None:
        """It stays failed until a restart, as the worker's rules and keys still come from the old files."""
        if not self._replaced and not self._has_the_same_files():
            self._replaced = True
            log_event("audit_database_replaced", remedy="Restart the gateway.")
        if self._replaced:
            raise DatabaseReplaced

    def _has_the_same_files(self) -> bool:
        inode, size = _inode_and_size(self._path)
        if inode != self._inode or (
            self._log_inode and _inode_and_size(self._log_path)[0] != self._log_inode
        ):
            return False
        shrank, self._size = size < self._size, size
        # Either an older backup was copied into the file, or VACUUM ran, which counts as a change of schema.
        return not shrank or self._connection is None or self._schema_has_changed(self._connection)

    def _schema_has_changed(self, connection: sqlite3.Connection) -> bool:
        try:
            (version,) = connection.execute("PRAGMA schema_version").fetchone()
        except sqlite3.Error:
            return False
        before, self._schema_version = self._schema_version, version
        return bool(version > before)


def _inode_and_size(path: str) -> tuple[int, int]:
    try:
        status = os.stat(path)  # noqa: PTH116
    except FileNotFoundError:
        return 0, 0
    return status.st_ino, status.st_size
