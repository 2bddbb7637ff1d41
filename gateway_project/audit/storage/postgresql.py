"""The writer's connection to PostgreSQL, or to a pooler such as PgBouncer in front of it.

A commit is one message and one transaction. Its time limit is local to that transaction, because a pooler
hands the session to someone else afterwards.
"""

import os
import socket
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain
from typing import Any

import psycopg

from gateway_project.audit.storage.statements import POSTGRESQL

WATCH_SECONDS = 0.1
_PREPARE = f"PREPARE audit_requests(jsonb) AS {POSTGRESQL.requests % '$1'}"
_EXECUTE = "EXECUTE audit_requests(%s)"


class PostgresqlConnection:
    def __init__(self, parameters: dict[str, Any], seconds: float) -> None:
        own = {"autocommit": True, "cursor_factory": psycopg.ClientCursor, "prepare_threshold": None}
        self._parameters = parameters | own
        self._seconds = seconds
        # The server gives up just before we do, so that what we abandon holds no lock.
        self._limit = f"SET LOCAL statement_timeout = {int(seconds * 900)}"
        self._session: _Session | None = None
        self._requests = POSTGRESQL.requests

    def commit(self, group: str, incidents: Sequence[tuple[str, str]]) -> None:
        started = time.monotonic()
        if self._session is not None:
            try:
                return self._write(self._session, group, incidents)
            except psycopg.OperationalError:
                # A connection that died while it was idle fails at once, and says nothing about the database.
                if time.monotonic() - started > self._seconds / 4:
                    raise
                self.close()
        return self._write(self._connect(), group, incidents)

    def close(self) -> None:
        if self._session is not None:
            self._session.close()
        self._session = None

    def _connect(self) -> "_Session":
        session = self._session = _Session(self._parameters, self._seconds)
        # A prepared statement needs one server process. A pooler gives us any, and announces an invented ID.
        is_direct = session.execute("SELECT pg_backend_pid()").fetchone() == (session.announced_process,)
        if is_direct:
            session.execute(f"{self._limit}; {_PREPARE}")
        self._requests = _EXECUTE if is_direct else POSTGRESQL.requests
        return session

    def _write(self, session: "_Session", group: str, incidents: Sequence[tuple[str, str]]) -> None:
        statements = [self._limit, *[POSTGRESQL.incident] * len(incidents), self._requests]
        session.execute("; ".join(statements), [*chain.from_iterable(incidents), group])


class _Session:
    """Gives up on a server that has frozen, which no socket option notices, by shutting its socket."""

    def __init__(self, parameters: dict[str, Any], seconds: float) -> None:
        self._connection = psycopg.connect(**parameters)
        self._cursor = self._connection.cursor()
        self.announced_process = self._connection.info.backend_pid
        self._seconds = seconds
        self._deadline: float | None = None
        self._closed = threading.Event()
        watched = socket.socket(fileno=os.dup(self._connection.fileno()))
        threading.Thread(target=self._watch, args=[watched], name="audit-watchdog", daemon=True).start()

    def execute(self, statements: str, parameters: Sequence[str] | None = None) -> psycopg.Cursor:
        self._deadline = time.monotonic() + self._seconds
        try:
            return self._cursor.execute(statements, parameters)
        finally:
            self._deadline = None

    def close(self) -> None:
        self._closed.set()
        self._connection.close()

    def _watch(self, watched: socket.socket) -> None:
        with watched:
            while not self._closed.wait(WATCH_SECONDS):
                if (deadline := self._deadline) and time.monotonic() > deadline:
                    with suppress(OSError):
                        watched.shutdown(socket.SHUT_RDWR)
