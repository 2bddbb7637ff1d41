import pytest
from django.contrib.auth.models import Group, User
from django.http import HttpResponse

from gateway_project.signin import oidc
from gateway_project.signin.accounts import account_for
from gateway_project.signin.checks import check_sign_in
from rules.common.errors import Refused
from rules.common.roles import APPROVER, COMPLIANCE
from rules.models import Change
from tests.gateway_project.signin.conftest import PASSWORD


@pytest.fixture(autouse=True)
def groups(settings, db):
    settings.OIDC_ROLE_GROUPS = settings.OIDC_ROLE_GROUPS | {APPROVER: ["security"], COMPLIANCE: ["privacy"]}
    settings.OIDC_ADMINISTRATOR_GROUPS = ["it"]


def claims(**changes):
    return {"iss": "https://id.example", "sub": "1", "groups": ["security"], **changes}


def test_people_are_matched_by_issuer_and_subject_and_never_by_name_or_address(approver):
    same = {"preferred_username": "approver", "email": "a@example.com"}
    User.objects.update(email=same["email"])
    identities = [{}, {"sub": "2"}, {"iss": "https://other.example"}, {"preferred_username": "new"}]

    names = [account_for(claims(**same | identity)).username for identity in identities]

    assert names == ["approver-2", "approver-3", "approver-4", "approver-2"]


def test_roles_follow_a_nested_claim_even_if_a_role_was_renamed(settings):
    settings.OIDC_GROUPS_CLAIM = "realm_access.roles"
    Group.objects.filter(name=COMPLIANCE).update(name="Privacy office")
    assert account_for(claims(realm_access={"roles": ["security", "it"]})).is_superuser

    user = account_for(claims(realm_access={"roles": "privacy"}))

    assert [group.name for group in user.groups.all()] == ["Privacy office"] and not user.is_superuser
    assert Change.objects.filter(action="roles set by single sign-on").count() == 2


def test_a_stranger_gets_no_account_and_a_switched_off_one_stays_off():
    with pytest.raises(Refused):
        account_for(claims(groups=["everyone", {"security": 1}]))
    assert not User.objects.exists()
    account_for(claims())
    User.objects.update(is_active=False)
    with pytest.raises(Refused, match="switched off"):
        account_for(claims())


def test_a_password_never_opens_a_single_sign_on_account(sign_in):
    user = account_for(claims(preferred_username="wei"))
    user.set_password(PASSWORD)
    user.save()
    assert sign_in("wei").status_code == 200


def test_a_provider_that_is_down_gets_a_page_that_says_so(client, settings):
    settings.OIDC_ISSUER = "http://127.0.0.1:9"
    page = client.get("/admin/sso/")
    assert page.status_code == 503 and "identity provider" in page.text


@pytest.mark.parametrize("wanted", ["https://elsewhere.example/", "//elsewhere.example/", "admin:logout"])
def test_signing_on_leads_only_to_our_own_pages(client, settings, monkeypatch, wanted):
    settings.OIDC_ISSUER = "https://id.example"
    monkeypatch.setattr(oidc, "redirect_to_provider", lambda *_: HttpResponse())
    client.get("/admin/sso/", {"next": wanted})
    assert client.session["after_single_sign_on"] == "/admin/"


@pytest.mark.parametrize(
    ("changes", "numbers"),
    [
        ({}, []),
        ({"ADMIN_PASSWORD_SIGN_IN": False}, [1]),
        ({"OIDC_ISSUER": "http://id.example"}, [2, 2, 3]),
        ({"OIDC_ISSUER": "https://id.example", "OIDC_CA_BUNDLE": __file__}, [2, 2, 5]),
    ],
)
def test_the_settings_are_checked(settings, changes, numbers):
    for name, value in changes.items():
        setattr(settings, name, value)
    assert [int(message.id[-3:]) for message in check_sign_in()] == numbers
