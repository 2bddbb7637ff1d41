"""A connection that gives up on a server that has frozen, which no socket option notices."""

from typing import Any

import psycopg
from psycopg.abc import RV, PQGen


class _Impatient(psycopg.Connection):
    patience: float

    def wait(self, gen: PQGen[RV], interval: float = 0.1, timeout: float | None = None) -> RV:
        return super().wait(gen, interval, timeout or self.patience)


def connect(parameters: dict[str, Any], seconds: float) -> psycopg.Connection:
    own = {"autocommit": True, "cursor_factory": psycopg.Cursor, "prepare_threshold": 0}
    connection = _Impatient.connect(**{**parameters, **own})
    connection.patience = seconds
    # The server gives up as well, so that what we abandon holds no lock and no connection slot.
    limit = int(seconds * 900)
    try:
        connection.execute(
            f"SET statement_timeout = {limit}; SET idle_in_transaction_session_timeout = {limit}",
            prepare=False,
        )
    except psycopg.Error:
        connection.close()
        raise
    return connection
