import secrets

import pytest
from django.contrib.auth.models import User
from django.core.management import CommandError, call_command

from masking.packs.loader import builtin_rules, dump_pack
from masking.rule import RuleSpec
from rules.common import changelog
from rules.common.admin import url_of
from rules.common.credentials import CredentialTyped
from rules.models import Change, Rule
from rules.models.definitions import definition_of
from tests.rules.support import FORM, MEMBER, published


def connection_string():
    return f"postgres://app:{secrets.token_hex(9)}@db.internal/orders"


@pytest.mark.parametrize(
    "place",
    [
        lambda secret: {"reason": f"see {secret}"},
        lambda secret: {"after": {"contact": secret}},
        lambda secret: {"after": {secret: 1}},
        lambda secret: {"after": {"field": {"notes": ["fine", secret]}}},
        lambda secret: {"after": {"pattern": secret.replace(".", r"\.")}},
    ],
)
@pytest.mark.parametrize("make", [connection_string, lambda: f"piigw_{secrets.token_hex(24)}"])
def test_a_typed_credential_is_refused_wherever_it_sits(team, place, make):
    secret = make()
    with pytest.raises(CredentialTyped) as refusal:
        changelog.record(team.owner, team.owner, "edited", **place(secret))
    assert secret not in repr(refusal.value)
    assert not Change.objects.filter(action="edited").exists()


def test_a_credential_stored_earlier_can_be_taken_out_and_is_not_copied(team):
    secret = connection_string()
    line = changelog.record(team.owner, team.owner, "edited", "", {"contact": secret}, {"contact": "Ann"})
    assert secret.split(":")[2].split("@")[0] not in str(Change.objects.get(pk=line.pk).before)


def test_a_pattern_for_a_credential_is_no_credential(team):
    for pattern in r"password=\S{8,}", "api_key=[a-z0-9]{32}", r"redis://[^:]+:[^@]+@":
        changelog.record(team.owner, team.owner, "edited", after={"pattern": pattern})
    exported = (changelog.entry(None, team.owner, "edited", after=definition_of(r)) for r in builtin_rules())
    assert len(changelog.record_all(exported)) == len(builtin_rules())


def test_the_companys_own_credential_rules_guard_too(team):
    published(team, data_class="CREDENTIAL", pattern=r"k_\d{9}", samples=("<<k_%{digits:9}>>", "none"))
    with pytest.raises(CredentialTyped):
        changelog.record(team.owner, team.owner, "edited", f"k_{'7' * 9}")


@pytest.mark.parametrize("field", ["pattern", "exceptions", "context_for", "description"])
def test_the_form_points_to_the_field_and_saves_nothing(team, field):
    page = team.owner.client.post(url_of(Rule, "add"), FORM | {field: connection_string()})
    assert list(page.context["form"].errors) == [field]
    assert not Rule.objects.filter(slug="member").exists()


def test_a_rules_id_is_no_place_for_a_key_either(team):
    page = team.owner.client.post(url_of(Rule, "add"), FORM | {"id": f"piigw_{secrets.token_hex(24)}"})
    assert "This holds a credential" in page.context["form"].errors["id"][0]


def test_an_imports_reason_is_guarded(team, tmp_path):
    (tmp_path / "pack.toml").write_text(dump_pack([RuleSpec(**MEMBER)]))
    with pytest.raises(CommandError, match="holds a credential"):
        call_command("import_rules", tmp_path / "pack.toml", reason=connection_string())
    assert not Rule.objects.filter(slug="member").exists()


def test_a_stock_form_refuses_at_the_field(team):
    page = team.root.client.post(url_of(team.owner), {"username": "owner", "first_name": connection_string()})
    assert list(page.context["adminform"].form.errors) == ["first_name"]
    assert User.objects.get(username="owner").first_name == ""


def test_a_lines_fields_are_in_words_in_both_languages(team):
    published(team, validator="luhn", samples=("<<VIP-12345674>>", "none"))
    line = Change.objects.get(action="draft saved")
    for language, words in ("en", ["Validator", "A Luhn check digit"]), ("zh-CN", ["Luhn 校验位", "样本"]):
        page = team.owner.client.get(url_of(line), headers={"Accept-Language": language}).text
        assert [word for word in words if word not in page] == []
        assert "context_for" not in page
