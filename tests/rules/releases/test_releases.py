import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from django.db import connection

from masking.matching.validators import VALIDATORS
from masking.rule import Action
from rules.authoring import approval, builtin, publishing
from rules.common.admin import url_of
from rules.common.errors import Refused, ReleaseError
from rules.inventory.models import EntryPoint
from rules.models import Release, Rule
from rules.models.permanent import Immutable
from rules.releases import live, plans
from tests.rules.support import (
    PHONE,
    TOKEN,
    approved,
    confirm,
    found,
    lettered,
    overwrite,
    published,
    roll_back_together,
    served,
)


def at_once(*jobs):
    barrier = threading.Barrier(len(jobs))

    def run(job):
        barrier.wait()
        try:
            return job()
        finally:
            connection.close()

    with ThreadPoolExecutor(len(jobs)) as pool:
        return list(pool.map(run, jobs))


def test_an_unchanged_release_costs_one_query(team, django_assert_num_queries):
    first = live.refresh(None)
    with django_assert_num_queries(1):
        assert live.refresh(first) is first
    published(team)
    assert live.refresh(first).number == 2


def test_publishing_nothing_makes_no_release(team):
    assert publishing.publish(team.approver, "again").number == 1
    assert "nothing to do" in team.approver.client.get(url_of(Release, "publish")).text


def test_a_release_is_immutable_and_holds_no_sample(team):
    published(team, authorised=("real <<VIP-55501234>>",))
    release = Release.objects.first()
    assert "VIP-12345678" not in release.content
    assert "55501234" not in release.content
    with pytest.raises(Immutable):
        release.save()


def test_a_rollback_outlasts_a_restart_and_the_next_publish(team):
    published(team)
    published(team, pattern=r"VIP-\d{8,9}")
    publishing.roll_back(team.approver, Release.objects.get(number=2), "too wide")
    builtin.install()
    published(team, **lettered("A"))
    assert served() == {"a": 1, "member": 1, "phone": 1, "token": 1}
    roll_back_together(team, 3)
    assert served() == {"member": 2, "phone": 1, "token": 1}


def test_a_rollback_needs_a_reason_and_leaves_approved_versions_waiting(team):
    published(team)
    approved(team, **lettered("A"))
    url = url_of(Release.objects.get(number=1), "rollback")
    confirm(team.approver.client, url, reason=" ")
    assert "member" in served()
    confirm(team.approver.client, url, reason="noisy")
    assert set(served()) == {"phone", "token"}
    publishing.publish(team.approver, "go")
    assert set(served()) == {"a", "phone", "token"}


def test_a_rollback_changes_no_classification(team):
    point = EntryPoint.objects.get()
    point.classifications.create(data_class_id="PHONE", action=Action.BLOCK)
    published(team)
    point.classifications.create(data_class_id="EMAIL", action=Action.BLOCK)
    before = live.refresh(None).entry_points
    publishing.roll_back(team.approver, Release.objects.get(number=1), "noisy")
    assert live.refresh(None).entry_points == before
    assert before["default"].actions == {"CREDENTIAL": Action.BLOCK, "PHONE": Action.BLOCK}


def test_a_release_without_credential_rules_is_refused(team):
    published(
        team, id="key", data_class="CREDENTIAL", pattern=r"k_\d{9}", samples=("<<k_%{digits:9}>>", "none")
    )
    for slug in "key", "token":
        version = approval.retire(team.root, Rule.objects.get(slug=slug), "unused")
        approval.approve(team.approver, version, version.digest)
    assert (
        "at least one credential rule"
        in confirm(team.approver.client, url_of(Release, "publish"), reason="x").text
    )
    assert {"key", "token"} <= set(served())


def test_a_release_that_does_not_compile_is_refused(team, monkeypatch):
    monkeypatch.setitem(VALIDATORS, "short-lived", bool)
    approved(team, validator="short-lived")
    monkeypatch.delitem(VALIDATORS, "short-lived")
    with pytest.raises(Refused, match="don't compile"):
        publishing.publish(team.approver, "go")


def test_versions_that_break_each_other_are_refused_together(team):
    approved(team)
    wide = approved(
        team, id="wide", data_class="WIDE", pattern=r"card VIP-\d+", samples=("<<card VIP-1>>", "none")
    )
    with pytest.raises(Refused, match="break samples of member"):
        publishing.publish(team.approver, "go")
    approval.reject(team.approver, wide, "too wide")
    assert publishing.publish(team.approver, "go").changes == {"member": [None, 1]}


def test_there_is_nothing_to_serve_before_the_first_install(db):
    with pytest.raises(ReleaseError):
        live.refresh(None)


def test_a_release_stored_in_format_1_still_opens(team):
    """Never regenerate the file: it stands for the databases of people who upgrade."""
    overwrite(Path(__file__).with_name("release_format_1.json").read_text(encoding="utf-8"))
    assert found("卡号VIP-12345678，项目Nightjar，订单VIP-87654321") == ["VIP-12345678", "Nightjar"]
    assert live.refresh(None).entry_points["default"].actions["PHONE"] == Action.BLOCK


def test_a_version_approved_during_a_publish_is_not_lost(team, monkeypatch):
    approved(team, **lettered("A"))
    check = publishing._check

    def check_while_another_publishes(plan):
        monkeypatch.setattr(publishing, "_check", check)
        published(team, **lettered("B"))
        approved(team, **lettered("C"))

    monkeypatch.setattr(publishing, "_check", check_while_another_publishes)
    publishing.publish(team.approver, "go")
    assert set(served()) == {"a", "b", "c", "phone", "token"}


@pytest.mark.django_db(transaction=True)
def test_people_publishing_at_once_lose_nothing(team):
    at_once(*(lambda letter=letter: published(team, **lettered(letter)) for letter in "ABCD"))
    assert set(served()) == {"a", "b", "c", "d", "phone", "token"} == set(plans.live_versions())
    changed = [slug for release in Release.objects.filter(number__gt=1) for slug in release.changes]
    assert sorted(changed) == ["a", "b", "c", "d"]


@pytest.mark.django_db(transaction=True)
def test_nodes_starting_at_once_install_once(monkeypatch):
    monkeypatch.setattr(builtin, "builtin_rules", lambda: [TOKEN, PHONE])
    at_once(*[builtin.install] * 4)
    assert [release.versions for release in Release.objects.all()] == [{"phone": 1, "token": 1}]
