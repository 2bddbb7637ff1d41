import django.core.validators
import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [migrations.swappable_dependency(settings.AUTH_USER_MODEL)]

    operations = [
        migrations.CreateModel(
            name="DataClass",
            fields=[
                (
                    "code",
                    models.CharField(
                        help_text="Such as MEMBER_ID. The model sees it in each placeholder. It can't be changed later.",
                        max_length=32,
                        primary_key=True,
                        serialize=False,
                        validators=[
                            django.core.validators.RegexValidator(
                                "\\A(?:[A-Z][A-Z0-9_]{0,31})\\Z",
                                "Use capital letters, digits and underscores, starting with a letter: MEMBER_ID.",
                            )
                        ],
                        verbose_name="code",
                    ),
                ),
                (
                    "name",
                    models.CharField(
                        max_length=100,
                        validators=[
                            django.core.validators.RegexValidator(
                                "[\\x00-\\x1f\\ufffe\\uffff]",
                                "Write this on one line, without control characters.",
                                inverse_match=True,
                            )
                        ],
                        verbose_name="name",
                    ),
                ),
                (
                    "description",
                    models.CharField(
                        blank=True,
                        max_length=500,
                        validators=[
                            django.core.validators.RegexValidator(
                                "[\\x00-\\x1f\\ufffe\\uffff]",
                                "Write this on one line, without control characters.",
                                inverse_match=True,
                            )
                        ],
                        verbose_name="description",
                    ),
                ),
            ],
            options={
                "verbose_name": "data class",
                "verbose_name_plural": "data classes",
                "ordering": ["code"],
            },
        ),
        migrations.CreateModel(
            name="EntryPoint",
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
                        help_text="Such as support-sms. Signed claims name it. It can't be changed later.",
                        max_length=64,
                        unique=True,
                        validators=[
                            django.core.validators.RegexValidator(
                                "\\A[a-z0-9][a-z0-9_.-]*\\Z",
                                "Use small letters, digits, hyphens, dots and underscores: support-sms.",
                            )
                        ],
                        verbose_name="ID",
                    ),
                ),
                (
                    "name",
                    models.CharField(
                        blank=True,
                        max_length=200,
                        validators=[
                            django.core.validators.RegexValidator(
                                "[\\x00-\\x1f\\ufffe\\uffff]",
                                "Write this on one line, without control characters.",
                                inverse_match=True,
                            )
                        ],
                        verbose_name="name",
                    ),
                ),
                (
                    "owner",
                    models.CharField(
                        blank=True,
                        help_text="The person or team that answers for it.",
                        max_length=200,
                        validators=[
                            django.core.validators.RegexValidator(
                                "[\\x00-\\x1f\\ufffe\\uffff]",
                                "Write this on one line, without control characters.",
                                inverse_match=True,
                            )
                        ],
                        verbose_name="owner",
                    ),
                ),
                (
                    "purpose",
                    models.CharField(
                        blank=True,
                        max_length=1000,
                        validators=[
                            django.core.validators.RegexValidator(
                                "[\\x00-\\x1f\\ufffe\\uffff]",
                                "Write this on one line, without control characters.",
                                inverse_match=True,
                            )
                        ],
                        verbose_name="purpose",
                    ),
                ),
                (
                    "source_system",
                    models.CharField(
                        blank=True,
                        max_length=200,
                        validators=[
                            django.core.validators.RegexValidator(
                                "[\\x00-\\x1f\\ufffe\\uffff]",
                                "Write this on one line, without control characters.",
                                inverse_match=True,
                            )
                        ],
                        verbose_name="source system",
                    ),
                ),
                (
                    "recipient",
                    models.CharField(
                        blank=True,
                        help_text="The model provider that receives the text.",
                        max_length=200,
                        validators=[
                            django.core.validators.RegexValidator(
                                "[\\x00-\\x1f\\ufffe\\uffff]",
                                "Write this on one line, without control characters.",
                                inverse_match=True,
                            )
                        ],
                        verbose_name="recipient",
                    ),
                ),
                (
                    "recipient_country",
                    models.CharField(
                        blank=True,
                        max_length=200,
                        validators=[
                            django.core.validators.RegexValidator(
                                "[\\x00-\\x1f\\ufffe\\uffff]",
                                "Write this on one line, without control characters.",
                                inverse_match=True,
                            )
                        ],
                        verbose_name="recipient's country",
                    ),
                ),
                (
                    "legal_basis",
                    models.CharField(
                        blank=True,
                        max_length=500,
                        validators=[
                            django.core.validators.RegexValidator(
                                "[\\x00-\\x1f\\ufffe\\uffff]",
                                "Write this on one line, without control characters.",
                                inverse_match=True,
                            )
                        ],
                        verbose_name="legal basis",
                    ),
                ),
                (
                    "retention",
                    models.CharField(
                        blank=True,
                        help_text="How long the recipient keeps the text.",
                        max_length=200,
                        validators=[
                            django.core.validators.RegexValidator(
                                "[\\x00-\\x1f\\ufffe\\uffff]",
                                "Write this on one line, without control characters.",
                                inverse_match=True,
                            )
                        ],
                        verbose_name="retention",
                    ),
                ),
                ("enabled", models.BooleanField(default=True, verbose_name="Switched on")),
                ("may_reveal", models.BooleanField(default=False, verbose_name="May reveal")),
                ("checks_ticket", models.BooleanField(default=True, verbose_name="Checks ticket ownership")),
                ("allowed_models", models.JSONField(blank=True, default=list, verbose_name="Allowed models")),
                ("revision", models.PositiveIntegerField(default=1, editable=False)),
            ],
            options={
                "verbose_name": "entry point",
                "verbose_name_plural": "entry points",
                "ordering": ["slug"],
            },
        ),
        migrations.CreateModel(
            name="SignOff",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("revision", models.PositiveIntegerField()),
                ("protected", models.JSONField(default=list)),
                ("undetected", models.JSONField(default=list)),
                (
                    "signed_at",
                    models.DateTimeField(default=django.utils.timezone.now, verbose_name="signed at"),
                ),
                ("valid_until", models.DateField(verbose_name="valid until")),
                ("note", models.TextField(verbose_name="note")),
                (
                    "entry_point",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="sign_offs",
                        to="inventory.entrypoint",
                        verbose_name="entry point",
                    ),
                ),
                (
                    "reviewer",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="reviewer",
                    ),
                ),
            ],
            options={
                "verbose_name": "sign-off",
                "verbose_name_plural": "sign-offs",
                "ordering": ["-id"],
                "default_permissions": ("add", "view"),
            },
        ),
        migrations.CreateModel(
            name="Classification",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "action",
                    models.CharField(
                        choices=[
                            ("replace", "Detect and replace"),
                            ("block", "Block"),
                            ("not_onboarded", "Not onboarded"),
                        ],
                        max_length=16,
                    ),
                ),
                (
                    "data_class",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="classifications",
                        to="inventory.dataclass",
                    ),
                ),
                (
                    "entry_point",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="classifications",
                        to="inventory.entrypoint",
                    ),
                ),
            ],
            options={
                "verbose_name": "classification",
                "verbose_name_plural": "classifications",
                "default_permissions": (),
                "constraints": [
                    models.UniqueConstraint(
                        fields=("entry_point", "data_class"), name="one_action_a_data_class"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Proposal",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("setting", models.CharField(max_length=32)),
                ("before", models.JSONField()),
                ("after", models.JSONField()),
                ("reason", models.TextField(verbose_name="reason")),
                (
                    "proposed_at",
                    models.DateTimeField(default=django.utils.timezone.now, verbose_name="proposed at"),
                ),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("pending", "Awaiting approval"),
                            ("approved", "Approved"),
                            ("rejected", "Rejected"),
                            ("withdrawn", "Withdrawn"),
                            ("superseded", "Superseded"),
                        ],
                        default="pending",
                        max_length=16,
                        verbose_name="status",
                    ),
                ),
                ("decided_at", models.DateTimeField(null=True, verbose_name="decided at")),
                ("decision_reason", models.TextField(blank=True, verbose_name="reason for the decision")),
                (
                    "decided_by",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="decided by",
                    ),
                ),
                (
                    "entry_point",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="proposals",
                        to="inventory.entrypoint",
                        verbose_name="entry point",
                    ),
                ),
                (
                    "proposed_by",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                        verbose_name="proposed by",
                    ),
                ),
            ],
            options={
                "verbose_name": "proposal",
                "verbose_name_plural": "proposals",
                "ordering": ["-id"],
                "permissions": [("decide_proposal", "Can approve or reject a proposal")],
                "default_permissions": ("view",),
                "constraints": [
                    models.UniqueConstraint(
                        condition=models.Q(("status", "pending")),
                        fields=("entry_point", "setting"),
                        name="one_pending_proposal_a_setting",
                    ),
                    models.CheckConstraint(
                        condition=models.Q(
                            models.Q(("status", "approved"), _negated=True),
                            models.Q(
                                ("decided_by__isnull", False),
                                models.Q(("decided_by", models.F("proposed_by")), _negated=True),
                            ),
                            _connector="OR",
                        ),
                        name="proposal_approved_by_a_second_person",
                    ),
                ],
            },
        ),
        migrations.CreateModel(
            name="SourceField",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "path",
                    models.CharField(
                        help_text="Such as ticket.body or customer.mobile.",
                        max_length=200,
                        validators=[
                            django.core.validators.RegexValidator(
                                "[\\x00-\\x1f\\ufffe\\uffff]",
                                "Write this on one line, without control characters.",
                                inverse_match=True,
                            )
                        ],
                        verbose_name="source field",
                    ),
                ),
                (
                    "description",
                    models.CharField(
                        blank=True,
                        max_length=500,
                        validators=[
                            django.core.validators.RegexValidator(
                                "[\\x00-\\x1f\\ufffe\\uffff]",
                                "Write this on one line, without control characters.",
                                inverse_match=True,
                            )
                        ],
                        verbose_name="description",
                    ),
                ),
                (
                    "data_classes",
                    models.ManyToManyField(
                        blank=True,
                        related_name="source_fields",
                        to="inventory.dataclass",
                        verbose_name="data classes",
                    ),
                ),
                (
                    "entry_point",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="source_fields",
                        to="inventory.entrypoint",
                        verbose_name="entry point",
                    ),
                ),
            ],
            options={
                "verbose_name": "source field",
                "verbose_name_plural": "source fields",
                "ordering": ["path"],
                "default_permissions": ("view",),
                "constraints": [
                    models.UniqueConstraint(fields=("entry_point", "path"), name="one_row_a_source_field")
                ],
            },
        ),
    ]
