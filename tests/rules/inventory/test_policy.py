import msgspec
import pytest

from masking.errors import Blocked
from masking.mask import mask
from rules.authoring import builtin, publishing
from rules.common.errors import Refused
from rules.inventory.gaps import GapKind, open_gaps
from rules.inventory.models import DataClass
from rules.inventory.snapshot import policy_changes
from rules.models import Release
from rules.releases import live
from rules.releases.policy import EntryPolicy
from tests.rules.inventory.helpers import cell, edit, make_live, point, publish


def sent(text):
    release = live.refresh(None)
    return mask(release.ruleset, [[text]], release.entry_points["default"].actions).texts[0]


def test_the_default_entry_point_may_reveal_and_is_unreviewed():
    assert live.refresh(None).entry_points["default"].may_reveal
    assert GapKind.UNREVIEWED in {gap.kind for gap in open_gaps()}
    assert {"NAME", "ADDRESS", "PROJECT_NAME", "ATTACHMENT", "RAG_SNIPPET"} < set(DataClass.objects.in_bulk())


def test_a_restart_keeps_what_people_changed():
    make_live({"may_reveal": False})
    builtin.install()
    assert not point().may_reveal


@pytest.mark.parametrize(
    ("code", "state"),
    [
        ("PHONE", "replace"),
        ("PROJECT_NAME", "not_onboarded"),
        ("CREDENTIAL", "block"),
        ("ATTACHMENT", "refused"),
        ("RAG_SNIPPET", "refused"),
    ],
)
def test_how_each_kind_of_class_starts(code, state):
    assert cell(code).state == state


def test_a_change_waits_for_a_release():
    edit({"PHONE": "block"})
    assert (cell("PHONE").state, cell("PHONE").unpublished) == ("replace", True)
    assert "[[GW_PHONE_" in sent("13800138000")
    publish()
    assert (cell("PHONE").state, cell("PHONE").unpublished) == ("block", False)
    with pytest.raises(Blocked):
        sent("13800138000")


@pytest.mark.parametrize("action", ["replace", "block"])
def test_a_class_without_a_detector_is_never_shown_as_protected(action):
    make_live({"PROJECT_NAME": action})
    assert cell("PROJECT_NAME").state == "not_onboarded"


def test_the_first_detector_replaces_wherever_nobody_chose_otherwise(upgrade):
    make_live({"PROJECT_NAME": "not_onboarded"}, "chosen")
    upgrade(PROJECT_NAME="Polaris")
    assert cell("PROJECT_NAME").state == "replace"
    assert "[[GW_PROJECT_NAME_" in sent("Polaris")
    assert cell("PROJECT_NAME", "chosen").state == "not_onboarded"


def test_a_rollback_changes_no_classification(upgrade, approver):
    first = Release.objects.first()
    upgrade(PROJECT_NAME="Polaris")
    with_detector = make_live({"PHONE": "block"})
    edit({"EMAIL": "block"})

    publishing.restore(approver, first, "Back", lambda: None)
    assert [cell(code).state for code in ("PHONE", "EMAIL", "PROJECT_NAME")] == [
        "block",
        "replace",
        "not_onboarded",
    ]
    assert cell("EMAIL").unpublished

    publishing.restore(approver, with_detector, "Forward", lambda: None)
    assert "Polaris" not in sent("Polaris")


def test_nothing_is_protected_while_the_release_is_corrupt():
    Release.objects.create(number=99, versions={}, changes={}, content="{}", digest="wrong")
    assert cell("PHONE").state == "closed"
    assert GapKind.UNPUBLISHED in {gap.kind for gap in open_gaps()}


@pytest.mark.parametrize("code", ["LINK", "ACCESS_CODE"])
def test_links_and_access_codes_are_replaced_or_blocked_and_never_sent(code):
    value = f"a-{code.lower()}"
    assert f"[[GW_{code}_" in sent(value)
    with pytest.raises(Refused, match="never reach the model"):
        edit({code: "not_onboarded"})
    make_live({code: "block"})
    with pytest.raises(Blocked):
        sent(value)
    stored = {"slug": "old", "actions": {code: "not_onboarded"}}
    assert msgspec.convert(stored, EntryPolicy).actions == {}


def test_a_policy_from_before_tools_and_providers_allows_no_tool_and_only_its_one_provider():
    policy = msgspec.convert({"slug": "old", "allowed_models": [], "actions": {}}, EntryPolicy)
    assert (policy.tools, policy.output_tools) == ((), ())
    assert policy.allows_provider("default") and not policy.allows_provider("us")


def test_a_policy_with_an_unknown_field_is_refused():
    with pytest.raises(msgspec.ValidationError, match="office_hours"):
        msgspec.convert({"slug": "new", "office_hours": [9, 17]}, EntryPolicy)


def test_differences_name_what_a_new_entry_point_is_granted():
    before = {"gone": EntryPolicy(slug="gone")}
    after = {"new": EntryPolicy(slug="new", may_reveal=True, actions=point().policy().actions)}
    assert policy_changes(before, after) == [
        "gone: entry point removed",
        "new: new entry point",
        "new · May reveal: No → Yes",
        "new · Allowed providers: No providers → default",
    ]
