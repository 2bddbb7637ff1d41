"""A row as a list of plain values, which is the form in which it is sent to the database and signed.

Reading a row gives back exactly the list that was written, on either database, so times and latencies are
whole microseconds in it. Stored signatures and seals depend on this form: it can only be added to, in a way
that leaves the lists of older rows as they are.
"""

from typing import Any, NamedTuple

import msgspec

from gateway_project.audit.record import RequestRecord


class Conversion(NamedTuple):
    """SQL templates between a column and its plain value."""

    store: str  # From the item at `{index}` of the JSON array `value`.
    read: str  # From the column `{name}`.


class ColumnType(NamedTuple):
    sqlite: Conversion
    postgresql: Conversion


_ITEM = "json_extract(value, '$[{index}]')"
# SQLite compares times as text, so they are spelt exactly as Django spells them, and no other spelling reads.
_SQLITE_STORE_TIME = f"replace(strftime('%Y-%m-%d %H:%M:%f000', {_ITEM} / 1e6, 'unixepoch'), '.000000', '')"
_SQLITE_READ_TIME = """CASE WHEN length({name}) IN (19, 26) AND substr({name}, 11, 1) = ' '
    THEN strftime('%%s', substr({name}, 1, 19)) * 1000000 + substr({name}, 21) END"""

TEXT = ColumnType(Conversion(_ITEM, "{name}"), Conversion("value ->> {index}", "{name}"))
NUMBER = ColumnType(Conversion(_ITEM, "{name}"), Conversion("(value ->> {index})::bigint", "{name}"))
FLAG = ColumnType(Conversion(_ITEM, "{name}"), Conversion("(value ->> {index})::bool", "{name}::int"))
JSON = ColumnType(Conversion(_ITEM, "json({name})"), Conversion("value -> {index}", "{name}"))
MILLISECONDS = ColumnType(
    Conversion(f"{_ITEM} / 1e3", "CAST(round({name} * 1000) AS integer)"),
    Conversion("(value ->> {index})::float8 / 1000", "round({name} * 1000)::bigint"),
)
TIME = ColumnType(
    Conversion(_SQLITE_STORE_TIME, _SQLITE_READ_TIME),
    Conversion(
        "to_timestamp((value ->> {index})::float8 / 1e6)", "(extract(epoch FROM {name}) * 1e6)::bigint"
    ),
)

REQUEST_COLUMNS = {
    "request_id": TEXT,
    "time": TIME,
    "tenant": TEXT,
    "caller": TEXT,
    "entry_point": TEXT,
    "key_id": NUMBER,
    "subject_hash": TEXT,
    "ticket_hash": TEXT,
    "release": NUMBER,
    "model": TEXT,
    "providers": JSON,
    "tools": JSON,
    "rules": JSON,
    "permission": TEXT,
    "revealed": FLAG,
    "restored": JSON,
    "upstream_called": FLAG,
    "streamed": FLAG,
    "in_progress": FLAG,
    "status": NUMBER,
    "error": TEXT,
    "prompt_tokens": NUMBER,
    "completion_tokens": NUMBER,
    "detection_ms": MILLISECONDS,
    "upstream_ms": MILLISECONDS,
    "total_ms": MILLISECONDS,
}

# Sorted, because PostgreSQL does not keep the order of an object's keys.
encode = msgspec.json.Encoder(order="deterministic").encode


def plain_values(record: RequestRecord) -> list[Any]:
    """In the order of REQUEST_COLUMNS. It is spelt out, as a loop would take several times as long."""
    return [
        record.request_id,
        round(record.time * 1000) * 1000,  # SQLite's date functions keep milliseconds.
        record.tenant,
        record.caller,
        record.entry_point,
        record.key_id,
        record.subject_hash,
        record.ticket_hash,
        record.release,
        record.model,
        record.providers,
        record.tools,
        record.rules,
        record.permission,
        1 if record.revealed else 0,
        record.restored,
        1 if record.upstream_called else 0,
        1 if record.streamed else 0,
        1 if record.in_progress else 0,
        record.status,
        record.error,
        record.prompt_tokens,
        record.completion_tokens,
        round(record.detection_ms * 1000),
        round(record.upstream_ms * 1000),
        round(record.total_ms * 1000),
    ]


def reading(columns: dict[str, ColumnType], vendor: str) -> list[str]:
    """The SQL that gives each column's plain value."""
    return [getattr(kind, vendor).read.format(name=f'"{name}"') for name, kind in columns.items()]
