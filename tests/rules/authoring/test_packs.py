import time
import tomllib
from contextlib import nullcontext
from io import StringIO
from types import SimpleNamespace

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from django.db import connection

from masking.packs.loader import builtin_rules, dump_pack
from masking.rule import RuleSpec
from rules.authoring import drafts, packs
from rules.common import locking
from rules.common.admin import url_of
from rules.models import Change, Origin, Rule, RuleVersion, State
from tests.rules.support import (
    MEMBER,
    credential,
    draft,
    hidden_fields,
    lettered,
    published,
    served,
    submitted,
)


def manage(*args):
    output = StringIO()
    call_command(*args, stdout=output)
    return output.getvalue()


def pack(*changes):
    return dump_pack(RuleSpec(**MEMBER | fields) for fields in changes)


@pytest.fixture
def run_import(tmp_path):
    def run(text, *options, encoding="utf-8"):
        (tmp_path / "pack.toml").write_bytes(text.encode(encoding))
        return manage("import_rules", str(tmp_path / "pack.toml"), *options)

    return run


def test_the_export_is_the_live_pack_without_authorised_samples(team):
    published(team, authorised=("real <<VIP-55501234>>",))
    draft(team.owner, priority=99)
    text = manage("export_rules")
    tables = tomllib.loads(text)["rules"]
    assert [table["id"] for table in tables] == ["member", "phone", "token"]
    assert tables[0] == MEMBER | {"owner": "owner", "samples": list(MEMBER["samples"])}
    assert text == manage("export_rules") == team.compliance.client.get(url_of(Rule, "export")).text


def test_on_sqlite_an_import_gives_up_before_it_would_fail_requests(team, run_import, monkeypatch):
    set_samples = drafts._set_samples

    def slowly(drafted):
        monkeypatch.setattr(locking, "time", SimpleNamespace(monotonic=lambda: time.monotonic() + 3))
        set_samples(drafted)

    monkeypatch.setattr(drafts, "_set_samples", slowly)
    holds_up_requests = connection.vendor == "sqlite"
    with pytest.raises(CommandError, match="hold up requests") if holds_up_requests else nullcontext():
        run_import(pack({}))
    assert Rule.objects.filter(slug="member").exists() != holds_up_requests


def test_the_real_package_survives_an_export_and_an_import(team, ship):
    ship(*builtin_rules())
    text = packs.export()
    assert packs.preview(None, text) == []
    steps = packs.preview(None, text.replace('\nid = "', '\nid = "copy.'))
    assert len(steps) == len(builtin_rules())


def test_a_dry_run_shows_the_diff_and_writes_nothing(team, run_import):
    published(team)
    changes = Change.objects.count()
    output = run_import(pack({"pattern": r"VIP-\d{9}", "description": "\x1b[2J"}, lettered("A")), "--dry-run")
    assert "a (new)" in output
    assert (
        "member (from v1)\n  + Description: \\x1b[2J\n  - Pattern: VIP-\\d{8}\n  + Pattern: VIP-\\d{9}\n"
        in output
    )
    assert (Change.objects.count(), RuleVersion.objects.filter(state=State.DRAFT).count()) == (changes, 0)


def test_an_import_makes_drafts_once_and_keeps_authorised_samples(team, run_import):
    published(team, authorised=("real <<VIP-55501234>>",))
    text = pack({"priority": 60}, lettered("A") | {"owner": "colleague"}).replace("\n", "\r\n")
    assert run_import(text, encoding="utf-8-sig").endswith("Drafts made: 2.\n")
    assert run_import(text) == "Drafts made: 0.\n"
    assert served() == {"member": 1, "phone": 1, "token": 1}
    assert Rule.objects.get(slug="a").owner == team.colleague
    assert (
        RuleVersion.objects.get(rule__slug="member", number=2)
        .samples.filter(origin=Origin.AUTHORISED)
        .exists()
    )


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"pattern": "("}, "z: Pattern: The pattern can't be read"),
        ({"id": "Z Z"}, "lower-case letters"),
        ({"id": "z" * 81}, "at most 80"),
        ({"data_class": "lower"}, "capitals"),
        ({"validator": "nope"}, "Choose a validator"),
        ({"description": "\0"}, "null character"),
        ({"samples": ("<<open",)}, "Sample 1"),
        ({"samples": ("fine", credential())}, "Sample 2: It holds a credential"),
        ({"id": "member"}, "waiting for approval"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_one_bad_rule_stops_the_whole_import(team, run_import, fields, message):
    submitted(team.owner)
    with pytest.raises(CommandError, match=message):
        run_import(pack(lettered("A"), lettered("Z") | fields))
    assert not RuleVersion.objects.filter(state=State.DRAFT).exists()


def test_a_clash_while_writing_undoes_the_whole_import(team):
    steps = packs.preview(team.owner, pack(lettered("A"), lettered("B")))
    draft(team.colleague, **lettered("B"))
    with pytest.raises(packs.Refused):
        packs.apply(team.owner, steps)
    assert not Rule.objects.filter(slug="a").exists()


@pytest.mark.parametrize(
    ("text", "encoding", "message"),
    [("[[rules]\n", "utf-8", "line 1"), ("", "utf-8", "1 to"), (pack({}), "utf-16", "UTF-8")],
    ids=["broken", "empty", "UTF-16"],
)
def test_a_file_that_is_no_pack_gets_a_message(team, run_import, text, encoding, message):
    with pytest.raises(CommandError, match=message):
        run_import(text, encoding=encoding)


def test_the_admin_previews_and_then_imports(team):
    url = url_of(Rule, "import")
    page = team.owner.client.post(url, {"file": SimpleUploadedFile("pack.toml", pack({}).encode())})
    assert r"<ins>VIP-\d{8}</ins>" in page.text
    assert not Rule.objects.filter(slug="member").exists()
    team.owner.client.post(url, hidden_fields(page))
    assert list(RuleVersion.objects.get(state=State.DRAFT).authors.all()) == [team.owner]


def test_an_old_export_is_flagged_and_a_colleagues_new_draft_is_not_replaced_unseen(team):
    published(team)
    old, url = packs.export(), url_of(Rule, "import")
    published(team, priority=60)
    page = team.owner.client.post(url, {"file": SimpleUploadedFile("old.toml", old.encode())})
    assert "The file has v1, and v2 is newer" in page.text
    draft(team.root, priority=70)
    page = team.owner.client.post(url, hidden_fields(page))
    assert "changed since you opened" in page.text
    assert "It replaces the open draft member v3" in page.text


@pytest.mark.parametrize(
    ("text", "place"),
    [("format = 1\n[[rules", ""), ("a = =", "第 1 行"), ('[[rules]]\nid = "x"\npatern = "y"', "patern")],
)
def test_an_imports_errors_are_in_chinese_and_say_where(team, text, place):
    form = {"file": SimpleUploadedFile("a.toml", text.encode())}
    page = team.owner.client.post(url_of(Rule, "import"), form, headers={"Accept-Language": "zh-CN"})
    errors = " ".join(page.context["form"].non_field_errors())
    assert "请检查语法" in errors
    assert place in errors
