import pytest
from django.core.exceptions import PermissionDenied
from django.db import IntegrityError, transaction

from rules.common import events
from rules.common.errors import Refused
from rules.inventory import approval, editing
from rules.inventory.changes import EntryPointEdit
from rules.inventory.models import EntryPoint, Proposal
from rules.models import Change
from rules.releases.serving import serving
from tests.rules.inventory.helpers import approve_all, edit, make_live, point, publish

WEAKENINGS = [
    ("PHONE", "", "not_onboarded"),
    ("PHONE", "replace", "not_onboarded"),
    ("PHONE", "block", "not_onboarded"),
    ("PHONE", "block", "replace"),
    ("PHONE", "block", ""),
    ("PROJECT_NAME", "", "not_onboarded"),
    ("may_reveal", False, True),
    ("checks_ticket", True, False),
    ("enabled", False, True),
    ("allowed_models", ["a"], []),
    ("allowed_models", ["a"], ["a", "b"]),
    ("providers", ["default"], ["default", "us"]),
    ("tools", [], ["get_order"]),
    ("tools", ["get_order"], ["get_order", "refund"]),
]


def live_value(setting, slug="default"):
    return serving().entry_points[slug].value_of(setting)


@pytest.mark.parametrize(("setting", "strong", "weak"), WEAKENINGS)
def test_weakening_waits_for_approval_and_strengthening_does_not(setting, strong, weak):
    make_live({setting: strong})
    assert edit({setting: weak}).applied == []
    publish()
    assert live_value(setting) == strong

    approve_all()
    assert live_value(setting) == strong
    publish()
    assert live_value(setting) == weak

    assert edit({setting: strong}).proposed == []
    publish()
    assert live_value(setting) == strong


def test_swapping_one_model_for_another_is_weakening():
    edit({"allowed_models": ["a"]})
    assert edit({"allowed_models": ["b"]}).applied == []


def test_a_new_entry_point_starts_safe_whatever_it_asks_for():
    outcome = edit({"may_reveal": True, "checks_ticket": False, "PHONE": "not_onboarded"}, "new")
    publish()
    assert len(outcome.proposed) == 3
    assert [live_value(name, "new") for name in ("may_reveal", "checks_ticket", "PHONE")] == [False, True, ""]


def test_a_superuser_is_no_second_person_to_themselves(root):
    edit({"PHONE": "not_onboarded"}, user=root)
    with pytest.raises(Refused, match="someone else"):
        approval.approve(root, list(Proposal.objects.all()), "Mine")
    with pytest.raises(IntegrityError), transaction.atomic():
        Proposal.objects.update(status="approved", decided_by=root)
    assert not point().classifications.exists()


def test_one_own_proposal_stops_a_bulk_approval(root):
    edit({"EMAIL": "not_onboarded"}, user=root)
    edit({"PHONE": "not_onboarded"})
    with pytest.raises(Refused):
        approval.approve(root, list(Proposal.objects.all()), "All of them")
    assert Proposal.objects.pending().count() == 2
    assert not point().classifications.exists()


def test_a_bulk_approval_keeps_every_change_to_one_entry_point():
    edit({"may_reveal": True, "checks_ticket": False}, "new")
    approve_all()
    assert (point("new").may_reveal, point("new").checks_ticket) == (True, False)


def test_a_proposal_lapses_when_its_setting_moves(approver):
    edit({"PHONE": "not_onboarded"})
    seen = Proposal.objects.get()
    edit({"PHONE": "block"})
    with pytest.raises(Refused, match="no longer"):
        approval.approve(approver, [seen], "Late")
    assert point().policy().actions["PHONE"] == "block"


def test_an_approval_covers_only_what_the_approver_saw(approver):
    edit({"PHONE": "block"})
    edit({"PHONE": "replace"})
    seen = Proposal.objects.get()
    edit({"PHONE": "not_onboarded"})
    with pytest.raises(Refused):
        approval.approve(approver, [seen], "Replace is fine")


def test_proposing_the_same_again_keeps_the_first_proposer(root, reviewer):
    edit({"PHONE": "not_onboarded"}, user=root)
    edit({"PHONE": "not_onboarded"}, user=reviewer)
    assert Proposal.objects.get().proposed_by == root


