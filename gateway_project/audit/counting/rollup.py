"""Adds new requests to the roll-ups, away from the request path.

Each request is counted exactly once, whichever workers run this and whenever they are killed: a batch's
counts and the Progress past it are saved in one transaction, and only if nobody else moved Progress first.
All of the reading and adding is done before that transaction, so it holds the database only briefly.
"""

from collections import defaultdict
from datetime import UTC, date, datetime, timedelta

import msgspec
from django.db import connection, transaction
from django.db.models import QuerySet
from django.utils import timezone

from gateway_project.audit import metrics
from gateway_project.audit.counting import totals
from gateway_project.audit.counting.periods import KEEP_HOURS, hour_start, midnight
from gateway_project.audit.counting.totals import Facts, Totals
from gateway_project.audit.models import Incident, Progress, Request, Summary, Usage
from gateway_project.audit.record import abandoned_before
from gateway_project.audit.storage import batches, columns

BATCH_ROWS = 1000
QUARTER_HOUR = 900_000_000  # In microseconds. Every time zone's hours start on one.
_USAGE_KEY = ["day", "caller", "entry_point", "tenant", "key_id"]
_USAGE_COUNTS = ["requests", "reveals", "confirmed_reveals"]
_CONVERTED = {name: columns.REQUEST_COLUMNS[name] for name in ("time", "rules", "restored")}
_unpack = msgspec.json.Decoder(list[Facts], strict=False).decode


def count_new_rows() -> bool:
    """The background job. Returns whether more requests are waiting."""
    behind = count_batch()
    if not behind and (instruments := metrics.instruments()):
        instruments.open_incidents.set(Incident.objects.filter(closed_at=None).count())
        instruments.roll_up_time.set_to_current_time()
    return behind


def count_batch() -> bool:
    """Returns whether more requests are waiting."""
    progress, _ = Progress.objects.get_or_create(pk=1)
    settled = batches.settled_id(Request, progress.last_id)
    requests = []
    if settled > progress.last_id:
        new = Request.objects.filter(id__gt=progress.last_id, id__lte=settled)
        requests = _facts(new.order_by("id")[:BATCH_ROWS])
    last_id = max((request.id for request in requests), default=progress.last_id)
    if progress.open_streams:
        requests += _facts(Request.objects.filter(id__in=progress.open_streams))

    # A stream is counted once it has ended, or once it is clear that its worker died.
    abandoned = abandoned_before() * 1e6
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
            usages, update_conflicts=True, unique_fields=_USAGE_KEY, update_fields=_USAGE_COUNTS
        )
    return progress.last_id < last_id < settled


def _facts(requests: QuerySet[Request]) -> list[Facts]:
    plain = Facts.__struct_fields__[len(_CONVERTED) :]
    return _unpack(batches.packed(requests, [*columns.reading(_CONVERTED, connection.vendor), *plain]))


def _summaries(requests: list[Facts]) -> list[Summary]:
    quarters: dict[tuple[int, str], Totals] = defaultdict(Totals)
    for request in requests:
        quarters[request.time // QUARTER_HOUR, request.entry_point].count(request)

    sums: dict[tuple[str, str, datetime], Totals] = defaultdict(Totals)
    recent = timezone.now() - timedelta(hours=KEEP_HOURS)
    for (quarter, entry_point), counted in quarters.items():
        moment = _quarter_start(quarter)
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
    quarters = {request.time // QUARTER_HOUR for request in requests}
    days = {quarter: timezone.localdate(_quarter_start(quarter)) for quarter in quarters}
    sums: dict[tuple[date, str, str, str, int], list[int]] = defaultdict(lambda: [0, 0, 0])
    for request in requests:
        day, key_id = days[request.time // QUARTER_HOUR], request.key_id or Usage.NO_KEY
        counts = sums[day, request.caller, request.entry_point, request.tenant, key_id]
        counts[0] += 1
        counts[1] += request.revealed
        counts[2] += bool(request.restored)

    stored = Usage.objects.filter(day__in=set(days.values()), tenant__in={key[3] for key in sums})
    for row in stored.values_list(*_USAGE_KEY, *_USAGE_COUNTS):
        key, earlier = row[: len(_USAGE_KEY)], row[len(_USAGE_KEY) :]
        if key in sums:
            sums[key] = [new + old for new, old in zip(sums[key], earlier, strict=True)]
    names = _USAGE_KEY + _USAGE_COUNTS
    return [Usage(**dict(zip(names, (*key, *counts), strict=True))) for key, counts in sums.items()]


def _quarter_start(quarter: int) -> datetime:
    return datetime.fromtimestamp(quarter * QUARTER_HOUR / 1e6, UTC)
