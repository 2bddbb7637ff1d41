import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from rules.authoring import approval, history, publishing
from rules.common.admin import url_of
from rules.common.errors import Refused
from rules.models import Change, Evaluation, Rule, Sample, State
from rules.models.permanent import Immutable
from tests.rules.support import MEMBER, approved, confirm, draft, found, published, served, submitted

POSITIVE, NEGATIVE = MEMBER["samples"]
SWALLOWS_PHONES = {"pattern": r"call \d{11}", "samples": ("<<call 10000000000>>", "none")}


def test_submitting_stores_counts_alone_and_together(team):
    scores = submitted(team.owner).evaluations.all()
    assert [score.kind for score in scores] == ["alone", "together"]
    for score in scores:
        assert (score.texts, score.true_positives, score.false_positives, score.misses) == (2, 1, 0, 0)
        assert (score.precision, score.recall) == (1, 1)
        assert score.milliseconds > 0


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"samples": (POSITIVE,)}, "nothing marked"),
        ({"samples": (NEGATIVE,)}, "must find"),
        ({"samples": (POSITIVE, NEGATIVE, "<<VIP-1>>")}, "Samples that fail: 1"),
        ({"samples": (POSITIVE, NEGATIVE, "VIP-00000000")}, "Samples that fail: 1"),
        ({"samples": ("card VIP-<<12345678>>", NEGATIVE)}, "Samples that fail: 1"),
        (
            {"pattern": r"\d{11}", "priority": 1, "samples": ("<<13900139000>>", "none")},
            "Samples that fail: 1",
        ),
        (SWALLOWS_PHONES, "breaks samples of other rules: phone"),
    ],
    ids=["no negative", "no positive", "miss", "false hit", "inexact", "only together", "breaks another"],
)
def test_an_unproven_version_stays_a_draft(team, fields, message):
    version = draft(team.owner, **fields)
    with pytest.raises(Refused, match=message):
        approval.submit(team.owner, version, "needed")
    version.refresh_from_db()
    assert version.state == State.DRAFT


def test_a_refused_submission_shows_its_errors_and_the_broken_sample(team):
    version = draft(
        team.owner, **SWALLOWS_PHONES | {"samples": ("<<call 10000000000>>", "<<miss>>", "call 20000000000")}
    )
    assert "breaks samples" in confirm(team.owner.client, url_of(version, "submit"), reason="x").text
    score = version.evaluations.first()
    assert (score.true_positives, score.false_positives, score.misses, score.precision) == (1, 1, 1, 0.5)
    assert '<mark title="MEMBER">call 13800138000</mark>' in team.owner.client.get(url_of(version)).text


def test_approval_looks_at_the_rules_that_are_live_by_then(team):
    waiting = submitted(team.owner)
    published(team, id="wide", data_class="WIDE", pattern=r"card VIP-\d+", samples=("<<card VIP-1>>", "none"))
    with pytest.raises(Refused, match="Samples that fail"):
        approval.approve(team.approver, waiting, waiting.digest)


def test_the_approver_sees_the_diff_and_the_samples_that_changed_or_went(team):
    published(team)
    version = submitted(team.owner, pattern=r"VIP-\d{8,9}", samples=(POSITIVE, "<<VIP-123456789>>", "none"))
    page = team.approver.client.get(url_of(version))
    assert r"<del>VIP-\d{8}</del>" in page.text
    assert r"<ins>VIP-\d{8,9}</ins>" in page.text
    assert [row.text for row in page.context["changed"]] == ["VIP-123456789"]
    assert [row.text for row in page.context["dropped"]] == [NEGATIVE]


def test_dropping_a_sample_does_not_hide_that_it_now_leaks(team):
    published(team)
    version = submitted(team.owner, pattern=r"VIP-9\d{7}", samples=("<<VIP-90000000>>", NEGATIVE))
    changed = team.approver.client.get(url_of(version)).context["changed"]
    assert {row.text: row.result["after"] for row in changed} == {"card VIP-12345678": []}


def test_a_later_approval_replaces_one_that_was_never_published(team):
    approved(team)
    approved(team, priority=60)
    publishing.publish(team.approver, "go")
    assert served()["member"] == 2


def test_an_approved_version_can_be_stopped_until_it_is_published(team):
    approval.reject(team.approver, approved(team), "on second thoughts")
    publishing.publish(team.approver, "go")
    assert "member" not in served()
    with pytest.raises(Refused):
        approval.reject(team.approver, published(team), "too late")


def test_a_rule_retires_by_the_same_path_and_can_come_back(team):
    rule = published(team).rule
    confirm(team.owner.client, url_of(rule, "retire"), reason="scheme closed")
    version = rule.versions.get(retires=True)
    confirm(team.approver.client, url_of(version))
    assert found("VIP-12345678")
    publishing.publish(team.approver, "go")
    assert not found("VIP-12345678")
    assert history.starting_point(rule.versions.all()).number == 1
    assert published(team).number == served()["member"] == 3


def test_the_last_credential_rule_cannot_retire(team):
    with pytest.raises(Refused, match="credential rule"):
        approval.retire(team.root, Rule.objects.get(slug="token"), "noisy")


def test_discarding_the_only_draft_removes_the_rule_and_its_samples(team):
    confirm(team.owner.client, url_of(draft(team.owner), "discard"))
    assert not Rule.objects.filter(slug="member").exists()
    assert not Sample.objects.filter(text__contains="VIP").exists()


def test_a_labelled_file_leaves_only_counts(team):
    version = submitted(team.owner)
    lines = [
        {"text": "VIP-77770001", "spans": [{"start": 0, "end": 12, "type": "MEMBER"}]},
        {"text": "VIP 77770002", "spans": [{"start": 0, "end": 12, "type": "MEMBER"}]},
        {"text": "VIP-77770003 13800138000", "spans": []},
    ]
    data = "\r\n".join(map(json.dumps, lines)).encode("utf-8-sig")
    url = url_of(version, "measure")
    page = team.owner.client.post(url, {"file": SimpleUploadedFile("a.jsonl", data + b"\n\n7777")})
    assert "Line 5" in page.text
    team.owner.client.post(url, {"file": SimpleUploadedFile("a.jsonl", data)})
    score = version.evaluations.get(kind=Evaluation.Kind.FILE)
    assert (score.texts, score.true_positives, score.false_positives, score.misses) == (3, 1, 1, 1)
    assert "7777000" not in str(list(Change.objects.values()))


def test_the_change_log_says_who_why_before_and_after(team):
    published(team)
    draft(team.owner, priority=70)
    log = list(Change.objects.exclude(user=None).exclude(kind="inventory.dataclass").order_by("pk"))
    assert [(change.user.username, change.action, change.reason) for change in log] == [
        ("owner", "draft saved", ""),
        ("owner", "submitted", "needed"),
        ("approver", "approved", ""),
        ("approver", "published", "go"),
        ("owner", "draft saved", ""),
    ]
    assert (log[-1].before["priority"], log[-1].after["priority"]) == (50, 70)
    assert (log[-2].before, log[-2].after) == ({"member": None}, {"member": 1})


def test_the_change_log_is_append_only(team):
    change = Change.objects.first()
    for rewrite in change.save, change.delete, Change.objects.all().delete, Change.objects.update:
        with pytest.raises(Immutable):
            rewrite()
    assert team.root.client.post(url_of(change, "delete"), {"post": "yes"}).status_code == 403
