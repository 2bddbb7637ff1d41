import math
import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import msgspec
import pytest
from django.db import OperationalError, connection, transaction
from django.utils import timezone
from hypothesis import given
from hypothesis import settings as examples
from hypothesis import strategies as st
from msgspec.structs import replace

from gateway_project.audit import usage
from gateway_project.audit.admin import figures
from gateway_project.audit.counting import periods, rollup, totals
from gateway_project.audit.models import Request, Summary, Usage
from gateway_project.audit.storage import batches
from tests.gateway_project.audit.records import answered, count_everything, history, store

pytestmark = pytest.mark.django_db(transaction=True)


def counted(period="30d", entry_point=""):
    return totals.summed(figures.by_step(periods.offered()[period], entry_point))


def in_threads(*jobs):
    def run(job):
        try:
            job()
        finally:
            connection.close()

    with ThreadPoolExecutor(len(jobs)) as threads:
        list(threads.map(run, jobs))


@pytest.mark.parametrize("zone", ["UTC", "Asia/Kathmandu"])
def test_the_roll_ups_equal_the_rows_however_many_workers_count(settings, monkeypatch, zone):
    settings.TIME_ZONE = zone
    monkeypatch.setattr(rollup, "BATCH_ROWS", 70)
    records = store(*history(600, 5, random.Random(1)))
    in_threads(*[count_everything] * 3)
    count_everything()

    whole = counted()
    assert whole.requests == 600
    assert whole.errors == Counter(record.error for record in records if record.error)
    assert whole.reveals == sum(record.revealed for record in records)
    assert whole.values["PHONE", "replace"] == sum(
        hit.count for record in records for hit in record.rules if hit.data_class == "PHONE"
    )
    assert counted(entry_point="desk-3").requests == sum(record.entry_point == "desk-3" for record in records)
    for name in ("24h", "7d"):
        period = periods.offered()[name]
        edges = zip(period.starts, [*period.starts[1:], period.end], strict=True)
        expected = [Request.objects.filter(time__gte=start, time__lt=end).count() for start, end in edges]
        assert [step.requests for step in figures.by_step(period)] == expected
    by_key = Counter()
    for row in usage.reports()["30d"].by_month():
        by_key[row.caller, row.entry_point, row.tenant, row.key_id or None] += row.requests
    assert by_key == Counter((r.caller, r.entry_point, r.tenant, r.key_id) for r in records)
    assert whole.restored == {"PHONE": whole.reveals, "NAME": 2 * whole.reveals}
    assert whole.completion_tokens["jwt", "stand-in"] == sum(
        record.completion_tokens or 0 for record in records if record.caller == "jwt"
    )


def test_a_worker_that_loses_the_race_saves_nothing(monkeypatch):
    store(answered())
    usages = rollup._usages

    def overtaken(requests):
        monkeypatch.undo()
        count_everything()
        return usages(requests)

    monkeypatch.setattr(rollup, "_usages", overtaken)
    count_everything()
    assert counted().requests == Usage.objects.get().requests == 1


def test_a_failure_half_way_is_counted_once_next_time(monkeypatch):
    store(answered())
    monkeypatch.setattr(Usage.objects, "bulk_create", lambda *_, **__: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        count_everything()
    monkeypatch.undo()
    count_everything()
    assert counted().requests == Usage.objects.get().requests == 1


def test_a_row_that_commits_after_a_later_one_is_not_skipped(monkeypatch):
    (first,) = store(answered())
    if connection.vendor == "sqlite":
        # Its one writer at a time commits in order of ID, so only a row's time can be out of order.
        count_everything()
        store(answered(), answered(time=first.time - 86400))
    else:
        with transaction.atomic():
            slow = Request.objects.get()
            slow.pk, slow.request_id = None, "slow"
            slow.save()
            store(answered())
            monkeypatch.setattr(batches, "SETTLE_SECONDS", 0.05)
            with pytest.raises(OperationalError):
                in_threads(count_everything)
    count_everything()
    assert counted().requests == 3


def test_a_stream_is_counted_once_with_how_it_ended():
    stream, _plain = store(answered(streamed=True, in_progress=True), answered())
    count_everything()
    assert counted().requests == 1
    store(replace(stream, in_progress=False, error="upstream_incomplete"))
    count_everything()
    count_everything()
    assert (counted().requests, counted().errors) == (2, {"upstream_incomplete": 1})


def test_a_stream_whose_worker_died_is_counted_after_its_deadline(settings):
    store(answered(streamed=True, in_progress=True, revealed=True, time=time.time() - 100))
    count_everything()
    assert counted().reveals == 0
    settings.UPSTREAM_DEADLINE_SECONDS = 30
    count_everything()
    assert counted().reveals == 1


def test_counts_that_version_0_1_stored_are_added_to():
    stored = {"requests": 5, "reveals": 2, "errors": {}, "values": {}, "detection": {}, "upstream": {}}
    start = periods.midnight(timezone.localdate())
    Summary.objects.create(span="day", start=start, entry_point="*", totals=msgspec.msgpack.encode(stored))
    store(answered(revealed=True, restored={"PHONE": 1}))
    count_everything()
    assert (counted().requests, counted().reveals, counted().confirmed_reveals) == (6, 3, 1)


def test_a_day_with_a_clock_change_is_one_step(settings, monkeypatch):
    settings.TIME_ZONE = "Europe/London"
    monkeypatch.setattr(timezone, "now", lambda: datetime(2026, 10, 25, 23, 30, tzinfo=UTC))
    start = datetime(2026, 10, 24, 23, tzinfo=UTC).timestamp()
    store(*(answered(time=start + hour * 3600) for hour in range(-1, 25)))
    count_everything()
    assert [step.requests for step in figures.by_step(periods.offered()["7d"])][-2:] == [1, 25]
    assert [step.requests for step in figures.by_step(periods.offered()["24h"])] == [1] * 24


@examples(derandomize=True, deadline=None)
@given(st.lists(st.floats(0.01, 600_000), min_size=1), st.sampled_from([50, 95, 99]))
def test_a_percentile_is_within_its_stated_error(latencies, percent):
    histogram = {}
    for latency in latencies:
        totals._observe(histogram, latency)
    exact = sorted(latencies)[math.ceil(len(latencies) * percent / 100) - 1]
    assert totals.percentile(histogram, percent) == pytest.approx(exact, rel=0.045)
