"""The two tables that are sealed, and their rows in the form in which they are signed."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import msgspec
from django.db import DatabaseError, DataError, NotSupportedError, connection
from django.db.models import Model, QuerySet

from gateway_project.audit import signing
from gateway_project.audit.models import ChangeSignature, Request
from gateway_project.audit.storage import batches, columns
from gateway_project.audit.storage.columns import JSON, NUMBER, REQUEST_COLUMNS, TEXT, TIME, ColumnType
from rules.models import Change

BELOW_EVERY_ID = -(2**63)
CHANGE_COLUMNS = {
    "id": NUMBER,
    "time": TIME,
    "user_id": NUMBER,
    "kind": TEXT,
    "object_id": TEXT,
    "object_name": TEXT,
    "action": TEXT,
    "reason": TEXT,
    "before": JSON,
    "after": JSON,
}


class StoredRow(msgspec.Struct, array_like=True, gc=False):
    """Nothing in it is trusted, not even its types."""

    id: int
    signature: Any
    in_progress: Any
    values: list[Any]

    @property
    def name(self) -> str:
        """The request ID, or the ID of a change."""
        return str(self.values[0])

    @property
    def time(self) -> int:
        """In microseconds since 1970."""
        return self.values[1] if isinstance(self.values[1], int) else 0

    @property
    def is_signed(self) -> bool:
        return signing.is_signed(columns.encode(self.values), self.signature)

    @property
    def digest(self) -> bytes:
        return hashlib.blake2b(columns.encode((self.values, self.signature)), digest_size=16).digest()


_unpack = msgspec.json.Decoder(list[StoredRow]).decode


@dataclass(frozen=True, eq=False)
class SealedTable:
    name: str
    model: type[Model]
    columns: dict[str, ColumnType]  # The first names a row, and the second is its time.
    signature_sql: str
    in_progress_sql: str

    def between(self, after_id: int, last_id: int, limit: int) -> list[StoredRow]:
        """The first rows of that range, in the order of their IDs."""
        rows = self.model._default_manager.filter(id__lte=last_id)
        if after_id != BELOW_EVERY_ID:
            rows = rows.filter(id__gt=after_id)
        return self._read(rows.order_by("id")[:limit]) if last_id > after_id else []

    def with_ids(self, ids: Iterable[int]) -> list[StoredRow]:
        return self._read(self.model._default_manager.filter(id__in=ids)) if (ids := list(ids)) else []

    def _read(self, rows: QuerySet) -> list[StoredRow]:
        values = batches.array(columns.reading(self.columns, connection.vendor))
        try:
            packed = batches.packed(rows, ["id", self.signature_sql, self.in_progress_sql, values])
            return sorted(_unpack(packed), key=lambda row: row.id)
        except (DatabaseError, msgspec.DecodeError) as error:
            if not _is_about_a_value(error):
                raise
        # Someone has stored what we never would, such as bytes for a text. Only that row must fail for it.
        ids = sorted(rows.values_list("id", flat=True))
        if len(ids) == 1:
            return [StoredRow(ids[0], None, False, ["", 0])]
        return self.with_ids(ids[: len(ids) // 2]) + self.with_ids(ids[len(ids) // 2 :])


def _is_about_a_value(error: Exception) -> bool:
    if connection.vendor == "sqlite":
        return getattr(error.__cause__, "sqlite_errorname", "SQLITE_ERROR") == "SQLITE_ERROR"
    return isinstance(error, DataError | NotSupportedError | msgspec.DecodeError)


REQUESTS = SealedTable("requests", Request, REQUEST_COLUMNS, "signature", "in_progress")
CHANGES = SealedTable(
    "changes",
    Change,
    CHANGE_COLUMNS,
    "(SELECT signature FROM audit_changesignature WHERE change_id = batch.id)",
    "false",
)
TABLES = {table.name: table for table in (REQUESTS, CHANGES)}


def sign_changes(ids: list[int], **_signal: Any) -> None:
    """Runs in the transaction that adds these lines to the change log."""
    ChangeSignature.objects.bulk_create(
        ChangeSignature(change_id=row.id, signature=signing.sign(columns.encode(row.values)))
        for row in CHANGES.with_ids(ids)
    )
