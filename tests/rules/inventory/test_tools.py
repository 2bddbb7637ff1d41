import pytest
from django.core.exceptions import ValidationError

from rules.common.errors import Refused
from rules.inventory import approval
from rules.inventory.changes import names_value
from rules.inventory.models import Proposal
from rules.releases.serving import serving
from tests.rules.inventory.helpers import approve_all, edit, make_live, point

BOTH = {"tools": ["Reply", "get_order"], "output_tools": ["Reply"]}


def test_tools_and_their_marks_go_live_once_approved():
    assert edit(BOTH).applied == []
    make_live({})
    policy = serving().entry_points["default"]
    assert (policy.tools, policy.output_tools) == (("Reply", "get_order"), ("Reply",))


def test_marking_an_allowed_tool_as_output_only_needs_a_second_person():
    make_live({"tools": BOTH["tools"]})
    assert [change.key for change in edit(BOTH).proposed] == ["output_tools"]


def test_only_an_allowed_tool_can_be_output_only(approver):
    with pytest.raises(Refused, match="Reply"):
        edit({"output_tools": ["Reply"]})
    edit(BOTH)
    with pytest.raises(Refused, match="Reply"):
        approval.approve(approver, [Proposal.objects.get(setting="output_tools")], "Only the mark")


@pytest.mark.parametrize("tools", [["get_order"], ["get_order", "refund"]])
def test_a_tool_that_is_removed_and_allowed_again_is_no_longer_output_only(tools):
    make_live(BOTH)
    edit({"tools": tools})
    approve_all()
    make_live({"tools": BOTH["tools"]})
    assert point().output_tools == []


@pytest.mark.parametrize("typed", ["get()", "查询订单", "x" * 65, " ".join(f"t{n}" for n in range(129))])
def test_a_list_that_no_request_could_match_is_refused(typed):
    with pytest.raises(ValidationError):
        names_value("tools", typed)
