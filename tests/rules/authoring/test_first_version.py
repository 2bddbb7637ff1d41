"""What version 0.1.0 wrote. Never regenerate pack_format_1.toml: it is that version's `export_rules`."""

from pathlib import Path

import pytest

from masking.packs.loader import builtin_rules, parse_pack
from masking.rule import Action
from rules.authoring import builtin, packs, publishing
from rules.inventory.models import DataClass
from rules.models import Release, Rule
from rules.models.definitions import definition_of
from rules.releases import live
from tests.rules.support import found, served

EXPORT = Path(__file__).with_name("pack_format_1.toml").read_text(encoding="utf-8")
FIRST_RULES = parse_pack(EXPORT)


def test_a_rule_that_has_not_changed_keeps_the_digest_that_was_stored_for_it():
    """Otherwise an upgrade would offer a needless draft of every rule that an owner has edited."""
    (email,) = (rule for rule in FIRST_RULES if rule.id == "email.address")
    assert builtin._digest(email) == "70eedc6c36266f5987993dcad2f97c7e3503f8f157f21f301273c643ee14caa1"


def test_an_upgrade_switches_the_new_rules_on_and_can_be_undone(team, ship):
    ship(*FIRST_RULES)
    first = Release.objects.first()
    ship(*builtin_rules())
    assert set(served()) == {rule.id for rule in builtin_rules()}
    classes = {rule.data_class for rule in builtin_rules()}
    assert all(DataClass.objects.get(code=code).is_builtin for code in classes)
    actions = live.refresh(None).entry_points["default"].actions
    assert Action.NOT_ONBOARDED not in {actions.get(code) for code in classes}

    publishing.roll_back(team.approver, first, "back")
    stored = {rule.id: definition_of(rule) for rule in live.refresh(None).ruleset.rules}
    assert stored == {rule.id: definition_of(rule) for rule in FIRST_RULES}
    assert found("请回电13800138000") == ["13800138000"]


@pytest.mark.django_db
def test_its_export_imports_whole_into_a_new_installation():
    builtin.install()
    drafts = {version.rule.slug: version for version in packs.apply(None, packs.preview(None, EXPORT))}
    for rule in FIRST_RULES:
        version = drafts.get(rule.id) or Rule.objects.get(slug=rule.id).live
        assert version.definition == definition_of(rule)
        assert {sample.text for sample in version.samples.all()} == set(rule.samples)
