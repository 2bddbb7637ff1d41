from datetime import timedelta

import pytest
from axes.models import AccessAttempt
from django.core.management import call_command
from django.db.models import F
from django_otp.oath import totp
from django_otp.plugins.otp_static.models import StaticToken
from django_otp.plugins.otp_totp.models import TOTPDevice

from gateway_project.signin import policy, second_factor
from rules.common.roles import RULE_OWNER
from rules.models import Change
from tests.gateway_project.access.helpers import person
from tests.gateway_project.signin.conftest import PASSWORD
from tests.rules.support import confirm


def code_of(device, steps_ahead=0):
    return f"{totp(device.bin_key, drift=steps_ahead):06}"


@pytest.fixture
def recovery_codes(approver):
    device = second_factor.begin_enrolment(approver)
    return second_factor.finish_enrolment(approver, device, code_of(device))


@pytest.fixture
def locked(approver, sign_in):
    assert [sign_in(password="wrong").status_code for _ in range(5)] == [200] * 4 + [429]


def test_a_lock_says_how_long_and_whom_to_ask_and_is_not_extended(locked, sign_in, settings):
    settings.ADMIN_HELP_CONTACT = "the <IT> desk"
    AccessAttempt.objects.update(attempt_time=F("attempt_time") - timedelta(minutes=10))
    for password in ("wrong", PASSWORD):
        page = sign_in(password=password)
        assert (
            page.status_code == 429 and "5 more minutes" in page.text and "the &lt;IT&gt; desk" in page.text
        )

    AccessAttempt.objects.update(attempt_time=F("attempt_time") - timedelta(minutes=5, seconds=1))
    assert sign_in().status_code == 302


def test_a_new_password_lifts_the_lock_and_another_edit_does_not(locked, approver, sign_in):
    approver.save()
    assert sign_in().status_code == 429
    approver.set_password("another long phrase")
    approver.save()
    assert sign_in(password="another long phrase").status_code == 302


def test_unlock_is_on_the_users_page(locked, approver, administrator, sign_in):
    page, unlock = (f"/admin/auth/user/{approver.pk}/{name}/" for name in ("change", "unlock"))
    assert unlock in administrator.get(page).text
    confirm(administrator, unlock, reason="Called in")
    assert sign_in().status_code == 302 and unlock not in administrator.get(page).text
    assert Change.objects.filter(action="unlocked").exists()
    assert not [name for name in ("/axes/", "/otp_") if name in administrator.get("/admin/").text]


def test_each_code_works_once_and_recovery_codes_are_not_stored(recovery_codes, sign_in):
    fresh = code_of(TOTPDevice.objects.get(), steps_ahead=1)
    as_typed = f"{fresh[:3]} {fresh[3:]}".translate({ord("0") + n: ord("０") + n for n in range(10)})
    attempts = ["", as_typed, fresh, recovery_codes[0].upper(), recovery_codes[0]]

    assert [sign_in(code=code).status_code for code in attempts] == [200, 302, 200, 302, 200]
    stored = str([*StaticToken.objects.values(), *AccessAttempt.objects.values()])
    assert not [code for code in recovery_codes if code in stored or code.replace("-", "") in stored]


def test_wrong_codes_count_towards_the_lock(recovery_codes, sign_in):
    assert [sign_in(code="guess").status_code for _ in range(5)][-1] == 429


def test_enrolling_needs_the_password_and_ends_other_sessions(approver, sign_in):
    here, elsewhere = sign_in().client, sign_in().client
    elsewhere.get("/admin/second-factor/")
    seen_elsewhere = TOTPDevice.objects.get().key
    here.get("/admin/second-factor/")
    assert TOTPDevice.objects.get().key != seen_elsewhere
    code = code_of(TOTPDevice.objects.get())

    assert "not your password" in here.post("/admin/second-factor/", {"code": code, "password": "x"}).text
    assert "recovery-codes" in here.post("/admin/second-factor/", {"code": code, "password": PASSWORD}).text
    assert (here.get("/admin/").status_code, elsewhere.get("/admin/").status_code) == (200, 302)


def test_removing_your_own_needs_a_code(recovery_codes, approver, sign_in):
    client = sign_in(code=recovery_codes[0]).client
    client.post("/admin/second-factor/", {"code": "000000", "remove": ""})
    assert policy.weakly_protected() == []
    client.post("/admin/second-factor/", {"code": recovery_codes[1], "remove": ""})
    assert policy.weakly_protected() == [approver]


@pytest.mark.parametrize("by", ["administrator", "command"])
def test_a_lost_second_factor_can_be_removed(recovery_codes, approver, administrator, sign_in, by):
    if by == "command":
        call_command("remove_second_factor", "approver")
    else:
        confirm(administrator, f"/admin/auth/user/{approver.pk}/remove_second_factor/", reason="Lost phone")
    assert sign_in().status_code == 302 and Change.objects.filter(action="second factor removed").exists()


def test_with_passwords_off_only_the_emergency_account_gets_in(approver, sign_in, settings):
    earlier = sign_in().client
    settings.ADMIN_PASSWORD_SIGN_IN = False
    assert (sign_in().status_code, earlier.get("/admin/").status_code) == (200, 302)
    assert policy.weakly_protected() == []

    settings.ADMIN_EMERGENCY_ACCOUNT = "approver"
    assert sign_in().status_code == 302 and policy.weakly_protected() == [approver]


def test_a_rule_owner_needs_no_second_factor(db):
    owner = person("owner", RULE_OWNER)
    owner.set_password(PASSWORD)
    assert not policy.needs_second_factor(owner)
