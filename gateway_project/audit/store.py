"""The writer's own connection. It is outside Django's pool, so busy pages can't starve it."""

import sqlite3
import time
from collections.abc import Sequence
from contextlib import suppress
from operator import itemgetter
from typing import Any

import msgspec
from django.db import connection as django_connection

from gateway_project.audit import statements
from gateway_project.audit.record import RequestRecord
from masking.rule import CREDENTIAL, Action

WRITE_SECONDS = 4.0
_TOO_LONG_TO_INDEX = "54000"


class BadRow(Exception):
    """The database works, but refuses something in this group."""


class Store:
    def __init__(self) -> None:
        self._connection: Any = None
        self._sqlite = django_connection.vendor == "sqlite"
        self._sql = statements.SQLITE if self._sqlite else statements.POSTGRESQL
        driver = django_connection.Database  # type: ignore[attr-defined]
        self._refusals = (driver.DataError, driver.IntegrityError, TypeError, ValueError)

    def write(self, records: Sequence[RequestRecord]) -> None:
        """Commits all of the records or none of them."""
        started = time.monotonic()
        may_be_stale = self._connection is not None
        while True:
            try:
                return self._write(records)
            except Exception as error:
                waited = time.monotonic() - started
                if _is_busy(error) and waited < WRITE_SECONDS:
                    continue
                self.close()
                if isinstance(error, self._refusals) or getattr(error, "sqlstate", "") == _TOO_LONG_TO_INDEX:
                    raise BadRow from error
                # A connection that died while it was idle fails at once, and says nothing about the database.
                if not may_be_stale or waited > WRITE_SECONDS / 4:
                    raise
                may_be_stale = False

    def close(self) -> None:
        connection, self._connection = self._connection, None
        if connection is not None:
            with suppress(Exception):
                connection.close()

    def _write(self, records: Sequence[RequestRecord]) -> None:
        group = {"group": msgspec.json.encode(records).decode()}
        if self._connection is None:
            self._connection = self._connect()
        execute = self._connection.execute
        incidents = [incident for record in records if record.error for incident in _incidents(record)]
        if not incidents:
            execute(self._sql.requests, group)
            return
        execute(self._sql.begin)
        # Every node takes its locks in one order.
        for incident in sorted(incidents, key=itemgetter("rule_id", "caller", "entry_point", "tenant")):
            execute(self._sql.incident, incident)
        execute(self._sql.requests, group)
        execute("COMMIT")

    def _connect(self) -> Any:
        parameters = django_connection.get_connection_params()
        if not self._sqlite:
            from gateway_project.audit.postgresql import connect

            return connect(parameters, WRITE_SECONDS)
        # SQLite's own wait backs off to 100 ms between tries, so write() repeats a short one instead.
        connection = sqlite3.connect(parameters["database"], uri=True, timeout=0.003, isolation_level=None)
        connection.execute("PRAGMA synchronous = FULL")  # A committed row survives a power cut too.
        return connection


def _is_busy(error: Exception) -> bool:
    return str(getattr(error, "sqlite_errorname", "")).startswith("SQLITE_BUSY")


def _incidents(record: RequestRecord) -> list[dict[str, Any]]:
    fired = {
        hit.rule_id for hit in record.rules if (hit.data_class, hit.action) == (CREDENTIAL, Action.BLOCK)
    }
    return [{"rule_id": rule_id, **msgspec.structs.asdict(record)} for rule_id in fired]
