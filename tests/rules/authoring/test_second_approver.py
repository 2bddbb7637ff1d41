"""Every way that we can think of to get a rule live without a second person."""

import pytest
from django.core.exceptions import PermissionDenied
from django.db.models import ProtectedError

from masking.packs.loader import dump_pack
from masking.rule import RuleSpec
from rules.authoring import approval, erasure, history, owners, packs, publishing
from rules.common.admin import url_of
from rules.common.errors import Refused
from rules.common.pages import binding
from rules.models import Origin, Release, Rule, RuleVersion, Sample, State
from rules.models.permanent import Immutable
from rules.releases import shadow
from tests.rules.support import FORM, MEMBER, PHONE, TOKEN, approved, draft, published, served, submitted


def assert_cannot_approve(user, version):
    version.refresh_from_db()
    # The page offers an author no form, so this is the one that an approver would send.
    page = user.client.post(
        url_of(version), {"shown": binding.digest_of([version.digest, version.rule.live_id])}
    )
    assert "someone else must be the second person" in page.text
    publishing.publish(None, "anything")
    assert "member" not in served()


@pytest.mark.parametrize("name", ["both", "root"])
def test_the_author_cannot_approve(team, name):
    author = getattr(team, name)
    version = submitted(author)
    assert "Your decision" not in author.client.get(url_of(version)).text
    assert_cannot_approve(author, version)


def test_editing_only_a_sample_makes_an_author(team):
    draft(team.owner)
    version = draft(team.root, samples=(*MEMBER["samples"], "another"))
    approval.submit(team.owner, version, "needed")
    assert_cannot_approve(team.root, version)


def test_deleting_a_sample_before_the_decision_makes_an_author(team):
    version = submitted(team.owner, authorised=("real text",))
    erasure.erase(team.root, version.samples.get(origin=Origin.AUTHORISED), "tidy")
    assert_cannot_approve(team.root, version)


def test_submitting_someone_elses_draft_makes_an_author(team):
    version = draft(team.owner)
    approval.submit(team.root, version, "needed")
    assert_cannot_approve(team.root, version)


def test_handing_the_rule_over_does_not_clear_the_author(team):
    version = draft(team.both)
    owners.assign(team.both, [version.rule], team.owner, "yours")
    assert_cannot_approve(team.both, submitted(team.owner))


def test_copying_a_withdrawn_version_keeps_its_authors(team):
    first = submitted(team.both)
    approval.reject(team.both, first, "later")
    owners.assign(team.both, [first.rule], team.owner, "yours")
    second = submitted(team.owner)
    assert second.number == 2
    assert_cannot_approve(team.both, second)


def test_importing_makes_an_author_and_only_a_draft(team):
    pack = dump_pack([RuleSpec(**MEMBER, owner="owner", version=9)])
    (version,) = packs.apply(team.both, packs.preview(team.both, pack))
    assert (version.state, version.number, version.rule.owner) == (State.DRAFT, 1, team.both)
    approval.submit(team.root, version, "needed")
    assert_cannot_approve(team.both, version)


@pytest.mark.parametrize("line", ['state = "approved"', "from_package = true", "awaits_release = true"])
def test_a_pack_cannot_carry_a_state(team, line):
    with pytest.raises(Refused):
        packs.preview(team.root, dump_pack([RuleSpec(**MEMBER)]) + line)


def test_renaming_or_deleting_the_account_does_not_help(team):
    version = submitted(team.root)
    team.root.username = "somebody"
    team.root.save()
    assert_cannot_approve(team.root, version)
    with pytest.raises(ProtectedError):
        team.root.delete()


def test_a_retirement_needs_a_second_person_too(team):
    version = approval.retire(team.root, Rule.objects.get(slug="phone"), "unused")
    assert_cannot_approve(team.root, version)
    assert "phone" in served()


@pytest.mark.parametrize("name", ["colleague", "compliance", "outsider"])
def test_only_an_approver_approves(team, name):
    version, user = submitted(team.owner), getattr(team, name)
    assert user.client.post(url_of(version), {"digest": version.digest}).status_code == 403
    with pytest.raises(PermissionDenied):
        approval.approve(user, version, version.digest)


def test_a_draft_or_a_rejected_version_cannot_be_approved(team):
    version = draft(team.owner)
    with pytest.raises(Refused):
        approval.approve(team.approver, version, "")
    approval.submit(team.owner, version, "needed")
    approval.reject(team.approver, version, "no")
    with pytest.raises(Refused):
        approval.approve(team.approver, version, version.digest)


