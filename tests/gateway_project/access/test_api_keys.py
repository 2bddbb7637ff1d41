from datetime import timedelta

import pytest
from django.core.exceptions import PermissionDenied
from django.db import IntegrityError
from django.utils import timezone

from gateway_project.access import directory, keys
from gateway_project.access.models import ApiKey
from rules.common.errors import Refused
from rules.common.roles import RULE_OWNER
from rules.models import Change
from tests.gateway_project.access.helpers import call, person


def after_refresh(secret):
    directory.directory.refresh()
    return call(secret)


def test_a_key_names_its_caller_without_a_query(maker, account, django_assert_num_queries):
    _, secret = keys.issue(maker, account, "first")
    directory.directory.refresh()
    with django_assert_num_queries(0):
        result = call(secret, ticket=None)
    assert (result.caller.name, result.caller.tenant, result.status) == ("ticket-backend", "acme", 200)
    assert not result.reveals


def test_what_is_stored_does_not_authenticate(maker, account):
    key, secret = keys.issue(maker, account, "first")
    assert secret[14:] not in str([*ApiKey.objects.values(), *Change.objects.values()])
    for stored in (key.label, key.digest, f"piigw_{key.digest}", secret[:-1]):
        assert after_refresh(stored).status == 401


def test_a_key_expires_between_refreshes(maker, account, clock):
    _, secret = keys.issue(maker, account, "short", expires_at=timezone.now() + timedelta(seconds=5))
    assert after_refresh(secret).status == 200
    clock.ahead = 5
    assert call(secret).status == 401


def test_two_keys_overlap_and_a_third_waits_for_a_revocation(maker, account):
    (old, old_secret), (_, new_secret) = (keys.issue(maker, account, "rotation") for _ in range(2))
    assert after_refresh(old_secret).status == call(new_secret).status == 200
    with pytest.raises(Refused, match="two active keys"):
        keys.issue(maker, account, "third")
    keys.revoke(maker, old, "rotated")
    assert [after_refresh(old_secret).status, call(new_secret).status] == [401, 200]
    keys.issue(maker, account, "third")


def test_reveal_works_only_between_its_grant_and_its_withdrawal(maker, approver, account):
    key, secret = keys.issue(maker, account, "display path", reveal=True)
    assert not after_refresh(secret).reveals
    keys.grant_reveal(approver, key, "checked")
    assert after_refresh(secret).reveals
    keys.deny_reveal(maker, key, "unused")
    assert (after_refresh(secret).status, call(secret).reveals) == (200, False)
    changes = Change.objects.filter(kind="access.apikey").order_by("pk")
    assert [(change.user, change.after["reveal"]) for change in changes] == [
        (maker, "requested"),
        (approver, "granted"),
        (maker, "denied"),
    ]


def test_a_superuser_is_no_second_person_to_themselves(account):
    root = person("root", superuser=True)
    key, _ = keys.issue(root, account, "mine", reveal=True)
    with pytest.raises(Refused, match="someone else"):
        keys.grant_reveal(root, key, "also mine")
    with pytest.raises(IntegrityError):
        ApiKey.objects.update(reveal="granted", approved_by=root)


def test_a_new_key_does_not_inherit_the_grant(maker, approver, account):
    old, _ = keys.issue(maker, account, "first", reveal=True)
    keys.grant_reveal(approver, old, "checked")
    _, secret = keys.issue(maker, account, "rotation", reveal=True)
    assert not after_refresh(secret).reveals


@pytest.mark.parametrize("meanwhile", [keys.revoke, keys.deny_reveal])
def test_an_approver_with_a_stale_page_can_not_undo_a_refusal(maker, approver, account, meanwhile):
    key, secret = keys.issue(maker, account, "first", reveal=True)
    meanwhile(maker, ApiKey.objects.get(), "no")
    with pytest.raises(Refused):
        keys.grant_reveal(approver, key, "late")
    assert not after_refresh(secret).reveals


def test_reveal_can_not_be_granted_unasked(maker, approver, account):
    key, _ = keys.issue(maker, account, "masked")
    with pytest.raises(Refused):
        keys.grant_reveal(approver, key, "why not")


def test_each_step_needs_its_permission(maker, account):
    key, _ = keys.issue(maker, account, "first", reveal=True)
    owner = person("owner", RULE_OWNER)
    for step, target in [
        (keys.issue, account),
        (keys.grant_reveal, key),
        (keys.deny_reveal, key),
        (keys.revoke, key),
    ]:
        with pytest.raises(PermissionDenied):
            step(owner, target, "reason")


def test_a_key_pasted_into_a_reason_is_cut_to_its_label(maker, account):
    key, secret = keys.issue(maker, account, "first")
    keys.issue(maker, account, f"replaces {secret}")
    keys.revoke(maker, key, f"泄露了{secret}。")
    assert secret[14:] not in str([*ApiKey.objects.values(), *Change.objects.values()])
    assert Change.objects.get(action="key revoked").reason == f"泄露了{key.label}。"


def test_last_use_is_written_at_most_once_a_minute(maker, account, clock, django_assert_num_queries):
    _, secret = keys.issue(maker, account, "first")
    after_refresh(secret)
    after_refresh(secret)
    first = ApiKey.objects.get().last_used_at
    with django_assert_num_queries(1):
        directory.directory.refresh()
    clock.ahead = 60
    directory.directory.refresh()
    assert ApiKey.objects.get().last_used_at > first


def test_a_worker_that_can_not_read_the_keys_stops_trusting_them(maker, account, clock):
    _, secret = keys.issue(maker, account, "first")
    assert call(secret).status == 503
    assert after_refresh(secret).status == 200
    clock.ahead = directory.TRUSTED_SECONDS
    assert call(secret).error.code == "identity_unavailable"
    assert after_refresh(secret).status == 200
