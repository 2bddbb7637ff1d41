"""Reads the requests that the roll-ups have yet to count."""

import time

import msgspec
from django.db import OperationalError, connection
from django.db.models import Max, QuerySet

from gateway_project.audit.models import Request
from gateway_project.audit.totals import Facts

SETTLE_SECONDS = 2.0

# The database packs a batch into one value. Row by row, each fetch would take the GIL from the event loop.
_COLUMNS = ", ".join(Facts.__struct_fields__[2:])
_PACK = {
    "sqlite": f"json_group_array(json_array(strftime('%%s', time), json(rules), {_COLUMNS}))",
    "postgresql": f"json_agg(json_build_array(floor(extract(epoch FROM time)), rules, {_COLUMNS}))::text",
}
_unpack = msgspec.json.Decoder(list[Facts], strict=False).decode

_WRITERS = """
    SELECT virtualtransaction FROM pg_locks
    WHERE relation = 'audit_request'::regclass AND mode = 'RowExclusiveLock' AND granted
      AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
      AND pid IS DISTINCT FROM pg_backend_pid()"""


def facts(requests: QuerySet[Request]) -> list[Facts]:
    inner, parameters = requests.query.sql_with_params()
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {_PACK[connection.vendor]} FROM ({inner}) AS batch", parameters)
        return _unpack(cursor.fetchone()[0] or "[]")


def settled_id(counted: int) -> int:
    """The highest ID below which no row can still appear."""
    newest: int = Request.objects.aggregate(newest=Max("id", default=0))["newest"]
    if newest <= counted or connection.vendor == "sqlite":
        return max(newest, counted)
    # PostgreSQL's writers commit out of order. One that holds a lower ID is among those at work now.
    deadline = time.monotonic() + SETTLE_SECONDS
    at_work = _writers()
    while at_work:
        if time.monotonic() > deadline:
            raise OperationalError("A transaction that writes to the audit is taking too long.")
        time.sleep(0.005)
        at_work &= _writers()
    return newest


def _writers() -> set[tuple[str]]:
    with connection.cursor() as cursor:
        cursor.execute(_WRITERS)
        return set(cursor.fetchall())
