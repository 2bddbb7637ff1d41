import csv
from datetime import timedelta

from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from gateway_project.access import keys
from gateway_project.access.holders import holders
from gateway_project.access.models import ApiKey, CallerAccount
from gateway_project.audit.models import Usage
from gateway_project.audit.usage import reports
from rules.common.admin import url_of
from tests.gateway_project.access.helpers import VIEW

POLICIES = VIEW.release.entry_points


def used(caller, days_ago, requests, reveals, tenant="acme", **fields):
    day = timezone.localdate() - timedelta(days=days_ago)
    Usage.objects.create(
        day=day,
        caller=caller,
        entry_point="default",
        tenant=tenant,
        requests=requests,
        reveals=reveals,
        **fields,
    )


def granted(maker, approver, account):
    key, _ = keys.issue(maker, account, "display path", reveal=True)
    keys.grant_reveal(approver, key, "checked")
    return key


def test_every_kind_of_holder_is_listed_with_its_use(maker, approver, account, settings):
    settings.GATEWAY_REVEAL_CALLER_TOKEN = "for-the-backend"
    settings.JWT_JWKS_URL = "https://id.example/keys"
    key = granted(maker, approver, account)
    used("ticket-backend", 0, 10, 0)
    used("ticket-backend", 2, 5, 4)
    used("ticket-backend", 30, 99, 99)
    used("jwt", 1, 7, 2, tenant="north")
    used("jwt", 1, 9, 9, tenant="south")
    used("retired", 3, 50, 50)
    used("masked-only", 0, 80, 0)
    signed, backend, *_ = listed = holders(POLICIES, reports()["30d"])
    assert [(h.caller, h.holds, h.requests.number, h.reveals.number) for h in listed] == [
        ("jwt", True, 16, 11),
        ("ticket-backend", True, 15, 4),
        ("env:reveal", True, 0, 0),
        ("retired", False, 50, 50),
    ]
    assert [tenant for tenant, _ in signed.busiest_tenants] == ["south", "north"]
    assert (backend.keys, backend.daily[-3:]) == ([key], [4, 0, 0])
    assert backend.last_reveal == timezone.localdate() - timedelta(days=2)


def test_only_an_active_grant_counts(maker, approver, account):
    keys.issue(maker, account, "waiting", reveal=True)
    key = granted(maker, approver, account)
    assert [
        holder.effective for holder in holders(POLICIES, reports()["30d"]) + holders({}, reports()["30d"])
    ] == [True, False]
    keys.revoke(maker, key, "done")
    assert holders(POLICIES, reports()["30d"]) == []


def test_screens_make_as_many_queries_for_many_callers_as_for_one(client, maker, approver, account):
    client.force_login(maker)
    urls = [reverse("admin:access_revealregister_changelist")]
    urls += [url_of(model, "changelist") for model in (ApiKey, CallerAccount)]

    def queries():
        with CaptureQueriesContext(connection) as made:
            assert all("ticket-backend" in client.get(url).text for url in urls)
        return len(made)

    granted(maker, approver, account)
    queries()
    for_one = queries()
    for number in range(5):
        other = CallerAccount.objects.create(name=f"caller-{number}", entry_point=account.entry_point)
        granted(maker, approver, other)
        keys.issue(maker, other, "waiting", reveal=True)
    assert queries() == for_one


def test_a_calendar_month_shows_which_key_is_unused_and_downloads(client, maker, approver, account):
    busy, idle = (granted(maker, approver, account) for _ in range(2))
    today = timezone.localdate()
    month = f"{today - timedelta(days=today.day):%Y-%m}"
    used("ticket-backend", today.day, 9, 4, key_id=busy.pk, confirmed_reveals=4)
    used("ticket-backend", 0, 1, 1, key_id=idle.pk, confirmed_reveals=1)
    client.force_login(maker)

    page, download = (
        client.get(reverse(f"admin:access_revealregister_{name}"), {"period": month})
        for name in ("changelist", "download")
    )

    ((holder, _),) = page.context["rows"]
    assert {key: figure.number for key, figure in holder.reveals_by_key} == {busy: 4, idle: 0}
    assert page.text.count("Unused") == 1 and f"key={busy.pk}" in page.text
    rows = csv.DictReader(download.content.decode("utf-8-sig").splitlines())
    assert [(row["Key"], row["Month"], row["Reveals"]) for row in rows] == [
        (busy.label, month, "4"),
        (idle.label, "", "0"),
    ]
