from typing import Any

import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

READ = "rules.view_rule rules.view_ruleversion rules.view_release rules.view_change inventory.view_dataclass inventory.view_entrypoint inventory.view_sourcefield inventory.view_proposal inventory.view_signoff"
OVERSEE = "access.view_calleraccount access.view_apikey access.view_revealregister access.revoke_apikey golive.add_run golive.view_run"
# What version 0.1.0 gave each role.
GRANTED = {
    "Rule owner": [READ, "rules.add_rule rules.change_rule inventory.add_dataclass"],
    "Approver": [
        READ,
        OVERSEE,
        "rules.approve_ruleversion rules.publish_release rules.assign_rule inventory.decide_proposal access.approve_reveal",
    ],
    "Compliance": [
        READ,
        OVERSEE,
        "rules.erase_sample access.add_calleraccount access.change_calleraccount access.add_apikey",
        "inventory.add_dataclass inventory.change_dataclass inventory.delete_dataclass inventory.add_signoff",
        "inventory.add_entrypoint inventory.change_entrypoint inventory.delete_entrypoint",
        "audit.view_request audit.view_summary audit.view_incident audit.close_incident",
    ],
}


def adopt_groups(apps: Any, schema_editor: Any) -> None:
    """A permission that was taken from a group before the upgrade must not come back with it."""
    for group in apps.get_model("auth.Group").objects.filter(name__in=GRANTED):
        granted = " ".join(GRANTED[group.name]).split()
        apps.get_model("rules.Role").objects.create(name=group.name, group=group, granted=granted)


def mark_withdrawals(apps: Any, schema_editor: Any) -> None:
    lines = apps.get_model("rules.Change").objects.filter(kind="rules.ruleversion", action="withdrawn")
    keys = [int(key) for key in lines.values_list("object_id", flat=True)]
    apps.get_model("rules.RuleVersion").objects.filter(pk__in=keys, state="rejected").update(
        state="withdrawn"
    )


class Migration(migrations.Migration):
    dependencies = [
        ("auth", "0012_alter_user_first_name_max_length"),
        ("rules", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="LastSubmission",
            fields=[
                (
                    "user",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                ("digest", models.CharField(blank=True, max_length=64)),
                ("time", models.DateTimeField(auto_now_add=True)),
                ("led_to", models.TextField(blank=True)),
            ],
            options={
                "default_permissions": [],
            },
        ),
        migrations.AlterField(
            model_name="ruleversion",
            name="state",
            field=models.CharField(
                choices=[
                    ("draft", "Draft"),
                    ("submitted", "Submitted"),
                    ("approved", "Approved"),
                    ("rejected", "Rejected"),
                    ("withdrawn", "Withdrawn"),
                ],
                default="draft",
                max_length=10,
                verbose_name="state",
            ),
        ),
        migrations.CreateModel(
            name="Role",
            fields=[
                ("name", models.CharField(max_length=150, primary_key=True, serialize=False)),
                ("granted", models.JSONField(default=list)),
                (
                    "group",
                    models.OneToOneField(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, to="auth.group"
                    ),
                ),
            ],
            options={
                "default_permissions": [],
            },
        ),
        migrations.AlterField(
            model_name="ruleversion",
            name="edited_at",
            field=models.DateTimeField(default=django.utils.timezone.now, verbose_name="last edited"),
        ),
        migrations.RunPython(adopt_groups, migrations.RunPython.noop),
        migrations.RunPython(mark_withdrawals, migrations.RunPython.noop),
    ]
