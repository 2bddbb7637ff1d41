"""Signs and commits groups of rows, outside Django's pool so that busy pages can't starve it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from django.db import connection as django_connection

from gateway_project.audit.record import RequestRecord
from gateway_project.audit.signing import sign
from gateway_project.audit.storage.columns import encode, plain_values
from gateway_project.audit.storage.sqlite import SqliteConnection
from masking.rule import CREDENTIAL, Action

if TYPE_CHECKING:
    from gateway_project.audit.storage.postgresql import PostgresqlConnection

WRITE_SECONDS = 4.0
_TOO_LONG_TO_INDEX = "54000"


class BadRow(Exception):
    """The database works, but refuses something in this group."""


class Store:
    def __init__(self) -> None:
        self._connection = _new_connection()
        driver = django_connection.Database  # type: ignore[attr-defined]
        self._refusals = (driver.DataError, driver.IntegrityError, TypeError, ValueError, OverflowError)

    def write(self, records: Sequence[RequestRecord]) -> None:
        """Commits all of the records, with the incidents that they open, or none of them."""
        try:
            rows = [plain_values(record) for record in records]
            for row in rows:
                row.append(sign(encode(row)))
            self._connection.commit(encode(rows).decode(), _incidents(records))
        except Exception as error:
            self.close()
            if isinstance(error, self._refusals) or getattr(error, "sqlstate", "") == _TOO_LONG_TO_INDEX:
                raise BadRow from error
            raise

    def close(self) -> None:
        self._connection.close()


def _new_connection() -> "SqliteConnection | PostgresqlConnection":
    parameters = django_connection.get_connection_params()
    if django_connection.vendor == "sqlite":
        return SqliteConnection(parameters["database"], WRITE_SECONDS)
    # psycopg is large, and a gateway on SQLite never needs it.
    from gateway_project.audit.storage.postgresql import PostgresqlConnection

    return PostgresqlConnection(parameters, WRITE_SECONDS)


def _incidents(records: Sequence[RequestRecord]) -> list[tuple[str, str]]:
    """Each credential rule that fired, with its request's row."""
    fired = [
        (rule_id, record)
        for record in records
        if record.error
        for rule_id in {
            hit.rule_id for hit in record.rules if hit.data_class == CREDENTIAL and hit.action == Action.BLOCK
        }
    ]
    # Every node takes its locks in one order.
    fired.sort(key=lambda pair: (pair[0], pair[1].caller, pair[1].entry_point, pair[1].tenant))
    return [(rule_id, encode(plain_values(record)).decode()) for rule_id, record in fired]
