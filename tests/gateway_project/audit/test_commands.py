import json
import time
from datetime import timedelta

import pytest
from django.core.management import CommandError
from django.db import connection
from django.utils import timezone

from gateway_project.audit import retention
from gateway_project.audit.models import Incident, Request, Summary, Usage
from gateway_project.audit.record import RequestRecord
from rules.models import Change
from tests.gateway_project.audit.records import answered, blocked, count_everything, store

pytestmark = pytest.mark.django_db(transaction=True)


def test_the_export_is_one_json_object_a_line(run):
    assert run("export_audit") == ""
    record, _ = store(answered(time=1798761600.25, tenant="杭州\n分部"), blocked())
    first, second = map(json.loads, run("export_audit").splitlines())
    assert set(first) == set(RequestRecord.__struct_fields__)
    assert (first["request_id"], first["tenant"]) == (record.request_id, "杭州\n分部")
    assert (first["time"], first["revealed"]) == ("2027-01-01T00:00:00.250000Z", False)
    assert first["rules"] == [
        {"rule_id": "cn-mobile", "version": 2, "data_class": "PHONE", "action": "replace", "count": 3}
    ]
    assert json.loads(run("export_audit", "--outcome", "credential_detected", "--caller", "crm")) == second


@pytest.mark.parametrize("day", ["2020-03-04", "2020/3/4", "2020.03.04", "20200304", "2020年3月4日"])
def test_a_day_may_be_spelt_as_people_spell_it(run, day):
    store(*(answered(time=1583280000 + days * 86400) for days in (-1, 0, 1)))
    assert json.loads(run("export_audit", "--since", day, "--until", day))["time"] == "2020-03-04T00:00:00Z"


def test_an_ambiguous_day_is_refused(run):
    with pytest.raises(CommandError, match="--since: Write the date with the year first"):
        run("export_audit", "--since", "03/04/2020")


def test_the_purge_applies_the_retention_period(run, settings, monkeypatch):
    settings.AUDIT_RETENTION_DAYS = 30
    monkeypatch.setattr(retention, "STEP_ROWS", 2)
    edge = retention.cutoff(30).timestamp()
    assert 30 * 86400 <= time.time() - edge < 31 * 86400
    store(*(blocked(time=edge - 0.01, caller=name) for name in ("open", "closed", "closed-lately")))
    kept = store(answered(time=edge), answered())
    Incident.objects.filter(caller="closed").update(closed_at=timezone.now() - timedelta(days=32))
    Incident.objects.filter(caller="closed-lately").update(closed_at=timezone.now())
    count_everything()

    assert run("purge_audit", "--dry-run").startswith("Would delete 3 requests")
    assert Request.objects.count() == 5
    assert run("purge_audit").startswith("Deleted 3 requests")
    assert {row.request_id for row in Request.objects.all()} == {record.request_id for record in kept}
    assert {row.caller for row in Incident.objects.all()} == {"open", "closed-lately"}
    assert [row.requests for row in Usage.objects.all()] == [1, 1]
    assert Summary.objects.earliest("start").start.timestamp() == edge
    assert run("purge_audit").startswith("Deleted 0 requests")
    assert Change.objects.get(kind="audit.request").before == {"requests": 3}


def test_a_retention_period_that_cannot_be_read_deletes_nothing(run, settings):
    store(answered(time=1e9))
    settings.ENVIRONMENT_PROBLEMS = ["AUDIT_RETENTION_DAYS must be a whole number, 1 or more."]
    with pytest.raises(CommandError, match="Nothing was deleted"):
        run("purge_audit")
    assert Request.objects.exists()


def test_the_purge_holds_no_lock_between_its_steps(monkeypatch):
    monkeypatch.setattr(retention, "STEP_ROWS", 2)
    store(*(answered(time=1e9) for _ in range(5)))
    steps = []
    for deleted in retention.purge(retention.cutoff(1)):
        assert not connection.in_atomic_block
        store(answered())
        steps.append(deleted)
    assert steps == [2, 2, 1]
    assert Request.objects.count() == 3
