"""Adds new requests to the roll-ups, away from the request path.

Each request is counted exactly once, whichever workers run this and whenever they are killed: a batch's
counts and the Progress past it are saved in one transaction, and only if nobody else moved Progress first.
All of the reading and adding is done before that transaction, so it holds the database only briefly.
"""

import threading
import time
from collections import defaultdict
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta

from django.conf import settings
from django.db import Error, connection, transaction
from django.utils import timezone

from gateway_project.audit import metrics, totals, uncounted
from gateway_project.audit.models import Incident, Progress, Request, Summary, Usage
from gateway_project.audit.periods import KEEP_HOURS, hour_start, midnight
from gateway_project.audit.totals import Facts, Totals
from gateway_project.logs import log_exception

BATCH_ROWS = 1000
EVERY_SECONDS = 2.0
QUARTER_HOUR = 900  # Every time zone's hours start on one.


def keep_up(stop: threading.Event) -> None:
    behind = failing = False
    while not stop.wait(0.02 if behind else EVERY_SECONDS):
        try:
            behind, failing = count_batch(), False
            if not behind and (instruments := metrics.instruments()):
                instruments.open_incidents.set(Incident.objects.filter(closed_at=None).count())
                instruments.roll_up_time.set_to_current_time()
        except Exception as error:
            if not failing:
                log_exception("audit_roll_up_failed", error)
            behind, failing = False, True
        # An unused connection goes back to the pool, and a broken one is dropped.
        if failing or connection.vendor != "sqlite":
            with suppress(Error):
                connection.close()
    connection.close()


def catch_up() -> None:
    while count_batch():
        pass


def count_batch() -> bool:
    """Returns whether more requests are waiting."""
    progress, _ = Progress.objects.get_or_create(pk=1)
    settled = uncounted.settled_id(progress.last_id)
    requests = []
    if settled > progress.last_id:
        new = Request.objects.filter(id__gt=progress.last_id, id__lte=settled)
        requests = uncounted.facts(new.order_by("id")[:BATCH_ROWS])
    last_id = max((request.id for request in requests), default=progress.last_id)
    if progress.open_streams:
        requests += uncounted.facts(Request.objects.filter(id__in=progress.open_streams))

    # A stream is counted once it has ended, or once it is clear that its worker died.
    abandoned = time.time() - settings.UPSTREAM_DEADLINE_SECONDS - 60
    open_streams = {request.id for request in requests if request.in_progress and request.time > abandoned}
    if last_id == progress.last_id and open_streams == set(progress.open_streams):
        return False
    ended = [request for request in requests if request.id not in open_streams]
    summaries, usages = _summaries(ended), _usages(ended)

    with transaction.atomic():
        unmoved = Progress.objects.filter(pk=1, version=progress.version)
        if not unmoved.select_for_update(skip_locked=True).exists():
            return False  # Another worker is at it.
        unmoved.update(version=progress.version + 1, last_id=last_id, open_streams=sorted(open_streams))
        Summary.objects.bulk_create(
            summaries,
            update_conflicts=True,
            unique_fields=["span", "entry_point", "start"],
            update_fields=["totals"],
        )
        Usage.objects.bulk_create(
            usages,
            update_conflicts=True,
            unique_fields=["day", "caller", "entry_point", "tenant"],
            update_fields=["requests", "reveals"],
        )
    return progress.last_id < last_id < settled


def _summaries(requests: list[Facts]) -> list[Summary]:
    quarters: dict[tuple[int, str], Totals] = defaultdict(Totals)
    for request in requests:
        quarters[request.time // QUARTER_HOUR, request.entry_point].count(request)

    sums: dict[tuple[str, str, datetime], Totals] = defaultdict(Totals)
    recent = timezone.now() - timedelta(hours=KEEP_HOURS)
    for (quarter, entry_point), counted in quarters.items():
        moment = datetime.fromtimestamp(quarter * QUARTER_HOUR, UTC)
        starts = {Summary.Span.DAY: midnight(timezone.localdate(moment))}
        if moment > recent:
            starts[Summary.Span.HOUR] = hour_start(moment)
        for span, start in starts.items():
            for name in {entry_point, Summary.ALL}:
                sums[span, name, start].add(counted)

    spans, names, moments = ({key[part] for key in sums} for part in range(3))
    stored = Summary.objects.filter(span__in=spans, entry_point__in=names, start__in=moments)
    for row in stored:
        if (key := (row.span, row.entry_point, row.start)) in sums:
            sums[key].add(totals.decode(row.totals))
    return [
        Summary(span=span, entry_point=name, start=start, totals=totals.encode(counted))
        for (span, name, start), counted in sums.items()
    ]


def _usages(requests: list[Facts]) -> list[Usage]:
    days = {
        quarter: timezone.localdate(datetime.fromtimestamp(quarter * QUARTER_HOUR, UTC))
        for quarter in {request.time // QUARTER_HOUR for request in requests}
    }
    sums: dict[tuple[date, str, str, str], list[int]] = defaultdict(lambda: [0, 0])
    for request in requests:
        counts = sums[days[request.time // QUARTER_HOUR], request.caller, request.entry_point, request.tenant]
        counts[0] += 1
        counts[1] += request.revealed

    stored = Usage.objects.filter(day__in=set(days.values()), tenant__in={key[3] for key in sums})
    for row in stored.values_list("day", "caller", "entry_point", "tenant", "requests", "reveals"):
        if (key := row[:4]) in sums:
            sums[key][0] += row[4]
            sums[key][1] += row[5]
    return [
        Usage(day=day, caller=caller, entry_point=entry_point, tenant=tenant, requests=count, reveals=reveals)
        for (day, caller, entry_point, tenant), (count, reveals) in sums.items()
    ]
