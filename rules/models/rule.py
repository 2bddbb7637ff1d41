"""A rule is an ID with an owner. What it finds is in its versions, one of which may be live."""

from collections.abc import Iterable
from typing import Any

import msgspec
from django.conf import settings
from django.core.validators import RegexValidator
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from masking.rule import RuleSpec
from rules.models.definitions import DEFAULTS, fingerprint
from rules.models.permanent import Immutable
from rules.models.sample import Sample

valid_rule_id = RegexValidator(
    r"\A(?!known-values)[a-z0-9]+([._-][a-z0-9]+)*\Z",
    _("Use lower-case letters and digits, joined by hyphens or dots, such as member-number."),
)


class State(models.TextChoices):
    DRAFT = "draft", _("Draft")
    SUBMITTED = "submitted", _("Submitted")
    APPROVED = "approved", _("Approved")
    REJECTED = "rejected", _("Rejected")
    WITHDRAWN = "withdrawn", _("Withdrawn")


class Rule(models.Model):
    slug = models.CharField(_("ID"), max_length=80, unique=True, validators=[valid_rule_id])
    owner = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+", verbose_name=_("owner")
    )
    # These two follow the live version, or the draft while there is none.
    data_class = models.ForeignKey(
        "inventory.DataClass", models.PROTECT, related_name="rules", verbose_name=_("data class")
    )
    description = models.TextField(_("description"), blank=True)
    live = models.OneToOneField(
        "RuleVersion", models.PROTECT, null=True, related_name="+", verbose_name=_("live version")
    )
    # Of the rule as the package last shipped it. Empty unless the rule is built in.
    package_digest = models.CharField(max_length=64, blank=True)
    package_owner = models.CharField(max_length=150, blank=True)

    class Meta:
        verbose_name = _("rule")
        verbose_name_plural = _("rules")
        default_permissions = ["add", "change", "view"]
        permissions = [("assign_rule", "Can choose the owner of a rule")]
        ordering = ["slug"]

    def __str__(self) -> str:
        return self.slug

    @property
    def owner_name(self) -> str:
        return self.owner.get_username() if self.owner else self.package_owner


class RuleVersion(models.Model):
    rule = models.ForeignKey(Rule, models.CASCADE, related_name="versions", verbose_name=_("rule"))
    number = models.PositiveIntegerField(_("version"))
    state = models.CharField(_("state"), max_length=10, choices=State, default=State.DRAFT)
    definition = models.JSONField()  # See rules.models.definitions.
    retires = models.BooleanField(default=False)
    from_package = models.BooleanField(default=False)  # Its content is as the package shipped it.
    samples = models.ManyToManyField(Sample, related_name="versions")
    authors = models.ManyToManyField(settings.AUTH_USER_MODEL, related_name="+", verbose_name=_("authors"))
    edited_at = models.DateTimeField(_("last edited"), default=timezone.now)
    results = models.JSONField(default=dict)  # Offsets, never text. See evaluation.StoredResult.
    reason = models.TextField(_("why"), blank=True)
    digest = models.CharField(_("digest"), max_length=64, blank=True)  # Set on submission.
    decided_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    decided_at = models.DateTimeField(null=True)
    decision = models.TextField(blank=True)
    approved_digest = models.CharField(max_length=64, blank=True)
    # Approved, and in no release yet. A publish clears it for good, which is why a rollback lasts.
    awaits_release = models.BooleanField(default=False)

    class Meta:
        verbose_name = _("rule version")
        verbose_name_plural = _("rule versions")
        default_permissions = ["view"]
        permissions = [("approve_ruleversion", "Can approve and reject rule versions")]
        constraints = [models.UniqueConstraint(fields=["rule", "number"], name="one_version_a_number")]

    def __str__(self) -> str:
        return f"{self.rule.slug} v{self.number}"

    def save(self, **kwargs: Any) -> None:
        frozen = RuleVersion.objects.filter(pk=self.pk).exclude(state=State.DRAFT)
        stored = frozen.values_list("definition", "retires", "digest").first() if self.pk else None
        if stored and (self.state == State.DRAFT or stored != (self.definition, self.retires, self.digest)):
            raise Immutable("RuleVersion")
        super().save(**kwargs)

    @property
    def is_open(self) -> bool:
        return self.state in (State.DRAFT, State.SUBMITTED)

    @property
    def headline(self) -> dict[str, str]:
        """The fields that a rule copies from its live version, for lists and searches."""
        return {name: self.definition[name] for name in ("data_class", "description")}

    @property
    def mark(self) -> str:
        """Changes whenever the version is edited or moves on, so a confirmation can be bound to it."""
        return f"{self.pk} {self.state} {self.edited_at.isoformat()}"

    def author_ids(self) -> list[int]:
        return list(self.authors.values_list("pk", flat=True))

    def is_unchanged(self) -> bool:
        """Whether the database still holds this version as it was when it was read."""
        return RuleVersion.objects.filter(pk=self.pk, state=self.state, edited_at=self.edited_at).exists()

    def engine_rule(self) -> RuleSpec:
        # msgspec knows a default by identity, so an export would spell out any that is passed in.
        chosen = {name: value for name, value in self.definition.items() if value != DEFAULTS.get(name)}
        return msgspec.convert(chosen | {"id": self.rule.slug, "version": self.number}, RuleSpec)

    def content_digest(self, seals: Iterable[str] | None = None) -> str:
        """Covers all that an approver judges. Deleting a sample's text leaves it unchanged."""
        seals = (sample.current_seal() for sample in self.samples.all()) if seals is None else seals
        return fingerprint([self.rule.slug, self.number, self.definition, self.retires, sorted(seals)])


class Bench(Rule):
    """Gives the test bench its place in the admin's menu."""

    class Meta:
        proxy = True
        verbose_name = verbose_name_plural = _("test bench")
        default_permissions = []
