import re
import secrets
from datetime import timedelta

import pytest
from django.contrib.admin.models import LogEntry
from django.contrib.sessions.models import Session
from django.urls import reverse
from django.utils import timezone

from gateway_project.access import directory, keys
from gateway_project.access.admin.api_keys import waiting
from gateway_project.access.models import ApiKey, CallerAccount
from rules.common.admin import url_of
from rules.common.roles import RULE_OWNER
from rules.inventory.models import EntryPoint
from rules.models import Change
from tests.gateway_project.access.helpers import call, person

KEY = re.compile(r"piigw_[0-9a-f]{48}")
NONCE = secrets.token_hex()


def make_key(client, account, **fields):
    form = {"account": account.pk, "reason": "first", "nonce": NONCE}
    return client.post(url_of(ApiKey, "add"), form | fields)


def test_a_key_is_shown_once_and_kept_nowhere(client, maker, account, capfd):
    client.force_login(maker)
    response = make_key(client, account)
    (secret,) = KEY.findall(response.text)
    assert "no-store" in response["Cache-Control"]
    assert "messages" not in response.cookies
    directory.directory.refresh()
    assert call(secret).status == 200

    assert KEY.findall(make_key(client, account).text) == [secret]  # The second half of a double click.
    ApiKey.objects.update(created_at=timezone.now() - timedelta(minutes=1))
    reloaded = make_key(client, account)
    assert "be shown again" in reloaded.text
    pages = [url_of(ApiKey.objects.get()), url_of(ApiKey, "changelist"), url_of(account)]
    kept = [
        reloaded.text,
        *(client.get(url).text for url in pages),
        *(session.get_decoded() for session in Session.objects.all()),
        *Change.objects.values(),
        *LogEntry.objects.values(),
        client.cookies,
        response.headers,
        capfd.readouterr(),
    ]
    assert secret[14:] not in str(kept)


def test_a_key_lasts_through_its_last_day(client, maker, account):
    client.force_login(maker)
    today = timezone.localdate()
    assert "has not passed" in make_key(client, account, last_day=today - timedelta(days=1)).text
    assert "never expires" in make_key(client, account, last_day="9999-12-31").text
    make_key(client, account, last_day=today)
    assert timezone.localtime(ApiKey.objects.get().expires_at).strftime("%F %R") == f"{today} 23:59"


def test_posted_fields_can_not_grant_reveal(client, account, approver):
    client.force_login(person("root", superuser=True))
    forged = {"reveal": "granted", "approved_by": approver.pk, "created_by": approver.pk}
    make_key(client, account, **forged)
    key = ApiKey.objects.get()
    assert client.post(url_of(key), forged).status_code == 403
    assert "someone else must" in client.post(url_of(key, "approve"), {"reason": "mine"}).text
    assert client.post(url_of(key, "delete"), {"post": "yes"}).status_code == 403
    assert ApiKey.objects.get().reveal == "requested"


def test_a_caller_can_not_be_moved_renamed_or_deleted(client, account):
    client.force_login(person("root", superuser=True))
    other = EntryPoint.objects.create(slug="other", may_reveal=True)
    edit = {"name": "new", "tenant": "new", "entry_point": other.pk, "requests_per_minute": 5}
    assert client.post(url_of(account), edit).status_code == 302
    assert client.post(url_of(account, "delete"), {"post": "yes"}).status_code == 403
    stored = CallerAccount.objects.values_list("name", "tenant", "entry_point__slug", "requests_per_minute")
    assert stored.get() == ("ticket-backend", "acme", "default", 5)
    change = Change.objects.get(kind="access.calleraccount")
    assert (change.before, change.after) == ({"requests_per_minute": None}, {"requests_per_minute": 5})


@pytest.mark.parametrize("fields", [{"name": "jwt"}, {"name": "env:reveal"}, {"tenant": "li@example.com"}])
def test_a_caller_can_not_pass_for_another_kind(client, maker, account, fields):
    client.force_login(maker)
    form = {"name": "crm", "tenant": "acme", "entry_point": account.entry_point_id}
    add = url_of(CallerAccount, "add")
    assert list(client.post(add, form | fields).context["adminform"].form.errors) == list(fields)
    assert client.post(add, form).status_code == 302


def test_pages_check_their_permission(client, maker, approver, account):
    key, _ = keys.issue(maker, account, "first", reveal=True)
    everything = [url_of(key, name) for name in ("change", "approve", "deny", "revoke")]
    everything += [url_of(ApiKey, "add"), url_of(account), reverse("admin:access_revealregister_changelist")]
    refused = {
        person("owner", RULE_OWNER): everything,
        maker: [url_of(key, "approve")],
        approver: [url_of(ApiKey, "add"), url_of(CallerAccount, "add")],
    }
    for user, urls in refused.items():
        client.force_login(user)
        assert {client.post(url, {"reason": "try"}).status_code for url in urls} == {403}
        assert {client.get(url).status_code for url in urls} == {403}


def test_a_found_key_can_be_looked_up(client, maker, account):
    (key, secret), _ = (keys.issue(maker, account, "first") for _ in range(2))
    client.force_login(maker)
    for typed in (secret, secret[:14], secret[:20], str(key)):
        found = client.post(url_of(ApiKey, "find"), {"q": typed}, follow=True)
        assert (
            list(found.context["cl"].result_list) == [key] and secret[14:20] not in found.redirect_chain[0][0]
        )


def test_a_revoked_key_no_longer_reads_as_granted(client, maker, approver, account):
    key, _ = keys.issue(maker, account, "first", reveal=True)
    keys.grant_reveal(approver, key, "checked")
    keys.revoke(maker, key, "rotated")
    client.force_login(maker)
    for url in (url_of(key), url_of(ApiKey, "changelist"), url_of(account)):
        assert "Ended with the key" in client.get(url).text
    assert (
        not client.get(url_of(ApiKey, "changelist"), {"reveal__exact": "granted"}).context["cl"].result_list
    )


def test_the_home_page_lists_requests_and_keys_about_to_expire(rf, maker, approver, account):
    root = person("root", superuser=True)
    keys.issue(root, account, "first", reveal=True, expires_at=timezone.now() + timedelta(days=3))

    def listed(user):
        request = rf.get("/")
        request.user = user
        return [item.attention for item in waiting(request)]

    assert [listed(approver), listed(maker), listed(root)] == [[False], [True], [True]]
