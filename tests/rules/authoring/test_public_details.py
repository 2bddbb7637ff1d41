import pytest
from django.core.exceptions import PermissionDenied

from rules.authoring import builtin, publishing
from rules.authoring.reviewed import decisions, public_details
from rules.common.admin import url_of
from rules.common.events import Kind
from rules.models import Bench, Change, DetailsChange, Release
from rules.releases import live, shadow
from tests.rules.support import PHONE, TOKEN, confirm, credential, draft, hidden_fields, published

HOTLINE = "13800138000"


def listed():
    return live.refresh(None).ruleset.public_details


def approved(team, *details):
    change = public_details.propose(team.owner, public_details.as_approved(), details, "ours")
    public_details.approve(team.approver, change)
    return change


def make_public(team, *details):
    approved(team, *details)
    return publishing.publish(team.approver, "go")


def test_a_detail_needs_a_second_person_and_then_a_release(team, heard):
    confirm(
        team.both.client, url_of(DetailsChange, "edit"), details=f"{HOTLINE}\r\n\r\n Acme ", reason="ours"
    )
    change = DetailsChange.objects.get()
    assert "Phone number" in team.approver.client.get(url_of(change)).text
    assert "someone else must be" in confirm(team.both.client, url_of(change)).text
    with pytest.raises(PermissionDenied):
        public_details.approve(team.compliance, change)
    assert publishing.publish(team.approver, "nothing yet").number == 1

    confirm(team.approver.client, url_of(change))
    assert listed() == ()
    assert HOTLINE in team.approver.client.get(url_of(Release, "publish")).text
    publishing.publish(team.approver, "go")
    assert listed() == (HOTLINE, "Acme")
    assert [event.kind for event in heard] == [Kind.AWAITS_APPROVAL, Kind.WEAKENED]
    assert HOTLINE not in repr(heard)


def test_the_list_rolls_back_with_a_release_and_outlasts_the_rest(team, ship):
    make_public(team, "Acme")
    make_public(team, "Acme", HOTLINE)
    publishing.roll_back(team.approver, Release.objects.get(number=2), "a customer's")
    published(team)
    ship(TOKEN)
    builtin.install()
    assert listed() == ("Acme",)


def test_two_people_editing_at_once_keep_each_others_lines(team):
    make_public(team, "Acme", "Zenith")
    url = url_of(DetailsChange, "edit")
    opened = hidden_fields(team.compliance.client.get(url))
    make_public(team, "Acme", "Zenith", HOTLINE)
    team.compliance.client.post(url, opened | {"details": "Acme\nApex", "reason": "renamed"})
    public_details.approve(team.approver, DetailsChange.objects.last())
    publishing.publish(team.approver, "go")
    assert listed() == (HOTLINE, "Acme", "Apex")


def test_an_approved_change_can_be_taken_back_until_it_is_published(team):
    change = approved(team, HOTLINE)
    decisions.reject(team.owner, change, "wrong number")
    assert change.get_state_display() == "Withdrawn"
    assert publishing.publish(team.approver, "go").number == 1


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        (credential, "This holds a credential"),
        (lambda: f"https://app:{credential()[4:]}@db.example.com/", "This holds a credential"),
        (lambda: "-", "Line 2: Write one whole value"),
        (lambda: "x" * 301, "Line 2: Use at most 300"),
    ],
)
def test_what_is_no_public_detail_is_refused_at_the_field(team, line, problem):
    page = confirm(team.owner.client, url_of(DetailsChange, "edit"), details=f"Acme\n{line()}", reason="ours")
    assert problem in page.context["form"].errors["details"][0]
    assert not DetailsChange.objects.exists()
    assert not Change.objects.filter(kind="rules.detailschange").exists()


def test_the_bench_honours_the_list_and_can_try_a_change(team):
    def sent(**fields):
        form = {"text": f"{HOTLINE} 13900139000", "entry_point": "default"} | fields
        return team.owner.client.post(url_of(Bench, "changelist"), form).context["result"]["sent"]

    change = approved(team, HOTLINE)
    assert HOTLINE not in sent()
    assert sent(version=f"details-{change.pk}").startswith(f"{HOTLINE} [[GW_PHONE")
    publishing.publish(team.approver, "go")
    assert sent().startswith(f"{HOTLINE} [[GW_PHONE")
    assert sent(version=draft(team.owner).pk).startswith(f"{HOTLINE} [[GW_PHONE")


def test_a_shadow_run_honours_the_list(team):
    make_public(team, "VIP-00000000")
    shadow.start(team.approver, draft(team.owner))
    (trial,) = live.refresh(None).shadows
    assert [trial.compare([text])["fired"] for text in ("VIP-00000000", "VIP-12345678")] == [0, 1]


def test_a_sample_that_uses_a_public_detail_still_passes(team):
    make_public(team, "VIP-12345678", HOTLINE)
    assert HOTLINE in PHONE.samples[0]
    assert published(team).rule.versions.get().state == "approved"
