"""The audit and the change log as JSON Lines, in constant memory."""

from collections.abc import Iterator
from typing import Any

import msgspec
from django.db.models import F, QuerySet

from gateway_project.audit.models import Request
from gateway_project.audit.reading import search
from gateway_project.audit.reading.filters import Filters
from gateway_project.audit.record import RuleHit
from gateway_project.audit.sealing.sealed_tables import CHANGE_COLUMNS
from gateway_project.audit.storage.columns import REQUEST_COLUMNS
from rules.models import Change

Line = dict[str, Any]

encode_lines = msgspec.json.Encoder().encode_lines


def matching(filters: Filters, *, changes: bool) -> QuerySet:
    """Of the filters, only the days apply to the change log."""
    return Change.objects.filter(**_between(filters)) if changes else filters.matching()


def json_lines(rows: QuerySet) -> Iterator[bytes]:
    """Oldest first, a batch at a time."""
    for batch in search.batches(as_dicts(rows)):
        yield encode_lines([finished(row) for row in batch])


def as_dicts(rows: QuerySet) -> QuerySet:
    if rows.model is Request:
        return rows.values("id", *REQUEST_COLUMNS)
    return rows.values(*CHANGE_COLUMNS, username=F("user__username"))


def finished(row: Line) -> Line:
    if "request_id" not in row:
        return row
    del row["id"]
    row["rules"] = [dict(zip(RuleHit.__struct_fields__, hit, strict=True)) for hit in row["rules"]]
    return row


def _between(filters: Filters) -> dict[str, Any]:
    start, end = filters.bounds()
    return {"time__gte": start, "time__lt": end}
