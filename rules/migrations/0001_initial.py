import django.core.serializers.json
import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("inventory", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="DailyCount",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("day", models.DateField()),
                ("entry_point", models.CharField(max_length=100)),
                ("rule_id", models.CharField(max_length=80)),
                ("data_class", models.CharField(max_length=32)),
                ("hits", models.PositiveBigIntegerField(default=0)),
                ("exposed", models.PositiveBigIntegerField(default=0)),
            ],
            options={
                "default_permissions": [],
                "constraints": [
                    models.UniqueConstraint(
                        fields=("day", "entry_point", "rule_id", "data_class"), name="one_count_a_day"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Release",
            fields=[
                (
                    "number",
                    models.PositiveIntegerField(primary_key=True, serialize=False, verbose_name="number"),
                ),
                (
                    "published_at",
                    models.DateTimeField(default=django.utils.timezone.now, verbose_name="published"),
                ),
                ("reason", models.TextField(verbose_name="why")),
                ("restores", models.PositiveIntegerField(null=True)),
                ("versions", models.JSONField()),
                ("changes", models.JSONField()),
                ("content", models.TextField()),
                ("digest", models.CharField(max_length=64, verbose_name="digest")),
                (
                    "published_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="published by",
                    ),
                ),
            ],
            options={
                "verbose_name": "release",
                "verbose_name_plural": "releases",
                "ordering": ["-number"],
                "permissions": [("publish_release", "Can publish and roll back releases")],
                "default_permissions": ["view"],
            },
        ),
        migrations.CreateModel(
            name="Rule",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "slug",
                    models.CharField(
                        max_length=80,
                        unique=True,
                        validators=[
                            django.core.validators.RegexValidator(
                                "\\A(?!known-values)[a-z0-9]+([._-][a-z0-9]+)*\\Z",
                                "Use lower-case letters and digits, joined by hyphens or dots, such as member-number.",
                            )
                        ],
                        verbose_name="ID",
                    ),
                ),
                ("description", models.TextField(blank=True, verbose_name="description")),
                ("package_digest", models.CharField(blank=True, max_length=64)),
                ("package_owner", models.CharField(blank=True, max_length=150)),
                (
                    "data_class",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="rules",
                        to="inventory.dataclass",
                        verbose_name="data class",
                    ),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="owner",
                    ),
                ),
            ],
            options={
                "verbose_name": "rule",
                "verbose_name_plural": "rules",
                "ordering": ["slug"],
                "permissions": [("assign_rule", "Can choose the owner of a rule")],
                "default_permissions": ["add", "change", "view"],
            },
        ),
        migrations.CreateModel(
            name="Bench",
            fields=[],
            options={
                "verbose_name": "test bench",
                "verbose_name_plural": "test bench",
                "proxy": True,
                "default_permissions": [],
                "indexes": [],
                "constraints": [],
            },
            bases=("rules.rule",),
        ),
        migrations.CreateModel(
            name="RuleVersion",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("number", models.PositiveIntegerField(verbose_name="version")),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("draft", "Draft"),
                            ("submitted", "Submitted"),
                            ("approved", "Approved"),
                            ("rejected", "Rejected"),
                        ],
                        default="draft",
                        max_length=10,
                        verbose_name="state",
                    ),
                ),
                ("definition", models.JSONField()),
                ("retires", models.BooleanField(default=False)),
                ("from_package", models.BooleanField(default=False)),
                ("edited_at", models.DateTimeField(default=django.utils.timezone.now, verbose_name="edited")),
                ("results", models.JSONField(default=dict)),
                ("reason", models.TextField(blank=True, verbose_name="why")),
                ("digest", models.CharField(blank=True, max_length=64, verbose_name="digest")),
                ("decided_at", models.DateTimeField(null=True)),
                ("decision", models.TextField(blank=True)),
                ("approved_digest", models.CharField(blank=True, max_length=64)),
                ("awaits_release", models.BooleanField(default=False)),
                (
                    "authors",
                    models.ManyToManyField(
                        related_name="+", to=settings.AUTH_USER_MODEL, verbose_name="authors"
                    ),
                ),
                (
                    "decided_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "rule",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="versions",
                        to="rules.rule",
                        verbose_name="rule",
                    ),
                ),
            ],
            options={
                "verbose_name": "rule version",
                "verbose_name_plural": "rule versions",
                "permissions": [("approve_ruleversion", "Can approve and reject rule versions")],
                "default_permissions": ["view"],
            },
        ),
        migrations.AddField(
            model_name="rule",
            name="live",
            field=models.OneToOneField(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="rules.ruleversion",
                verbose_name="live version",
            ),
        ),
        migrations.CreateModel(
            name="Evaluation",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("alone", "Its samples, alone"),
                            ("together", "Its samples, with the live rules"),
                            ("file", "A labelled file"),
                        ],
                        max_length=10,
                    ),
                ),
                ("time", models.DateTimeField(default=django.utils.timezone.now)),
                ("texts", models.PositiveIntegerField()),
                ("true_positives", models.PositiveIntegerField()),
                ("false_positives", models.PositiveIntegerField()),
                ("found", models.PositiveIntegerField()),
                ("misses", models.PositiveIntegerField()),
                ("precision", models.FloatField(null=True)),
                ("recall", models.FloatField(null=True)),
                ("milliseconds", models.FloatField()),
                (
                    "version",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="evaluations",
                        to="rules.ruleversion",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
                "default_permissions": [],
            },
        ),
        migrations.CreateModel(
            name="Sample",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "origin",
                    models.CharField(
                        choices=[("synthetic", "Synthetic"), ("authorised", "Authorised")],
                        max_length=10,
                        verbose_name="origin",
                    ),
                ),
                ("text", models.TextField(blank=True, verbose_name="text")),
                ("key", models.CharField(blank=True, max_length=32)),
                ("seal", models.CharField(max_length=64)),
                ("deleted_at", models.DateTimeField(null=True)),
                (
                    "deleted_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "rule",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="samples",
                        to="rules.rule",
                        verbose_name="rule",
                    ),
                ),
            ],
            options={
                "verbose_name": "sample",
                "verbose_name_plural": "samples",
                "ordering": ["pk"],
                "permissions": [("erase_sample", "Can delete the samples of any rule")],
                "default_permissions": [],
            },
        ),
        migrations.AddField(
            model_name="ruleversion",
            name="samples",
            field=models.ManyToManyField(related_name="versions", to="rules.sample"),
        ),
        migrations.CreateModel(
            name="ShadowRun",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("running", models.BooleanField(default=True)),
                ("started_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("requests", models.PositiveBigIntegerField(default=0)),
                ("fired", models.PositiveBigIntegerField(default=0)),
                ("differed", models.PositiveBigIntegerField(default=0)),
                ("skipped", models.PositiveBigIntegerField(default=0)),
                ("failed", models.PositiveBigIntegerField(default=0)),
                (
                    "version",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="shadow",
                        to="rules.ruleversion",
                    ),
                ),
            ],
            options={
                "default_permissions": [],
            },
        ),
        migrations.CreateModel(
            name="Change",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "time",
                    models.DateTimeField(
                        db_index=True, default=django.utils.timezone.now, verbose_name="when"
                    ),
                ),
                ("kind", models.CharField(max_length=100, verbose_name="kind")),
                ("object_id", models.CharField(max_length=200, verbose_name="ID")),
                ("object_name", models.CharField(max_length=200, verbose_name="object")),
                ("action", models.CharField(max_length=60, verbose_name="action")),
                ("reason", models.TextField(blank=True, verbose_name="why")),
                (
                    "before",
                    models.JSONField(
                        encoder=django.core.serializers.json.DjangoJSONEncoder,
                        null=True,
                        verbose_name="before",
                    ),
                ),
                (
                    "after",
                    models.JSONField(
                        encoder=django.core.serializers.json.DjangoJSONEncoder,
                        null=True,
                        verbose_name="after",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="who",
                    ),
                ),
            ],
            options={
                "verbose_name": "change",
                "verbose_name_plural": "change log",
                "ordering": ["-pk"],
                "default_permissions": ["view"],
                "indexes": [models.Index(fields=["kind", "object_id"], name="rules_chang_kind_8b26c8_idx")],
            },
        ),
        migrations.AddConstraint(
            model_name="ruleversion",
            constraint=models.UniqueConstraint(fields=("rule", "number"), name="one_version_a_number"),
        ),
    ]
