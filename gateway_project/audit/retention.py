"""Deletes what is past the retention period, in steps short enough for the writer to get in between."""

import time
from collections.abc import Iterator
from datetime import datetime, timedelta

from django.db.models import QuerySet
from django.utils import timezone

from gateway_project.audit.counting.periods import KEEP_HOURS, midnight
from gateway_project.audit.models import Incident, Request, Seal, Summary, Usage
from gateway_project.audit.sealing import sealer
from gateway_project.audit.sealing.sealed_tables import REQUESTS

STEP_ROWS = 500
PAUSE_SECONDS = 0.005  # Longer than the writer waits between two tries.


def cutoff(days: int) -> datetime:
    """Whole days go, so that the roll-ups still match the rows that stay."""
    return midnight(timezone.localdate() - timedelta(days=days))


def expired_requests(before: datetime) -> QuerySet[Request]:
    return Request.objects.filter(time__lt=before).order_by("time")


def purge(before: datetime) -> Iterator[int]:
    """Yields the number of requests that each step deleted. Open incidents stay, however old."""
    sealer.allow_purge(before)
    yield from _delete(expired_requests(before))
    first_seal = sealer.release_purged_seals(before)
    stale_hours = timezone.now() - timedelta(hours=KEEP_HOURS + 1)
    for expired in (
        Seal.objects.filter(chain=REQUESTS.name, number__lt=first_seal).order_by("number"),
        Incident.objects.filter(closed_at__lt=before),
        Usage.objects.filter(day__lt=timezone.localdate(before)),
        Summary.objects.filter(start__lt=before),
        Summary.objects.filter(span=Summary.Span.HOUR, start__lt=stale_hours),
    ):
        sum(_delete(expired))


def _delete(rows: QuerySet) -> Iterator[int]:
    while ids := list(rows.values_list("id", flat=True)[:STEP_ROWS]):
        started = time.monotonic()
        deleted, _ = rows.model.objects.filter(id__in=ids).delete()
        time.sleep(max(time.monotonic() - started, PAUSE_SECONDS))
        yield deleted
