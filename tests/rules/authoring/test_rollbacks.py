from datetime import timedelta

import pytest
from django.utils import timezone

from rules.authoring import publishing
from rules.authoring.reviewed import rollbacks
from rules.common.admin import url_of
from rules.common.errors import Refused
from rules.common.events import Kind
from rules.models import Change, Release, Rollback, State
from tests.rules.support import approved, confirm, hidden_fields, lettered, published, served


def release(number):
    return Release.objects.get(number=number)


@pytest.fixture
def hours_later(monkeypatch):
    now = timezone.now()
    return lambda hours: monkeypatch.setattr(timezone, "now", lambda: now + timedelta(hours=hours))


@pytest.fixture
def asked(team):
    """Releases 2 and 3 added a rule each, and an approver has asked to go back to release 1."""
    published(team, **lettered("A"))
    published(team, **lettered("B"))
    confirm(team.approver.client, url_of(release(1), "rollback"), reason="both are noisy")
    return Rollback.objects.get()


def test_one_approver_undoes_the_newest_release_and_everyone_is_told(team, heard):
    published(team)
    confirm(team.approver.client, url_of(release(1), "rollback"), reason="noisy")
    assert "member" not in served()
    assert (heard[-1].kind, heard[-1].object_id, heard[-1].permission) == (
        Kind.WEAKENED,
        "3",
        "rules.view_release",
    )
    assert "approver rolled back to release 1" in team.compliance.client.get("/admin/").text


def test_going_further_waits_for_a_second_approver(team, heard, asked):
    assert {"a", "b"} <= set(served())
    assert (heard[-1].kind, heard[-1].url) == (Kind.AWAITS_APPROVAL, url_of(asked))
    assert "To decide: Rollback to release 1" in team.both.client.get("/admin/").text
    assert "someone else must be" in confirm(team.approver.client, url_of(asked)).text
    with pytest.raises(Refused, match="further than one approver"):
        publishing.roll_back(team.root, release(1), "alone")

    assert team.both.client.get(url_of(release(1), "rollback")).url == url_of(asked)
    confirm(team.both.client, url_of(asked))
    assert set(served()) == {"phone", "token"}
    assert Rollback.objects.get().state == State.APPROVED


def test_a_request_lapses_with_the_next_release(team, asked):
    published(team, **lettered("C"))
    assert "has lapsed" in team.both.client.get(url_of(asked)).text
    with pytest.raises(Refused, match="lapsed"):
        rollbacks.approve(team.both, asked)
    assert {"a", "b", "c"} <= set(served())


def test_a_rejected_request_reaches_its_author_and_stays_rejected(team, heard, asked):
    confirm(team.both.client, url_of(asked, "reject"), reason="fix them instead")
    assert (heard[-1].kind, heard[-1].user_ids) == (Kind.REJECTED, (team.approver.pk,))
    assert "Rejected: Rollback to release 1" in team.approver.client.get("/admin/").text
    with pytest.raises(Refused, match="decided"):
        rollbacks.approve(team.root, asked)
    assert Release.objects.count() == 3


def test_the_day_ends_and_undoing_an_undo_does_not_prolong_it(team, hours_later):
    published(team)
    hours_later(23)
    publishing.roll_back(team.approver, release(1), "undo")
    publishing.roll_back(team.approver, release(2), "redo")
    assert publishing.may_undo_alone(release(3))
    hours_later(25)
    assert not publishing.may_undo_alone(release(3))


@pytest.mark.parametrize("step", ["publish", "rollback"])
def test_a_confirmation_acts_only_on_what_its_page_listed(team, step):
    published(team, **lettered("A"))
    approved(team, **lettered("B"))
    client = team.approver.client
    url = url_of(Release, "publish") if step == "publish" else url_of(release(1), "rollback")
    opened = hidden_fields(client.get(url))
    approved(team, **lettered("C"))
    if step == "rollback":
        publishing.publish(team.both, "a colleague")
    count = Release.objects.count()

    page = client.post(url, opened | {"reason": "as I saw it"})
    assert "changed since you opened" in page.text
    assert ">c</a>" in page.text
    assert "as I saw it" in page.text
    assert (Release.objects.count(), Rollback.objects.count()) == (count, 0)
    assert client.post(url, hidden_fields(page) | {"reason": "read again"}).status_code == 302


def test_work_approved_in_the_last_instant_is_not_published_unseen(team):
    approved(team, **lettered("A"))
    seen = publishing.next_release().mark
    approved(team, **lettered("B"))
    with pytest.raises(Refused, match="changed since"):
        publishing.publish(team.approver, "go", seen)


def test_a_rules_change_log_has_its_releases_and_no_other_rules_lines(team):
    published(team)
    published(team, **lettered("A") | {"id": "member-card"})
    publishing.roll_back(team.approver, release(2), "undo")
    confirm(team.approver.client, url_of(release(1), "rollback"), reason="all")
    confirm(team.both.client, url_of(Rollback.objects.get()))
    lines = team.owner.client.get(url_of(Change, "changelist"), {"rule": "member"}).context["cl"].result_list
    assert [line.action for line in lines] == [
        "rolled back",
        "published",
        "approved",
        "submitted",
        "draft saved",
    ]
