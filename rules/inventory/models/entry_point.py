"""The approved inventory. Traffic follows it from the next release on.

Only rules.inventory.editing writes these rows, because it holds back what needs a second person.
"""

from django.core.validators import RegexValidator
from django.db import models
from django.utils.translation import gettext_lazy as _

from masking.rule import Action
from rules.inventory.labels import ACTION_LABELS, SETTING_LABELS
from rules.inventory.models.data_class import DataClass
from rules.inventory.models.fields import line
from rules.inventory.providers import configured
from rules.releases.policy import ALWAYS, EntryPolicy

DEFAULT_SLUG = "default"
MAX_SOURCE_FIELDS = 200
REQUIRED_FOR_REVIEW = (
    "owner",
    "purpose",
    "source_system",
    "recipient",
    "recipient_country",
    "legal_basis",
    "retention",
)
RECORD_FIELDS = ("name", *REQUIRED_FOR_REVIEW)


class EntryPointManager(models.Manager["EntryPoint"]):
    def in_full(self) -> models.QuerySet["EntryPoint"]:
        return self.prefetch_related("classifications", "source_fields__data_classes")

    def providers_to_start_with(self) -> list[str]:
        """A new entry point may use, without a second person, the providers that another already may."""
        allowed = {name for names in self.values_list("providers", flat=True) for name in names}
        return [name for name in configured() if name in allowed]


class EntryPoint(models.Model):
    slug = models.CharField(
        _("ID"),
        max_length=64,
        unique=True,
        validators=[
            RegexValidator(
                r"\A[a-z0-9][a-z0-9_.-]*\Z",
                _("Use small letters, digits, hyphens, dots and underscores: support-sms."),
            )
        ],
        help_text=_("Such as support-sms. Signed claims name it. It can't be changed later."),
    )
    name = line(_("name"))
    owner = line(_("owner"), help_text=_("The person or team that answers for it."))
    purpose = line(_("purpose"), 1000)
    source_system = line(_("source system"))
    recipient = line(_("recipient"), help_text=_("The model provider that receives the text."))
    recipient_country = line(_("recipient's country"))
    legal_basis = line(_("legal basis"), 500)
    retention = line(_("retention"), help_text=_("How long the recipient keeps the text."))

    enabled = models.BooleanField(SETTING_LABELS["enabled"], default=True)
    may_reveal = models.BooleanField(SETTING_LABELS["may_reveal"], default=False)
    checks_ticket = models.BooleanField(SETTING_LABELS["checks_ticket"], default=True)
    allowed_models = models.JSONField(SETTING_LABELS["allowed_models"], default=list, blank=True)
    providers = models.JSONField(SETTING_LABELS["providers"], default=configured)
    tools = models.JSONField(SETTING_LABELS["tools"], default=list, blank=True)
    output_tools = models.JSONField(SETTING_LABELS["output_tools"], default=list, blank=True)
    # Only the first entry point, until a provider is configured or a person edits it.
    awaits_providers = models.BooleanField(default=False, editable=False)

    # Every edit raises it, which voids the sign-off and any form that was opened before.
    revision = models.PositiveIntegerField(default=1, editable=False)

    objects = EntryPointManager()

    class Meta:
        ordering = ["slug"]
        verbose_name = _("entry point")
        verbose_name_plural = _("entry points")

    def __str__(self) -> str:
        return self.slug

    def policy(self) -> EntryPolicy:
        chosen = {row.data_class_id: Action(row.action) for row in self.classifications.all()}
        return EntryPolicy(
            slug=self.slug,
            enabled=self.enabled,
            may_reveal=self.may_reveal,
            allowed_models=tuple(self.allowed_models),
            checks_ticket=self.checks_ticket,
            providers=tuple(self.providers),
            tools=tuple(self.tools),
            output_tools=tuple(self.output_tools),
            actions=dict(sorted((chosen | ALWAYS).items())),
        )


class SourceField(models.Model):
    entry_point = models.ForeignKey(
        EntryPoint, models.CASCADE, related_name="source_fields", verbose_name=_("entry point")
    )
    path = line(_("source field"), blank=False, help_text=_("Such as ticket.body or customer.mobile."))
    description = line(_("description"), 500)
    data_classes = models.ManyToManyField(
        DataClass, blank=True, related_name="source_fields", verbose_name=_("data classes")
    )

    class Meta:
        ordering = ["path"]
        default_permissions = ("view",)  # Editing one is editing its entry point.
        verbose_name = _("source field")
        verbose_name_plural = _("source fields")
        constraints = [models.UniqueConstraint(fields=["entry_point", "path"], name="one_row_a_source_field")]

    def __str__(self) -> str:
        return self.path

    @property
    def codes(self) -> list[str]:
        return [data_class.code for data_class in self.data_classes.all()]


class Classification(models.Model):
    """A person's choice. Without one, a class is replaced if it has a detector, or else not onboarded."""

    entry_point = models.ForeignKey(EntryPoint, models.CASCADE, related_name="classifications")
    data_class = models.ForeignKey(DataClass, models.PROTECT, related_name="classifications")
    action = models.CharField(max_length=16, choices=[(str(a), label) for a, label in ACTION_LABELS.items()])

    class Meta:
        default_permissions = ()
        verbose_name = _("classification")
        verbose_name_plural = _("classifications")
        constraints = [
            models.UniqueConstraint(fields=["entry_point", "data_class"], name="one_action_a_data_class")
        ]

    def __str__(self) -> str:
        return f"{self.entry_point} · {self.data_class_id}"
