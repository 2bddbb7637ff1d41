from datetime import timedelta

import pytest
from django.core.exceptions import PermissionDenied
from django.utils import timezone

from rules.authoring import publishing
from rules.common.errors import Refused
from rules.inventory import reviews
from rules.inventory.changes import FIELD, field_value
from rules.inventory.gaps import GapKind, open_gaps
from rules.inventory.models import DataClass, SignOff
from rules.inventory.overview import row_of
from rules.models import DailyCount, Release, Rule
from tests.rules.inventory.helpers import cell, edit, make_live, make_ready, point, publish, sign_off


def gaps():
    return {(gap.kind, gap.data_class) for gap in open_gaps()}


def count(code, days_ago=0, entry_point="default", **counts):
    day = timezone.localdate() - timedelta(days=days_ago)
    DailyCount.objects.create(day=day, entry_point=entry_point, rule_id="rule", data_class=code, **counts)


def test_a_fresh_inventory_has_gaps_and_cannot_be_signed_off():
    assert {
        (GapKind.UNCLASSIFIED, "PROJECT_NAME"),
        (GapKind.INCOMPLETE, ""),
        (GapKind.UNREVIEWED, ""),
    } < gaps()
    assert (GapKind.UNCLASSIFIED, "PHONE") not in gaps()
    with pytest.raises(Refused, match="gaps"):
        sign_off()


def test_a_reviewed_inventory_has_none_until_a_class_is_added():
    make_ready()
    assert gaps() == set()
    DataClass.objects.create(code="MEMBER_ID", name="Member")
    assert gaps() == {(GapKind.UNCLASSIFIED, "MEMBER_ID")}


@pytest.mark.parametrize(
    "values",
    [
        {"purpose": "Something else"},
        {"may_reveal": False},
        {"checks_ticket": False},
        {"PHONE": "block"},
        {f"{FIELD}customer.mobile": field_value("", ["PHONE"])},
        {f"{FIELD}ticket.body": field_value("What the customer wrote", ["PHONE"])},
    ],
)
def test_any_edit_voids_the_sign_off(values):
    make_ready()
    make_live(values)
    assert gaps() == {(GapKind.STALE, "")}
    sign_off()
    assert gaps() == set()


def test_undoing_an_edit_does_not_bring_the_sign_off_back():
    make_ready()
    before = point().owner
    edit({"owner": "Someone"})
    edit({"owner": before})
    assert gaps() == {(GapKind.STALE, "")}


def test_a_proposal_or_a_save_that_changes_nothing_leaves_it_standing():
    make_ready()
    edit({"owner": point().owner, "PHONE": "not_onboarded"})
    assert gaps() == set()


def test_a_sign_off_holds_through_its_last_day():
    make_ready()
    SignOff.objects.update(valid_until=timezone.localdate())
    assert gaps() == set()
    SignOff.objects.update(valid_until=timezone.localdate() - timedelta(days=1))
    assert gaps() == {(GapKind.STALE, "")}


def test_losing_a_detector_makes_the_review_stale(upgrade, approver):
    first = Release.objects.first()
    upgrade(PROJECT_NAME="Polaris")
    make_ready()
    publishing.restore(approver, first, "Back", lambda: None)
    assert gaps() == {(GapKind.UNCLASSIFIED, "PROJECT_NAME"), (GapKind.STALE, "")}


def test_a_first_detector_that_an_earlier_choice_leaves_idle_makes_the_review_stale(upgrade):
    make_ready()
    upgrade(PROJECT_NAME="Polaris")
    assert gaps() == {(GapKind.STALE, "")}


def test_a_sign_off_needs_the_permission_the_revision_seen_and_a_near_expiry(reviewer, approver):
    make_ready()
    seen, latest = row_of(point()), reviews.latest_expiry()
    with pytest.raises(PermissionDenied):
        reviews.sign_off(approver, seen, latest, "No right")
    with pytest.raises(Refused, match="Choose a day"):
        reviews.sign_off(reviewer, seen, latest + timedelta(days=1), "Too long")
    edit({"owner": "Someone else"})
    with pytest.raises(Refused, match="Someone changed"):
        reviews.sign_off(reviewer, seen, latest, "Old page")


def test_sign_offs_about_to_expire_are_those_that_still_hold():
    for slug in "soon", "edited", "expired", "off":
        edit({}, slug)
    make_ready()
    today = timezone.localdate()
    SignOff.objects.exclude(entry_point__slug="default").update(valid_until=today + timedelta(days=14))
    SignOff.objects.filter(entry_point__slug="expired").update(valid_until=today - timedelta(days=1))
    edit({"owner": "Someone else"}, "edited")
    edit({"enabled": False}, "off")
    assert [each.entry_point.slug for each in reviews.expiring_sign_offs(14)] == ["soon"]
    assert reviews.expiring_sign_offs(13) == []
    sign_off("soon")
    assert reviews.expiring_sign_offs(14) == []


def test_a_gap_with_a_proposal_only_awaits_approval():
    edit({"PROJECT_NAME": "not_onboarded"})
    assert {kind for kind, code in gaps() if code == "PROJECT_NAME"} == {GapKind.PENDING}


def test_what_is_not_published_cannot_be_signed_off():
    make_ready()
    edit({"PHONE": "block"})
    assert gaps() == {(GapKind.UNPUBLISHED, ""), (GapKind.STALE, "")}
    with pytest.raises(Refused):
        sign_off()


@pytest.mark.parametrize(
    ("values", "code"),
    [
        ({"PROJECT_NAME": "block"}, "PROJECT_NAME"),
        ({"allowed_models": ["retired-model"]}, ""),
        ({f"{FIELD}ticket.files": field_value("", ["ATTACHMENT"])}, "ATTACHMENT"),
    ],
)
def test_contradictions(values, code):
    make_ready()
    make_live(values)
    assert gaps() == {(GapKind.CONTRADICTORY, code), (GapKind.STALE, "")}


def test_an_exposure_that_no_source_field_explains_is_a_contradiction(upgrade):
    make_ready()
    upgrade(IP="10.0.0.1")
    sign_off()
    count("IP", exposed=3)
    assert gaps() == {(GapKind.CONTRADICTORY, "IP")}
    edit({f"{FIELD}ticket.log": field_value("", ["IP"])})
    assert gaps() == {(GapKind.STALE, "")}
    assert cell("IP").is_accepted_exposure


def test_counts_cover_thirty_days_of_this_entry_point():
    count("PHONE", hits=1, exposed=10)
    count("PHONE", 29, hits=2, exposed=20)
    count("PHONE", 30, hits=4, exposed=40)
    count("PHONE", entry_point="other", hits=8, exposed=80)
    assert (cell("PHONE").hits, cell("PHONE").exposed) == (3, 30)


def test_an_entry_point_needs_no_review_once_it_is_off_in_the_live_release():
    edit({"enabled": False})
    assert gaps() == {(GapKind.UNPUBLISHED, "")}
    publish()
    assert gaps() == set()
    assert cell("PHONE").state == "closed"


def test_a_class_that_may_never_be_sent_needs_a_detector():
    make_ready()
    Rule.objects.filter(data_class="LINK").update(live=None)
    publish()
    assert gaps() == {(GapKind.CONTRADICTORY, "LINK"), (GapKind.STALE, "")}