@pytest.mark.parametrize(("setting", "strong", "weak"), WEAKENINGS)
def test_setting_a_value_back_withdraws_its_proposal_whoever_made_it(root, setting, strong, weak):
    make_live({setting: strong})
    edit({setting: weak}, user=root)
    edit({"owner": "An unrelated edit"})
    proposal = Proposal.objects.pending().get()
    assert edit({setting: strong}).withdrawn == [proposal]
    proposal.refresh_from_db()
    assert (proposal.status, proposal.decided_by.username) == ("withdrawn", "reviewer")


def test_each_action_is_announced_once_to_those_concerned(approver, reviewer):
    heard = []

    def hear(event, **_):
        heard.append((event.kind, event.permission, event.user_ids))

    events.happened.connect(hear)
    try:
        edit({"BANK_CARD": "block"})
        for _twice in range(2):
            edit({"PHONE": "not_onboarded", "EMAIL": "not_onboarded"})
        approval.reject(approver, [Proposal.objects.first()], "No")
        approve_all()
    finally:
        events.happened.disconnect(hear)
    assert heard == [
        (events.Kind.AWAITS_APPROVAL, "inventory.decide_proposal", ()),
        (events.Kind.REJECTED, "", (reviewer.pk,)),
        (events.Kind.WEAKENED, "inventory.add_signoff", (reviewer.pk,)),
    ]


def test_a_rejected_or_withdrawn_proposal_is_over(approver, reviewer):
    edit({"PHONE": "not_onboarded", "EMAIL": "not_onboarded"})
    first, second = Proposal.objects.all()
    approval.reject(approver, [first], "No")
    with pytest.raises(PermissionDenied):
        approval.withdraw(approver, second, "Not mine")
    approval.withdraw(reviewer, second, "Mine")
    for proposal in first, second:
        with pytest.raises(Refused):
            approval.approve(approver, [proposal], "After all")


def test_the_workflows_check_permissions_themselves(owner, approver, reviewer, root):
    for user in owner, approver:
        for slug in "default", "new":
            with pytest.raises(PermissionDenied):
                edit({"PHONE": "block"}, slug, user)
    edit({"PHONE": "not_onboarded"}, user=root)
    for user in owner, reviewer:
        with pytest.raises(PermissionDenied):
            approval.approve(user, list(Proposal.objects.all()), "No right")


@pytest.mark.parametrize("code", ["CREDENTIAL", "ATTACHMENT", "RAG_SNIPPET", "UNKNOWN"])
def test_some_classes_cannot_be_classified(code):
    with pytest.raises(Refused, match=r"always refused|no data class"):
        edit({code: "replace"})


def test_deleting_and_adding_again_cannot_lift_a_block(root):
    make_live({"PHONE": "block"}, "strict")
    for slug in "strict", "default":
        with pytest.raises(Refused, match="Switch it off"):
            editing.delete(root, point(slug), "Start afresh")
    edit({"PHONE": "not_onboarded"}, "typo")
    editing.delete(root, point("typo"), "A typo")
    assert {*EntryPoint.objects.values_list("slug", flat=True)} == {"default", "strict"}


def test_an_edit_of_an_older_revision_saves_nothing(reviewer):
    seen = point().revision
    edit({"owner": "First"})
    with pytest.raises(Refused, match="Someone changed"):
        editing.save(
            reviewer,
            [EntryPointEdit("new", 0, {}), EntryPointEdit("default", seen, {"owner": "Second"})],
            "Late",
        )
    assert [each.owner for each in EntryPoint.objects.all()] == ["First"]


def test_the_change_log_names_both_people():
    make_live({"checks_ticket": False})
    entries = Change.objects.filter(kind="inventory.entrypoint").order_by("pk")
    assert [(entry.user.username, entry.action, entry.before, entry.after) for entry in entries] == [
        (name, action, {"checks_ticket": True}, {"checks_ticket": False})
        for name, action in [("reviewer", "proposed"), ("approver", "approved"), ("approver", "edited")]
    ]
