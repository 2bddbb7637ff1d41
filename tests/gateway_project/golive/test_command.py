import secrets
from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.urls import reverse

from gateway_project.golive import run
from gateway_project.golive.checks import records
from gateway_project.golive.models import Run
from gateway_project.golive.report import check
from rules.authoring import builtin
from rules.common.errors import ReleaseError
from rules.common.roles import COMPLIANCE, RULE_OWNER
from rules.inventory.models import SignOff
from tests.rules.inventory.helpers import make_live, make_ready, person

TRACES = """
    from django.apps import apps
    # Checking the seals leaves its own record.
    models = [model for model in apps.get_models() if model.__name__ not in ("Seal", "Verification")]
    print({model._meta.label: model.objects.count() for model in models})
"""


def test_a_ready_installation_passes_and_is_left_as_it_was(start_gateway, upstream, tmp_path):
    gateway = start_gateway(
        GATEWAY_REVEAL_CALLER_TOKEN="",
        GATEWAY_BEHIND_TLS_PROXY="true",
        SECRET_KEY=secrets.token_hex(32) + secrets.token_urlsafe(),
    )
    gateway.stop()  # So that any new row is the command's.
    before = gateway.shell(f"    from tests.rules.inventory.helpers import make_ready; make_ready(){TRACES}")
    evidence = tmp_path / "evidence.html"
    done = gateway.manage("golive", "--html", str(evidence))
    assert (done.returncode, done.stdout.count("PASS")) == (0, len(run.ALL)), done.stdout
    assert all("audit_checkpoint" in line for line in done.stderr.splitlines())
    html = evidence.read_text()
    assert "Ready to go live" in html
    assert "P99" in html
    assert not any(reference in html for reference in ("src=", "href=", gateway.masked_token))
    assert upstream.received == []
    assert gateway.shell(TRACES) == before


def test_without_a_release_it_exits_1_with_a_remedy_for_each_failure(db, monkeypatch, tmp_path):
    def no_release():
        raise ReleaseError("Release 7 doesn't match its digest.")

    monkeypatch.setattr(run.live, "current", no_release)
    out = StringIO()
    with pytest.raises(SystemExit, match="1"):
        call_command("golive", "--html", tmp_path / "evidence.html", stdout=out)
    assert out.getvalue().count("FAIL") == out.getvalue().count("Remedy:") > len(run.ON_STAGE)
    assert "match its digest" in (tmp_path / "evidence.html").read_text()


def test_a_file_that_can_not_be_written_is_reported_before_the_run(tmp_path):
    with pytest.raises(CommandError, match="Can't write"):
        call_command("golive", "--html", tmp_path / "missing" / "evidence.html")


def test_the_page_checks_permissions_escapes_text_and_notices_a_new_release(db, client, monkeypatch):
    builtin.install()
    make_live({"enabled": False})
    markup = check("markup", "Title", "Remedy")(lambda nothing, result: result.fail("<b>100%</b>"))
    monkeypatch.setattr(run, "ON_SETTINGS", [markup])
    monkeypatch.setattr(run, "ON_RECORDS", [])
    url = reverse("admin:golive_run_changelist")

    client.force_login(person("reviewer", COMPLIANCE))
    page = client.post(url, follow=True).text
    evidence = reverse("admin:golive_run_evidence", args=[Run.objects.get().pk])
    for text in (page, client.get(evidence).text):
        assert "&lt;b&gt;100%&lt;/b&gt;" in text
    assert "did not check it" not in page
    make_live({"enabled": True})
    assert "did not check it" in client.get(url).text

    client.force_login(person("owner", RULE_OWNER))
    assert {reply.status_code for reply in (client.get(url), client.post(url), client.get(evidence))} == {403}


def test_a_run_that_passed_is_no_longer_green_once_a_sign_off_is_voided(db, client, monkeypatch):
    builtin.install()
    make_ready()
    for name in ("ON_SETTINGS", "ON_STAGE"):
        monkeypatch.setattr(run, name, [])
    monkeypatch.setattr(run, "ON_RECORDS", records.QUICK)
    monkeypatch.setattr(run, "_start_stage", lambda *_: (None, ""))
    url = reverse("admin:golive_run_changelist")
    client.force_login(person("onlooker", COMPLIANCE))
    assert "Ready to go live" in client.post(url, follow=True).text

    SignOff.objects.all().delete()

    for page in (url, reverse("admin:golive_run_evidence", args=[Run.objects.get().pk])):
        text = client.get(page).text
        assert "Ready to go live" not in text and "fails now" in text
