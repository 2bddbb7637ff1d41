import gc
import weakref

import pytest
from django.db import DatabaseError

from masking.errors import Blocked
from masking.mask import mask
from masking.matching.known import KnownValue
from masking.rule import Action
from rules.authoring import publishing
from rules.common.admin import url_of
from rules.common.errors import Refused
from rules.models import DailyCount, Rule, ShadowRun
from rules.releases import live, shadow, traffic, trial
from tests.rules.support import approved, credential, draft, lettered, published


@pytest.fixture(autouse=True)
def fresh_counts(monkeypatch):
    monkeypatch.setattr(traffic, "_batch", traffic._Batch())
    monkeypatch.setattr(traffic, "SHADOW_SECONDS", 60)


def serve(*texts, entry_point="default", **options):
    release = live.refresh(None)
    for text in texts:
        try:
            outcome = mask(release.ruleset, [[text]], **options)
        except Blocked as blocked:
            outcome = blocked
        traffic.record(release, entry_point, [[text]], outcome)


def counts():
    return set(DailyCount.objects.values_list("entry_point", "rule_id", "data_class", "hits", "exposed"))


def shadow_counts():
    traffic.flush()
    return ShadowRun.objects.values("requests", "fired", "differed", "skipped", "failed").get()


def test_hits_and_exposure_add_up_by_rule_and_entry_point(team):
    serve("13800138000 13900139000", credential())
    traffic.flush()
    serve("13800138000 Quill", known_values=[KnownValue(type="NAME", value="Quill")])
    serve("13800138000", entry_point="open", actions={"PHONE": Action.NOT_ONBOARDED})
    traffic.flush()
    assert counts() == {
        ("default", "phone", "PHONE", 3, 0),
        ("default", "token", "CREDENTIAL", 1, 0),
        ("default", "known-values.NAME", "NAME", 1, 0),
        ("open", "phone", "PHONE", 0, 1),
    }
    listed = team.owner.client.get(url_of(Rule, "changelist")).context["cl"].result_list
    assert listed[0].hits == [0] * 13 + [4]


def test_an_idle_flush_makes_no_query(team, django_assert_num_queries):
    with django_assert_num_queries(0):
        traffic.flush()


def test_counts_outlast_a_database_failure_and_text_does_not(team, monkeypatch):
    class Message(list):
        pass

    def fail(batch):
        raise DatabaseError

    shadow.start(team.owner, draft(team.owner))
    release, message = live.refresh(None), Message(["13800138000"])
    traffic.record(release, "default", [message], mask(release.ruleset, [message]))
    held = weakref.ref(message)
    del message
    with monkeypatch.context() as patch, pytest.raises(DatabaseError):
        patch.setattr(traffic, "_write", fail)
        traffic.flush()
    gc.collect()
    assert held() is None
    assert shadow_counts()["requests"] == 1
    assert counts() == {("default", "phone", "PHONE", 1, 0)}


def test_shadow_mode_counts_firings_and_differences_and_changes_nothing(team):
    published(team)
    shadow.start(team.owner, draft(team.owner, pattern=r"VIP-\d{8,9}"))
    serve("VIP-12345678", "VIP-123456789", "13800138000", "hello")
    assert shadow_counts() == {"requests": 4, "fired": 2, "differed": 1, "skipped": 0, "failed": 0}
    assert live.refresh(None).ruleset.find("VIP-123456789") == []


def test_the_hand_off_is_bounded_in_requests_and_in_text(team):
    shadow.start(team.owner, draft(team.owner))
    serve("x" * traffic.SHADOW_CHARACTERS, *["hello"] * (traffic.SHADOW_REQUESTS + 5))
    assert shadow_counts().items() >= {"requests": traffic.SHADOW_REQUESTS, "skipped": 6}.items()


def test_shadow_runs_stop_when_their_time_is_spent(team, monkeypatch):
    monkeypatch.setattr(traffic, "SHADOW_SECONDS", 1e-9)
    monkeypatch.setattr(traffic, "_seconds_left", 0)
    shadow.start(team.owner, draft(team.owner))
    serve("a", "b")
    traffic.flush()
    serve("c")
    assert shadow_counts().items() >= {"requests": 1, "skipped": 2}.items()


def test_a_shadow_version_that_fails_is_only_counted(team, monkeypatch):
    shadow.start(team.owner, draft(team.owner))
    monkeypatch.setattr(trial, "with_version", lambda *_: 1 / 0)
    serve("13800138000")
    assert shadow_counts()["failed"] == 1
    assert counts() == {("default", "phone", "PHONE", 1, 0)}


def test_workers_notice_one_run_replacing_another(team):
    first, second = draft(team.owner), draft(team.owner, **lettered("A"))
    shadow.start(team.owner, first)
    before = live.refresh(None)
    shadow.stop(team.owner, first)
    shadow.start(team.owner, second)
    after = live.refresh(before)
    assert [run.run_id for run in after.shadows] == [second.shadow.pk]
    assert after.ruleset is before.ruleset


def test_editing_or_publishing_ends_a_run(team):
    shadow.start(team.owner, draft(team.owner))
    version = approved(team)
    assert not ShadowRun.objects.exists()
    shadow.start(team.approver, version)
    publishing.publish(team.approver, "go")
    assert live.refresh(None).shadows == ()
    with pytest.raises(Refused):
        shadow.start(team.approver, version)


def test_the_number_of_runs_is_limited(team):
    *allowed, extra = (draft(team.owner, **lettered(chr(65 + n))) for n in range(shadow.MAX_RUNS + 1))
    for version in allowed:
        shadow.start(team.owner, version)
    assert (
        "Stop one first" in team.owner.client.post(url_of(extra, "shadow"), {"start": ""}, follow=True).text
    )
