"""Reads new rows in the background, without missing one and without slowing the event loop."""

import time

from django.db import OperationalError, connection
from django.db.models import Max, Model, QuerySet

SETTLE_SECONDS = 2.0

_ARRAY = {"sqlite": "json_array({})", "postgresql": "json_build_array({})"}
_PACK = {"sqlite": "json_group_array({})", "postgresql": "json_agg({})::text"}
_WRITERS = """
    SELECT virtualtransaction FROM pg_locks
    WHERE relation = %s::regclass AND mode = 'RowExclusiveLock' AND granted
      AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
      AND pid IS DISTINCT FROM pg_backend_pid()"""


class Unsettled(OperationalError):
    """A transaction that adds to the table is taking long."""


def array(expressions: list[str]) -> str:
    """The SQL for a JSON array of these."""
    return _ARRAY[connection.vendor].format(", ".join(expressions))


def packed(rows: QuerySet, expressions: list[str]) -> str:
    """A JSON array with an array for each row, in no particular order. The expressions read from `batch`.

    The database packs it, because row by row each fetch would take the GIL from the event loop.
    """
    inner, parameters = rows.query.sql_with_params()
    select = _PACK[connection.vendor].format(array(expressions))
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {select} FROM ({inner}) AS batch", parameters)
        return cursor.fetchone()[0] or "[]"


def newest_id(model: type[Model]) -> int:
    newest: int = model._default_manager.aggregate(newest=Max("id", default=0))["newest"]
    return newest


def settled_id(model: type[Model], after: int) -> int:
    """The highest ID below which no row can still appear. It is at least `after`."""
    newest = newest_id(model)
    if newest <= after or connection.vendor == "sqlite":
        return max(newest, after)
    # PostgreSQL's writers commit out of order. One that holds a lower ID is among those at work now.
    deadline = time.monotonic() + SETTLE_SECONDS
    at_work = _writers(model)
    while at_work:
        if time.monotonic() > deadline:
            raise Unsettled
        time.sleep(0.005)
        at_work &= _writers(model)
    return newest


def _writers(model: type[Model]) -> set[tuple[str]]:
    with connection.cursor() as cursor:
        cursor.execute(_WRITERS, [model._meta.db_table])
        return set(cursor.fetchall())
