import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from masking.matching.ruleset import Ruleset
from masking.packs.loader import builtin_rules
from masking.rule import RuleSpec
from masking.vault import Vault
from rules.admin.editor.form import DraftForm
from rules.authoring.diffs import differences
from rules.authoring.patterns.describe import describe
from rules.authoring.patterns.suggest import suggest_pattern
from rules.common.admin import url_of
from rules.models import Rule, RuleVersion, State
from rules.models.definitions import definition_of
from tests.rules.support import FORM, confirm, credential, draft, submitted


def add(team, **fields):
    """The form's errors, or else the draft."""
    response = team.owner.client.post(url_of(Rule, "add"), FORM | fields)
    return response.context["form"].errors if response.context else RuleVersion.objects.get(state=State.DRAFT)


@pytest.mark.parametrize(
    ("fields", "field", "advice"),
    [
        ({"pattern": r"VIP-(\d"}, "pattern", "Check its brackets"),
        ({"pattern": r"(?<=VIP)\d+"}, "pattern", "Use the boundary"),
        ({"pattern": r"(\d)\1"}, "pattern", "Backreferences"),
        ({"pattern": r"\d*"}, "pattern", "+ in place of *"),
        ({"pattern": "", "samples": "nothing marked"}, "pattern", "mark some values"),
        ({"exceptions": "("}, "exceptions", "brackets"),
        ({"needs_context": "on"}, "context_for", "Add at least one"),
        ({"method": "terms"}, "terms", "Type the terms"),
        ({"method": "terms", "terms": "x", "data_class": "CREDENTIAL"}, "terms", "would store them"),
        ({"id": "phone"}, "id", "Another rule"),
        ({"id": "会员"}, "id", "lower-case letters"),
        ({"id": "known-values.name"}, "id", "lower-case letters"),
        ({"new_class": "会员号"}, "new_class", "Latin letters"),
        ({"samples": "ok\n<<VIP-1"}, "samples", "Sample 2: Put each"),
        ({"samples": "%{hex:999}" * 5}, "samples", "at most 4000"),
        ({"samples": "x" * 4001}, "samples", "at most 4000"),
        ({"samples": "\n".join(map(str, range(1001)))}, "samples", "at most 1000"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_mistake_gets_advice_at_its_field(team, fields, field, advice):
    errors = add(team, **fields)
    assert list(errors) == [field]
    assert advice in errors[field][0]
    assert not RuleVersion.objects.filter(state=State.DRAFT).exists()


def test_the_advice_is_in_chinese_too(team):
    page = team.owner.client.post(
        url_of(Rule, "add"), FORM | {"pattern": "a*"}, headers={"Accept-Language": "zh-CN"}
    )
    assert "空文本" in page.context["form"].errors["pattern"][0]


@pytest.mark.parametrize("field", ["samples", "authorised"])
def test_a_sample_holds_no_credential_and_no_mapping(team, field):
    key = credential()
    for text in f"key {key}", f"<<{key}>>", f"{key[:8]}<<{key[8:]}>>", f"{key} %{{hex:8}}":
        (message,) = add(team, **{field: text})[field]
        assert "credential" in message
        assert key not in message
    assert (
        "placeholder"
        in add(team, **{field: f"{Vault().placeholder('PHONE', '', '')} = 13800138000"})[field][0]
    )


def test_a_new_credential_rule_is_proved_with_templates(team):
    fields = {"data_class": "CREDENTIAL", "pattern": r"acme_\d{12}"}
    for literal in f"<<acme_{'7' * 12}>>", f"acme_{'7' * 12}", "<<a shape that the rule misses>>":
        assert "template" in add(team, **fields, samples=literal)["samples"][0]
    version = add(team, **fields, samples="<<acme_%{digits:12}>>\nacme_1")
    assert [result["passed"] for result in version.results.values()] == [True, True]


def test_a_description_holds_no_credential(team):
    page = team.owner.client.post(url_of(Rule, "add"), FORM | {"description": f"like {credential()}"})
    assert "This holds a credential" in page.text
    assert not Rule.objects.filter(slug="member").exists()


def test_a_reason_holds_no_credential(team):
    version = submitted(team.owner)
    page = confirm(team.approver.client, url_of(version, "reject"), reason=f"misses {credential()}")
    assert "This holds a credential" in page.text


def test_of_two_people_editing_the_second_is_told(team):
    version = draft(team.owner)
    form = FORM | {"seen": version.edited_at.isoformat()}
    assert team.owner.client.post(url_of(version, "edit"), form | {"priority": 60}).status_code == 302
    assert "Someone changed" in team.root.client.post(url_of(version, "edit"), form).text


def test_every_built_in_rule_passes_through_the_form_unchanged(team, ship):
    ship(*builtin_rules())
    for rule in builtin_rules():
        base = Rule.objects.get(slug=rule.id).live
        values = {field.name: field.value() for field in DraftForm(base=base)}
        sent = {name: re.sub("\r?\n", "\r\n", v) if isinstance(v, str) else v for name, v in values.items()}
        form = DraftForm(sent, base=base)
        assert form.is_valid(), (rule.id, form.errors)
        assert list(differences(definition_of(rule), definition_of(form.content.rule), {})) == []
        assert set(form.content.rule.samples) == set(rule.samples)


def test_a_number_with_no_prefix_gets_advice_that_works(team):
    fields = {"pattern": "", "samples": "member <<10000000000>>\nnone", "priority": 60}
    page = team.owner.client.post(url_of(Rule, "add"), FORM | fields, follow=True)
    assert "fires on ordinary text" in page.text
    assert "takes over text that another rule must find" in page.text
    version = page.context["version"]
    fields |= {"context_for": "member", "needs_context": "on", "seen": version.edited_at.isoformat()}
    page = team.owner.client.post(url_of(version, "edit"), FORM | fields, follow=True)
    assert "Every sample passes" in page.text
    assert "fires on ordinary text" not in page.text


def test_a_new_term_rule_ignores_case_and_an_old_one_keeps_its_choice(team):
    version = add(team, method="terms", terms="Blue Falcon")
    assert Ruleset([version.engine_rule()]).find("the blue falcon launch")
    exact = draft(team.owner, pattern="", terms=("Blue Falcon",))
    assert DraftForm(base=exact)["exact_case"].value() is True


def test_a_new_class_takes_a_chinese_name_and_no_name_that_is_taken(team):
    assert "already means" in add(team, new_class="Bank card number")["new_class"][0]
    assert add(team, chinese_name="会员号").rule.data_class.chinese_name == "会员号"


def test_fragments_are_written_one_a_line(team):
    assert "Line 1" in add(team, fragments="no equals sign")["fragments"][0]
    version = add(team, pattern="VIP-(?&serial)", fragments="serial = \\d{8}\nunused = x")
    assert version.definition["fragments"] == [["serial", r"\d{8}"]]
    assert r"serial = \d{8}" in team.approver.client.get(url_of(version)).text


@pytest.mark.parametrize(
    ("pattern", "words"),
    [
        (r"EMP\d{4}[A-Z]\d{2}", ["“EMP”, then 4 digits, then 1 capital letter, then 2 digits"]),
        (r"M\.[ -]?[0-9A-Z]{6,9}", ["“M.”, then perhaps “ ” or “-”, then 6 to 9 digits or capital letters"]),
        (r"会员\d+|AB{2}", ["“会员”, then 1 or more digits", "“A”, then 2 of “B”"]),
        (r"(VIP|GOLD)\d", []),
        (r"\d+?", []),
    ],
)
def test_a_simple_pattern_is_explained_and_no_other(pattern, words):
    assert describe(pattern) == words


@pytest.mark.parametrize(
    ("values", "pattern"),
    [
        (["VIP-12345678"], r"VIP-\d{8}"),
        (["ＶＩＰ－１２３４", "VIP-123456"], r"VIP-\d{4,6}"),
        (["AB123456C", "XY654321Z"], r"[A-Z]{2}\d{6}[A-Z]"),
        (["M.123", "会员456"], r"M\.\d{3}|会员\d{3}"),
        (["GC-7KQ2M9XA", "GC-AAB31234"], "GC-[0-9A-Z]{8}"),
        (["EMP2045A18", "EMP3391B77"], r"EMP\d{4}[A-Z]\d{2}"),
        (["EMP2045A18"], r"EMP\d{4}[A-Z]\d{2}"),
        (["EMP2045A18", "EMPX91B7Z7"], "EMP[0-9A-Z]{7}"),
        (["KQ7M2X9A"], "[0-9A-Z]{8}"),
        (["夜鹰计划"], ""),
    ],
)
def test_a_pattern_is_written_from_the_marked_values(values, pattern):
    assert suggest_pattern([f"see <<{value}>>." for value in values]) == pattern


@given(
    st.lists(
        st.from_regex(r"[A-Z0-9][A-Za-z0-9.+()#/\[\]|\\-]{0,10}[0-9]", fullmatch=True), min_size=1, max_size=4
    )
)
def test_a_written_pattern_finds_the_values_that_it_came_from(values):
    ruleset = Ruleset([RuleSpec(id="x", data_class="X", pattern=suggest_pattern(f"<<{v}>>" for v in values))])
    for value in values:
        assert [(found.start, found.end) for found in ruleset.find(value)] == [(0, len(value))]
