import django.core.validators
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations.state import StateApps

import rules.inventory.providers

NEVER_SENT = ["LINK", "ACCESS_CODE", "EMBEDDED_FILE"]


def keep_to_the_one_provider(apps: StateApps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Whatever UPSTREAMS holds by now, only the provider of UPSTREAM_URL has been approved."""
    points = apps.get_model("inventory", "EntryPoint").objects.using(schema_editor.connection.alias)
    points.update(providers=["default"])


def protect_links_and_access_codes(apps: StateApps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Someone may have made a class with one of these codes, and left it unprotected."""
    database = schema_editor.connection.alias
    classifications = apps.get_model("inventory", "Classification").objects.using(database)
    classifications.filter(data_class__in=NEVER_SENT, action="not_onboarded").delete()
    proposals = apps.get_model("inventory", "Proposal").objects.using(database)
    proposals.filter(setting__in=NEVER_SENT, status="pending").update(status="superseded")


class Migration(migrations.Migration):
    dependencies = [
        ("inventory", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="dataclass",
            name="chinese_name",
            field=models.CharField(
                blank=True,
                help_text="Shown in place of the name on Chinese screens.",
                max_length=100,
                validators=[
                    django.core.validators.RegexValidator(
                        "[\\x00-\\x1f\\ufffe\\uffff]",
                        "Write this on one line, without control characters.",
                        inverse_match=True,
                    )
                ],
                verbose_name="Chinese name",
            ),
        ),
        migrations.AddField(
            model_name="entrypoint",
            name="awaits_providers",
            field=models.BooleanField(default=False, editable=False),
        ),
        migrations.AddField(
            model_name="entrypoint",
            name="output_tools",
            field=models.JSONField(blank=True, default=list, verbose_name="Output-only tools"),
        ),
        migrations.AddField(
            model_name="entrypoint",
            name="providers",
            field=models.JSONField(
                default=rules.inventory.providers.configured, verbose_name="Allowed providers"
            ),
        ),
        migrations.AddField(
            model_name="entrypoint",
            name="tools",
            field=models.JSONField(blank=True, default=list, verbose_name="Allowed tools"),
        ),
        migrations.AddField(
            model_name="proposal",
            name="rejection_unread",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="signoff",
            name="providers",
            field=models.JSONField(default=dict),
        ),
        migrations.RunPython(keep_to_the_one_provider, migrations.RunPython.noop),
        migrations.RunPython(protect_links_and_access_codes, migrations.RunPython.noop),
    ]
