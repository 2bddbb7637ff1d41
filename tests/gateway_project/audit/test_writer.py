import asyncio
import time
from contextlib import contextmanager

import pytest
from django.db import connection, transaction
from django.utils import timezone
from msgspec.structs import replace

from gateway_project.audit import writer as writer_module
from gateway_project.audit.models import Incident, Request
from gateway_project.audit.record import RequestRecord, RuleHit
from gateway_project.audit.storage import store as store_module
from gateway_project.audit.storage.store import Store
from gateway_project.audit.writer import AuditUnavailable, AuditWriter
from tests.gateway_project.audit.records import KEY, PHONES, answered, blocked, store

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def writer(monkeypatch):
    monkeypatch.setattr(writer_module, "RETRY_SECONDS", 0.02)
    monkeypatch.setattr(store_module, "WRITE_SECONDS", 1.0)
    writer = AuditWriter()
    writer.start()
    yield writer
    writer.close()


def commit(writer, *records):
    """Whether each record was committed."""

    async def together():
        return await asyncio.gather(*map(writer.commit, records), return_exceptions=True)

    outcomes = asyncio.run(together())
    assert all(outcome is None or isinstance(outcome, AuditUnavailable) for outcome in outcomes)
    return [outcome is None for outcome in outcomes]


def recovered(writer):
    deadline = time.monotonic() + 20
    while not writer.healthy and time.monotonic() < deadline:
        time.sleep(0.01)
    return writer.healthy


@contextmanager
def altered(change, undo):
    with connection.cursor() as cursor:
        cursor.execute(change)
        try:
            yield
        finally:
            cursor.execute(undo)


def table_missing():
    return altered("ALTER TABLE audit_request RENAME TO away", "ALTER TABLE away RENAME TO audit_request")


def every_row_refused():
    if connection.vendor == "sqlite":
        return altered(
            "CREATE TRIGGER refuse BEFORE INSERT ON audit_request BEGIN SELECT RAISE(ABORT, 'no'); END",
            "DROP TRIGGER refuse",
        )
    return altered(
        "ALTER TABLE audit_request ADD CONSTRAINT refuse CHECK (false) NOT VALID",
        "ALTER TABLE audit_request DROP CONSTRAINT refuse",
    )


@contextmanager
def table_locked():
    with transaction.atomic(), connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute("LOCK TABLE audit_request")
        yield


def test_a_committed_row_holds_every_field(writer):
    record = answered(tenant="杭州 '分部' %s", subject_hash="a" * 32, ticket_hash="b" * 32, revealed=True)
    record = replace(
        record, restored={"PHONE": 2, "NAME": 1}, key_id=7, prompt_tokens=90, completion_tokens=0
    )
    record = replace(record, providers=["cn", "us"], tools=["find_order"])
    assert commit(writer, record) == [True]
    row = Request.objects.get()
    for name in set(RequestRecord.__struct_fields__) - {"time", "rules"}:
        assert getattr(row, name) == getattr(record, name), name
    assert row.time.timestamp() == pytest.approx(record.time, abs=0.001)
    assert row.hits == [PHONES]
    assert Request.objects.filter(time=row.time).exists()


def test_requests_that_wait_together_share_a_commit(writer, monkeypatch):
    sizes, write = [], Store.write
    monkeypatch.setattr(Store, "write", lambda self, group: (sizes.append(len(group)), write(self, group)))
    assert all(commit(writer, *(answered() for _ in range(1200))))
    assert Request.objects.count() == sum(sizes) == 1200
    assert 1 < max(sizes) <= writer_module.GROUP_ROWS


@pytest.mark.parametrize("fault", [{"tenant": "a\ud800"}, {"total_ms": float("nan")}, {"model": None}])
def test_a_bad_row_fails_only_its_own_request(writer, fault):
    records = [answered(), answered(), answered(**fault), answered(), blocked()]
    assert commit(writer, *records) == [True, True, False, True, True]
    assert writer.healthy
    row = Request.objects.get(request_id=records[2].request_id)
    assert (row.status, row.error, row.caller, row.upstream_called) == (503, "audit_unavailable", "crm", True)
    assert Incident.objects.get().count == 1


