"""Finds requests in a table of any size: no count, no offset, and a bound on the time that a page takes."""

import re
import time
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

from django.db.models import Q, QuerySet

from gateway_project.audit.hashing import keyed_hash
from gateway_project.audit.models import Request
from gateway_project.audit.reading.filters import HASHES, Filters, hashed

PAGE_ROWS = 50
STRETCH_ROWS = 50_000
SEARCH_SECONDS = 0.3
EXPORT_ROWS = 1000
REQUEST_ID = re.compile("[0-9a-f]{32}")
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)


class Position(NamedTuple):
    """A place in the order of the list."""

    time: datetime
    id: int = 0

    def __str__(self) -> str:
        return f"{(self.time - _EPOCH) // _MICROSECOND}_{self.id}"

    @classmethod
    def parse(cls, text: str) -> "Position | None":
        try:
            microseconds, row_id = map(int, text.split("_"))
            return cls(_EPOCH + microseconds * _MICROSECOND, row_id)
        except (ValueError, OverflowError):
            return None

    def earlier(self) -> Q:
        return Q(time__lte=self.time) & (Q(time__lt=self.time) | Q(id__lt=self.id))

    def later(self) -> Q:
        return Q(time__gte=self.time) & (Q(time__gt=self.time) | Q(id__gt=self.id))


class Page(NamedTuple):
    requests: list[Request]
    older: Position | None = None
    cut_short: bool = False


def page(filters: Filters, before: Position | None = None) -> Page:
    """Newest first. A search that finds little stops after SEARCH_SECONDS, and says where to resume."""
    deadline = time.monotonic() + SEARCH_SECONDS
    start, end = filters.bounds()
    upper = min(before or Position(end), Position(end))
    # An index alone narrows these down, so they need no stretches.
    indexed = any(filters.cleaned_data[name] for name in (*HASHES, "incident"))
    newest_first = Request.objects.order_by("-time", "-id")
    found: list[Request] = []
    while True:
        lower = start if indexed else max(start, _stretch_start(upper) or start)
        stretch = filters.narrow(newest_first.filter(upper.earlier(), time__gte=lower))
        ids = list(stretch.values_list("id", flat=True)[: PAGE_ROWS + 1 - len(found)])
        found += newest_first.filter(id__in=ids)
        if len(found) > PAGE_ROWS:
            del found[PAGE_ROWS:]
            return Page(found, Position(found[-1].time, found[-1].id))
        if lower == start:
            return Page(found)
        upper = Position(lower)
        if time.monotonic() > deadline:
            return Page(found, upper, cut_short=True)


def _stretch_start(upper: Position) -> datetime | None:
    """The time about STRETCH_ROWS requests earlier. IDs follow time closely enough to find it quickly."""
    top = (
        Request.objects.filter(upper.earlier()).order_by("-time", "-id").values_list("id", flat=True).first()
    )
    earlier = Request.objects.filter(id__lte=(top or 0) - STRETCH_ROWS).order_by("-id")
    start = earlier.values_list("time", flat=True).first()
    return start if start and start < upper.time else None


def batches(rows: QuerySet) -> Iterator[list[Any]]:
    """Oldest first, up to the newest row at the start. No query stays open between two batches."""
    newest = rows.model.objects.order_by("-time").values_list("time", flat=True).first()
    rest = rows = rows.filter(time__lte=newest or _EPOCH).order_by("time", "id")
    while batch := list(rest[:EXPORT_ROWS]):
        rest = rows.filter(Position(batch[-1]["time"], batch[-1]["id"]).later())
        yield batch


def identify(typed: str) -> dict[str, int]:
    """A request that stands for each filter in HASHES that the value matches, or the one with that ID."""
    digest = keyed_hash(typed)
    newest_first = Request.objects.order_by("-time").values_list("id", flat=True)
    found = {name: newest_first.filter(hashed(column, digest)).first() for name, column in HASHES.items()}
    # Only what can be a request ID goes into a query as it is, because a database may log its queries.
    if not any(found.values()) and REQUEST_ID.fullmatch(request_id := typed.strip().lower()):
        found["request"] = newest_first.filter(request_id=request_id).first()
    return {name: row_id for name, row_id in found.items() if row_id}
