import gc
import weakref
from types import SimpleNamespace

import pytest
from django.db import DatabaseError

from masking.rule import Action
from rules.authoring import publishing
from rules.common.admin import url_of
from rules.common.errors import Refused
from rules.models import DailyCount, Rule, ShadowRun
from rules.releases import live, shadow, traffic, trial
from tests.rules.support import approved, draft, lettered, published


@pytest.fixture(autouse=True)
def fresh_counts(monkeypatch):
    monkeypatch.setattr(traffic, "_batch", traffic._Batch())
    monkeypatch.setattr(traffic, "SHADOW_SECONDS", 60)


def hit(rule_id, data_class, action=Action.REPLACE, count=1):
    return SimpleNamespace(rule_id=rule_id, data_class=data_class, action=action, count=count)


def serve(*texts, entry_point="default"):
    release = live.refresh(None)
    for text in texts:
        hits = [hit(found.rule.id, found.rule.data_class) for found in release.ruleset.find(text)]
        traffic.add(release, entry_point, [[text]], hits)


def counts():
    return set(DailyCount.objects.values_list("entry_point", "rule_id", "data_class", "hits", "exposed"))


def shadow_counts():
    traffic.flush()
    return ShadowRun.objects.values("requests", "fired", "differed", "skipped", "failed").get()


def test_hits_and_exposure_add_up_by_rule_and_entry_point(team):
    release = live.refresh(None)
    traffic.add(release, "default", [], [hit("phone", "PHONE", count=2)])
    traffic.add(release, "default", [], [hit("token", "CREDENTIAL", Action.BLOCK)])
    traffic.flush()
    traffic.add(release, "default", [], [hit("phone", "PHONE"), hit("known-values.NAME", "NAME")])
    traffic.add(release, "open", [], [hit("phone", "PHONE", Action.NOT_ONBOARDED)])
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

    shadow.start(team.approver, draft(team.owner))
    release, message = live.refresh(None), Message(["13800138000"])
    traffic.add(release, "default", [message], [hit("phone", "PHONE")])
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
    shadow.start(team.approver, draft(team.owner, pattern=r"VIP-\d{8,9}"))
    serve("VIP-12345678", "VIP-123456789", "13800138000", "hello")
    assert shadow_counts() == {"requests": 4, "fired": 2, "differed": 1, "skipped": 0, "failed": 0}
    assert live.refresh(None).ruleset.find("VIP-123456789") == []


def test_the_hand_off_is_bounded_in_requests_and_in_text(team):
    shadow.start(team.approver, draft(team.owner))
    serve("x" * traffic.SHADOW_CHARACTERS, *["hello"] * (traffic.SHADOW_REQUESTS + 5))
    assert shadow_counts().items() >= {"requests": traffic.SHADOW_REQUESTS, "skipped": 6}.items()


def test_shadow_runs_stop_when_their_time_is_spent(team, monkeypatch):
    monkeypatch.setattr(traffic, "SHADOW_SECONDS", 1e-9)
    monkeypatch.setattr(traffic, "_seconds_left", 0)
    shadow.start(team.approver, draft(team.owner))
    serve("a", "b")
    traffic.flush()
    serve("c")
    assert shadow_counts().items() >= {"requests": 1, "skipped": 2}.items()


def test_a_shadow_version_that_fails_is_only_counted(team, monkeypatch):
    shadow.start(team.approver, draft(team.owner))
    monkeypatch.setattr(trial, "with_version", lambda *_: 1 / 0)
    serve("13800138000")
    assert shadow_counts()["failed"] == 1
    assert counts() == {("default", "phone", "PHONE", 1, 0)}


def test_workers_notice_one_run_replacing_another(team):
    first, second = draft(team.owner), draft(team.owner, **lettered("A"))
    shadow.start(team.approver, first)
    before = live.refresh(None)
    shadow.stop(team.owner, first)
    shadow.start(team.approver, second)
    after = live.refresh(before)
    assert [run.run_id for run in after.shadows] == [second.shadow.pk]
    assert after.ruleset is before.ruleset


def test_editing_or_publishing_ends_a_run(team):
    shadow.start(team.approver, draft(team.owner))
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
        shadow.start(team.approver, version)
    assert "Stop one first" in start(team.approver, extra).text


def start(user, version, shown=None):
    form = {"start": "", "shown": shown or version.mark}
    return user.client.post(url_of(version, "shadow"), form, follow=True)


def test_nobody_starts_a_run_of_their_own_pattern(team):
    version = draft(team.both)
    assert "someone else must be the second person" in start(team.both, version).text
    assert start(team.owner, version).status_code == 403
    assert "Start shadow mode" not in team.both.client.get(url_of(version)).text
    assert live.refresh(None).shadows == ()


def test_each_narrower_pattern_needs_the_second_person_again(team):
    version = draft(team.owner)
    team.owner.client.post(url_of(version, "shadow"), {"ask": ""})
    assert live.refresh(None).shadows == ()
    assert "Start a shadow run of member v1" in team.approver.client.get("/admin/").text
    start(team.approver, version)
    assert len(live.refresh(None).shadows) == 1

    narrower = draft(team.owner, pattern=r"VIP-1\d{7}")
    assert live.refresh(None).shadows == ()
    assert "changed since you opened" in start(team.approver, narrower, shown=version.mark).text
    with pytest.raises(Refused, match="changed since"):
        shadow.start(team.approver, version)
    assert live.refresh(None).shadows == ()