@pytest.mark.parametrize("outage", [table_missing, every_row_refused, table_locked])
def test_an_outage_fails_requests_then_heals_with_their_rows(writer, outage):
    during = answered()
    with outage():
        assert commit(writer, during) == [False]
        assert not writer.healthy
        assert commit(writer, answered()) == [False]
    assert recovered(writer)
    assert commit(writer, answered()) == [True]
    assert sorted(Request.objects.values_list("status", flat=True)) == [200, 503, 503]
    assert Request.objects.get(request_id=during.request_id).error == "audit_unavailable"


def test_a_write_that_hangs_does_not_hold_the_reply(writer, monkeypatch):
    monkeypatch.setattr(writer_module, "COMMIT_SECONDS", 0.1)
    with table_locked():
        assert commit(writer, answered(revealed=True)) == [False]
        assert not writer.healthy
    monkeypatch.undo()
    assert recovered(writer)
    writer.close()
    # The late write said that raw values left, which they never did.
    assert Request.objects.values_list("status", "revealed").get() == (503, False)


@pytest.mark.parametrize("late_write_lands_last", [False, True])
def test_a_correction_wins_whichever_write_lands_last(late_write_lands_last):
    for record in (answered(), blocked()):
        writes = [record, replace(record, status=503, error=record.error or "audit_unavailable")]
        for write in reversed(writes) if late_write_lands_last else writes:
            store(write)
    assert set(Request.objects.values_list("status", "error")) == {
        (503, "audit_unavailable"),
        (503, "credential_detected"),
    }


def test_the_backlog_is_bounded_but_keeps_every_call_to_the_model(writer, monkeypatch):
    monkeypatch.setattr(writer_module, "BACKLOG_ROWS", 5)
    with table_missing():
        commit(writer, answered())
        for _ in range(50):
            writer.submit(answered(upstream_called=False, status=503, error="audit_unavailable"))
        writer.submit(answered(status=499, error="client_disconnected"))
    assert recovered(writer)
    writer.close()
    assert Request.objects.filter(upstream_called=True).count() == 2
    assert 1 <= Request.objects.filter(upstream_called=False).count() < 20


def test_a_stream_is_amended_in_place(writer):
    record = answered(streamed=True)
    commit(writer, record)
    assert Request.objects.get().in_progress
    record.error, record.total_ms = "placeholder_damaged", 9000.0
    asyncio.run(writer.amend(record))
    row = Request.objects.get()
    assert (row.in_progress, row.status, row.error, row.total_ms) == (False, 200, "placeholder_damaged", 9000)


def test_a_cancelled_request_keeps_its_row_and_closing_drains(writer):
    async def cancelled():
        task = asyncio.create_task(writer.commit(answered()))
        await asyncio.sleep(0)
        task.cancel()

    asyncio.run(cancelled())
    for _ in range(600):
        writer.submit(answered())
    writer.close()
    assert Request.objects.count() == 601


def test_repeats_join_the_open_incident_and_a_retry_counts_once():
    first, second = blocked(), blocked()
    store(first, second, blocked(caller="other"), answered())
    store(second)
    incident = Incident.objects.get(caller="crm")
    assert (incident.rule_id, incident.count) == ("private-key", 2)
    assert (incident.first_request_id, incident.last_request_id) == (first.request_id, second.request_id)
    assert Incident.objects.count() == 2


def test_each_credential_rule_that_fired_opens_its_incident():
    others = [RuleHit("url-password", 1, "CREDENTIAL", "block", 2), RuleHit("iban", 1, "IBAN", "block", 1)]
    store(blocked(rules=[KEY, *others, PHONES]), blocked())
    assert dict(Incident.objects.values_list("rule_id", "count")) == {"private-key": 2, "url-password": 1}


def test_a_repeat_after_closing_opens_a_new_incident():
    store(blocked())
    Incident.objects.update(closed_at=timezone.now())
    store(blocked())
    assert list(Incident.objects.values_list("count", flat=True)) == [1, 1]


def test_a_blocked_data_class_is_no_incident():
    store(blocked(error="data_class_blocked", rules=[RuleHit("iban", 1, "IBAN", "block", 1)]))
    assert not Incident.objects.exists()