def test_approval_is_bound_to_the_digest_that_was_shown(team):
    first = submitted(team.owner)
    approval.reject(team.owner, first, "swap it")
    second = submitted(team.owner, pattern=r"VIP-\d{8,}")
    with pytest.raises(Refused, match="isn't what was submitted"):
        approval.approve(team.approver, second, first.digest)


def test_extra_form_fields_are_ignored(team):
    forged = {
        "state": "approved",
        "awaits_release": "on",
        "from_package": "on",
        "decided_by": team.approver.pk,
    }
    team.root.client.post(url_of(Rule, "add"), FORM | forged)
    version = RuleVersion.objects.get(rule__slug="member")
    assert (version.state, version.awaits_release, version.from_package) == (State.DRAFT, False, False)


def test_a_submitted_version_cannot_be_edited(team):
    version = submitted(team.root)
    edit = FORM | {"pattern": "x+", "seen": version.edited_at.isoformat()}
    assert "is still open" in team.root.client.post(url_of(version, "edit"), edit).text
    version.definition["pattern"] = "x+"
    with pytest.raises(Immutable):
        version.save()
    version.refresh_from_db()
    version.state = State.DRAFT
    with pytest.raises(Immutable):
        version.save()


def test_editing_an_approved_version_starts_a_new_draft(team):
    first = approved(team)
    second = draft(team.owner, pattern=r"VIP-\d{8,}")
    publishing.publish(team.approver, "go")
    assert (second.state, served()["member"]) == (State.DRAFT, first.number)


def test_an_edit_while_it_is_being_submitted_stops_the_submission(team, monkeypatch):
    version, evaluate = draft(team.owner), approval.evaluation.evaluate

    def evaluate_then_edit(version):
        report = evaluate(version)
        draft(team.owner, pattern="broken")
        return report

    monkeypatch.setattr(approval.evaluation, "evaluate", evaluate_then_edit)
    with pytest.raises(Refused, match="moved on"):
        approval.submit(team.owner, version, "needed")


TAMPERING = {
    "definition": lambda v: RuleVersion.objects.filter(pk=v.pk).update(
        definition=v.definition | {"priority": 1}
    ),
    "sample text": lambda v: v.samples.filter(text="room VIP-12").update(text="other"),
    "added sample": lambda v: v.samples.add(
        *history.sample_rows({v.rule: [(Origin.SYNTHETIC, "other")]})[v.rule]
    ),
}


@pytest.mark.parametrize("tamper", TAMPERING.values(), ids=TAMPERING)
def test_content_changed_after_submission_cannot_be_approved(team, tamper):
    version = submitted(team.owner)
    tamper(version)
    with pytest.raises(Refused, match="isn't what was submitted"):
        approval.approve(team.approver, version, version.digest)


@pytest.mark.parametrize("tamper", TAMPERING.values(), ids=TAMPERING)
@pytest.mark.parametrize("stage", [approved, published])
def test_content_changed_after_approval_cannot_be_published(team, stage, tamper):
    tamper(stage(team))
    approved(team, id="other", pattern="Q-1", samples=("<<Q-1>>", "none"))
    with pytest.raises(Refused, match="not what was approved"):
        publishing.publish(team.approver, "go")


def test_neither_shadow_mode_nor_an_upgrade_publishes_a_version(team, ship):
    shadow.start(team.approver, approved(team))
    ship(TOKEN, PHONE, RuleSpec(id="new", data_class="IP", pattern="x"))
    assert set(served()) == {"token", "phone", "new"}


def test_the_stock_admin_offers_no_way_in(team):
    version = submitted(team.root)
    before = list(RuleVersion.objects.values()), list(Release.objects.values()), Sample.objects.count()
    client = team.root.client
    for obj in version, version.rule, Release.objects.first():
        client.post(url_of(obj), {"state": "approved", "live": version.pk, "_save": "1"})
        assert client.post(url_of(obj, "delete"), {"post": "yes"}).status_code == 403
        bulk = {"action": "delete_selected", "_selected_action": obj.pk, "post": "yes"}
        client.post(url_of(type(obj), "changelist"), bulk)
    for model in RuleVersion, Release:
        assert client.post(url_of(model, "add")).status_code == 403
    assert before == (
        list(RuleVersion.objects.values()),
        list(Release.objects.values()),
        Sample.objects.count(),
    )
    assert Rule.objects.get(slug="member").live is None
