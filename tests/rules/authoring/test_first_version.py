"""What version 0.1.0 wrote. Never regenerate pack_format_1.toml: it is that version's `export_rules`."""

from importlib import import_module
from pathlib import Path

import pytest
from django.apps import apps
from django.core.management.sql import emit_post_migrate_signal

from masking.packs.loader import builtin_rules, parse_pack
from masking.rule import Action
from rules.authoring import approval, builtin, packs, publishing
from rules.common import roles
from rules.inventory.models import DataClass
from rules.models import Release, Role, Rule, RuleVersion
from rules.models.definitions import definition_of
from rules.releases import live
from tests.rules.support import found, lettered, served, submitted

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


def test_the_migration_keeps_removed_permissions_away_and_tells_withdrawals_apart(team):
    migration = import_module("rules.migrations.0002_roles_and_withdrawals")
    withdrawn, rejected = submitted(team.owner), submitted(team.owner, **lettered("A"))
    approval.reject(team.owner, withdrawn, "too early")
    approval.reject(team.approver, rejected, "no")
    RuleVersion.objects.filter(pk=withdrawn.pk).update(state="rejected")
    roles.group_of(roles.APPROVER).permissions.clear()
    Role.objects.all().delete()

    migration.adopt_groups(apps, None)
    migration.mark_withdrawals(apps, None)
    emit_post_migrate_signal(verbosity=0, interactive=False, db="default")
    granted = set(roles.group_of(roles.APPROVER).permissions.values_list("codename", flat=True))
    assert "view_rollback" in granted
    assert not granted & {"publish_release", "approve_reveal", "view_rule", "decide_proposal"}
    assert [RuleVersion.objects.get(pk=v.pk).state for v in (withdrawn, rejected)] == [
        "withdrawn",
        "rejected",
    ]
