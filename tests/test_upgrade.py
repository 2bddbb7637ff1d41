"""Everything that a released version stored opens whole. That version itself writes the data."""

import json
import subprocess
from pathlib import Path

import pytest

from tests.harness.gateway import Gateway, content_of, error_of, wait_until
from tests.harness.models import PHONE, TICKET
from tests.harness.programs import program

RELEASES = ["85ab440"]

# Runs in the released version, with the helpers of its own tests.
FILL = """
    from types import SimpleNamespace
    from gateway_project.access import keys
    from gateway_project.access.models import CallerAccount
    from rules.inventory.models import DataClass
    from tests.rules import support
    from tests.rules.inventory import helpers
    team = SimpleNamespace(
        owner=helpers.person("owner", "Rule owner"), approver=helpers.person("approver", "Approver")
    )
    DataClass.objects.create(code="MEMBER", name="Member")
    support.published(team)
    support.published(team, pattern=r"VIP-\\d{8,9}")
    terms = {"pattern": "", "terms": ("Blue Falcon",), "samples": ("<<Blue Falcon>>", "none")}
    support.published(team, id="projects", **terms)
    support.submitted(team.owner, **support.lettered("Q"))
    helpers.make_live({"IP": "not_onboarded", "BANK_CARD": "block"})
    helpers.make_ready()
    account = CallerAccount.objects.create(name="crm", entry_point=helpers.point())
    key, secret = keys.issue(helpers.person("reviewer", "Compliance"), account, "First", reveal=True)
    keys.grant_reveal(team.approver, key, "Checked")
    print(secret)
"""
# What people entered and what was recorded. The other columns are pointers and totals that serving moves on.
LASTING = {
    "access_apikey": "id, account_id, digest, reveal, approved_by_id, revoked_at",
    "audit_incident": "id, rule_id",
    "audit_request": "request_id, caller, status, error, revealed",
    "inventory_classification": "*",
    "inventory_signoff": "id, entry_point_id, reviewer_id, valid_until",
    "rules_change": "id, action, reason",
    "rules_release": "number, content, digest",
    "rules_ruleversion": "id, rule_id, number, definition",
    "rules_sample": "id, text",
}
ROWS = f"""
    import hashlib, json
    from django.db import connection
    rows = []
    with connection.cursor() as cursor:
        for table, columns in {LASTING!r}.items():
            cursor.execute(f"SELECT {{columns}} FROM {{table}}")
            found = cursor.fetchall()
            assert found, table
            rows += [table + hashlib.sha256(repr(row).encode()).hexdigest() for row in found]
    print(json.dumps(rows))
"""
OPEN_PAGES = """
    from django.apps import apps
    from django.contrib import admin
    from django.contrib.auth.models import User
    from django.test import Client
    from django.urls import NoReverseMatch
    from rules.common.admin import url_of
    client = Client(headers={"Host": "localhost"})
    client.force_login(User.objects.create_superuser("visitor"), "django.contrib.auth.backends.ModelBackend")
    for model in filter(admin.site.is_registered, apps.get_models()):
        try:
            urls = [url_of(model, "changelist"), *map(url_of, model.objects.order_by("pk")[:2])]
        except NoReverseMatch:
            continue
        print(*[url for url in urls if client.get(url, follow=True).status_code != 200], end="")
"""


class ReleasedGateway(Gateway):
    def __init__(self, source, *args, **settings):
        super().__init__(*args, **settings)
        self.source = source


@pytest.fixture(params=RELEASES)
def released_source(request, tmp_path):
    archive = subprocess.run(
        [program("git"), "archive", request.param], cwd=Path(__file__).parents[1], capture_output=True
    )
    if archive.returncode:
        pytest.skip("this copy has no git history")
    (tmp_path / "source").mkdir()
    subprocess.run(["tar", "-x"], input=archive.stdout, cwd=tmp_path / "source", check=True)
    return tmp_path / "source"


def test_what_a_release_stored_opens_whole(released_source, upstream, databases, tmp_path):
    place = (tmp_path / "data", upstream.url)
    database = databases.empty()
    ticket = f"{TICKET} VIP-12345678, Blue Falcon, 203.0.113.77, IMEI 490154203237518"
    with ReleasedGateway(released_source, *place, DATABASE_URL=database) as old:
        key = old.shell(FILL)
        wait_until(lambda: PHONE in old.post(ticket, token=key).text)
        assert old.post("postgres://app:" + key[-16:] + "@db.internal/orders", token=key).status_code == 403
    rows, audit, pack = json.loads(old.shell(ROWS)), old.audit_rows(), tmp_path / "rules.toml"
    pack.write_text(old.manage("export_rules").stdout)

    with Gateway(*place, DATABASE_URL=database) as new:
        assert PHONE in content_of(new.post(ticket, token=key))
        sent = upstream.received[-1].body.decode()
        assert [v for v in (PHONE, "VIP-1", "Falcon", "203.0.113.77", "4901542") if v in sent] == [
            "203.0.113.77"
        ]
        assert error_of(new.post("card 4111 1111 1111 1111", token=key)) == (403, "data_class_blocked")

        assert set(rows) <= set(json.loads(new.shell(ROWS)))
        exported = new.audit_rows()
        for request_id, row in audit.items():
            assert row.items() <= exported[request_id].items()
        assert new.manage("import_rules", str(pack), "--dry-run").returncode == 0
        assert new.shell(OPEN_PAGES) == ""
