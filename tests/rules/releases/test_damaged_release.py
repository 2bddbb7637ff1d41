import secrets

import pytest
from django.db import connection

from rules.authoring import publishing
from rules.common.admin import url_of
from rules.common.errors import ReleaseError
from rules.models import Release, Rule
from rules.releases import live
from tests.rules.support import confirm, found, overwrite, published, served

TICKET = "13800138000 VIP-12345678"


def update(assignment):
    with connection.cursor() as cursor:
        cursor.execute(f"UPDATE rules_release SET {assignment} WHERE number = 2")


def flip_a_byte(_release):
    if connection.vendor == "sqlite":
        update("content = content || CAST(x'ff' AS TEXT)")
    else:  # PostgreSQL stores no such byte.
        update("content = content || '?'")


DAMAGE = [
    (lambda r: overwrite(r.content.replace("1[3-9]", "0[3-9]"), r.digest), "digest"),
    (lambda r: update("content = '', versions = '[]'"), "digest"),
    (flip_a_byte, "digest"),
    (lambda r: overwrite(r.content[:-5]), "format"),
    (lambda r: overwrite(r.content.replace('"format":2', '"format":99')), "format"),
    (lambda r: overwrite(r.content.replace("1[3-9]", "1[3-9")), "compile"),
    (lambda r: overwrite(r.content.replace('"data_class":"CREDENTIAL"', '"data_class":"IP"')), "credential"),
]


@pytest.mark.parametrize("rolls_back", [False, True])
@pytest.mark.parametrize(("damage", "message"), DAMAGE)
def test_it_is_never_served_and_an_approver_replaces_it(team, damage, message, rolls_back, monkeypatch):
    published(team)
    damage(Release.objects.first())
    monkeypatch.setattr(live, "_latest", None)
    with pytest.raises(ReleaseError, match=message):
        live.refresh(None)

    client = team.approver.client
    home = client.get("/admin/rules/bench/", follow=True).text
    assert (
        "needs a later version" if '"format":99' in Release.objects.first().content else "is damaged"
    ) in home
    assert client.get(url_of(Release, "changelist")).status_code == 200
    assert "This release is damaged" in client.get(url_of(Release(number=2))).text
    url = url_of(Release(number=1), "rollback") if rolls_back else url_of(Release, "publish")
    assert 'name="reason"' in client.get(url).text
    assert confirm(client, url, reason="repair", follow=True).status_code == 200

    assert found(TICKET) == TICKET.split()[: 1 if rolls_back else 2]
    assert set(Rule.objects.exclude(live=None).values_list("slug", flat=True)) == set(served())


def test_a_rollback_follows_the_digest_and_not_the_index(team):
    published(team)
    publishing.roll_back(team.approver, Release.objects.get(number=1), "undo")
    update("""versions = '{"token": 1}'""")
    publishing.roll_back(team.approver, Release.objects.get(number=2), "redo")
    assert found(TICKET) == TICKET.split()


def test_a_credential_stays_out_of_the_reason_while_no_rules_are_live(team):
    overwrite("{}", "0" * 64)
    reason = f"restored from postgres://app:{secrets.token_urlsafe(12)}@db.internal/orders"
    page = confirm(team.approver.client, url_of(Release, "publish"), reason=reason)
    assert "This holds a credential" in page.text
    assert Release.objects.count() == 1
