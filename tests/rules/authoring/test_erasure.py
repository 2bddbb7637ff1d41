import secrets
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from django.apps import apps
from django.db import connection

from rules.authoring import approval, erasure, packs, publishing
from rules.common.admin import url_of
from rules.common.errors import Refused
from rules.models import Bench, Origin, Rule, RuleVersion, Sample
from rules.releases import traffic
from tests.rules.support import FORM, approved, draft, published, served, submitted

REAL = "Ms Quill holds <<VIP-55501234>>"


def tables_holding(text):
    return {model for model in apps.get_models() if text in str(list(model._base_manager.values_list()))}


def files_holding(text):
    database = Path(connection.settings_dict["NAME"])
    return [
        path.name for path in database.parent.glob(f"{database.name}*") if text.encode() in path.read_bytes()
    ]


def test_a_deleted_sample_leaves_every_version_and_the_approval_stands(team):
    published(team, authorised=(REAL,))
    version = approved(team, authorised=(REAL,), priority=60)
    sample = Sample.objects.get(origin=Origin.AUTHORISED)
    assert tables_holding("Quill") == {Sample}
    assert "Quill" not in f"{sample!r} {sample} {packs.export()}"

    url = f"{url_of(version, 'erase')}?sample={sample.pk}"
    response = team.compliance.client.post(url, {"reason": "consent withdrawn"})
    assert tables_holding("Quill") == set()
    assert "Quill" not in str([*map(str, response.wsgi_request._messages)])
    assert "Deleted by compliance" in team.owner.client.get(url_of(version)).text
    publishing.publish(team.approver, "go")
    assert served()["member"] == 2


def test_a_tombstone_cannot_confirm_a_guess(team):
    sample = draft(team.owner, authorised=(REAL,)).samples.get(origin=Origin.AUTHORISED)
    erasure.erase(team.owner, sample, "consent withdrawn")
    sample.refresh_from_db()
    guess = Sample(origin=sample.origin, key=sample.key, text=REAL)
    assert guess.current_seal() != sample.seal


def test_a_copy_under_the_other_origin_goes_too(team):
    published(team, samples=(REAL, "none"))
    version = draft(team.owner, authorised=(REAL,))
    erasure.erase(team.owner, version.samples.get(origin=Origin.AUTHORISED), "it was real")
    assert tables_holding("Quill") == set()


def test_a_form_that_was_open_cannot_bring_it_back(team):
    version = draft(team.owner, authorised=(REAL,))
    stale = FORM | {"authorised": REAL, "seen": version.edited_at.isoformat()}
    erasure.erase(team.compliance, version.samples.get(origin=Origin.AUTHORISED), "consent withdrawn")
    assert "Someone changed this version" in team.owner.client.post(url_of(version, "edit"), stale).text
    assert tables_holding("Quill") == set()


def test_a_version_that_lost_its_only_positive_sample_cannot_be_approved(team):
    version = submitted(team.owner, samples=("none",), authorised=(REAL,))
    erasure.erase(team.compliance, version.samples.get(origin=Origin.AUTHORISED), "consent withdrawn")
    with pytest.raises(Refused, match="must find"):
        approval.approve(team.approver, version, version.digest)


def test_taking_a_line_out_of_a_draft_deletes_it(team):
    team.owner.client.post(url_of(Rule, "add"), FORM | {"authorised": REAL})
    version = RuleVersion.objects.get(rule__slug="member")
    team.owner.client.post(url_of(version, "edit"), FORM | {"seen": version.edited_at.isoformat()})
    assert tables_holding("Quill") == set()


def test_the_bench_stores_nothing(team):
    page = team.owner.client.post(
        url_of(Bench, "changelist"), {"text": "Quill 13800138000", "entry_point": "default"}
    )
    assert "Quill [[GW_PHONE_" in page.text
    assert "no-store" in page["Cache-Control"]
    assert tables_holding("Quill") == set()
    assert set(page.cookies) <= {"csrftoken"}


if connection.vendor == "sqlite":

    @pytest.mark.django_db(transaction=True)
    def test_deleted_text_is_in_neither_the_database_file_nor_its_log(team):
        secrets_kept = [secrets.token_hex(8) for _ in range(120)]
        texts = [f"{secret} {'filler ' * (index % 9 * 60)}." for index, secret in enumerate(secrets_kept)]
        for count in 40, 80, 120:  # Growing in steps makes pages split.
            version = draft(team.owner, authorised=texts[:count])
        assert all(files_holding(secret) for secret in secrets_kept[::20])
        for sample in list(version.samples.filter(origin=Origin.AUTHORISED))[::2]:
            erasure.erase(team.owner, sample, "consent withdrawn")
        draft(team.owner)
        assert [secret for secret in secrets_kept if files_holding(secret)] == []

    @pytest.mark.django_db(transaction=True)
    def test_the_log_is_emptied_later_if_a_reader_is_in_the_way(team):
        sample = draft(team.owner, authorised=(REAL,)).samples.get(origin=Origin.AUTHORISED)
        with closing(sqlite3.connect(connection.settings_dict["NAME"])) as reader:
            reader.execute("BEGIN")
            reader.execute("SELECT * FROM rules_rule").fetchall()
            erasure.erase(team.owner, sample, "consent withdrawn")
            assert files_holding("Quill")
            reader.rollback()
            traffic.flush()
            assert files_holding("Quill") == []
