"""What people decided about an entry point: proposals for a second person, and sign-offs."""

from collections.abc import Iterable

from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.utils.translation import gettext_noop

from rules.inventory.labels import describe_change, describe_value, listed
from rules.inventory.models.data_class import DataClass
from rules.inventory.models.entry_point import EntryPoint


class ProposalManager(models.Manager["Proposal"]):
    def get_queryset(self) -> models.QuerySet["Proposal"]:
        """With the names of the data class, so that a list of proposals needs no query for each."""
        data_class = DataClass.objects.filter(code=models.OuterRef("setting"))
        names = {f"class_{name}": data_class.values(name) for name in ("name", "chinese_name")}
        return super().get_queryset().annotate(**names)

    def mark_read(self, proposer_id: int | None, **shown: object) -> None:
        """Notes that the proposer has seen these rejections. It writes only if there is one."""
        unread = self.filter(proposed_by=proposer_id, rejection_unread=True, **shown)
        if unread.exists():
            unread.update(rejection_unread=False)

    def pending_by_setting(self, points: Iterable[EntryPoint]) -> dict[int, dict[str, "Proposal"]]:
        """For each of these entry points that has any, by its key."""
        found: dict[int, dict[str, Proposal]] = {}
        for proposal in self.pending().filter(entry_point__in=points).select_related("entry_point"):
            found.setdefault(proposal.entry_point_id, {})[proposal.setting] = proposal
        return found

    def pending(self) -> models.QuerySet["Proposal"]:
        return self.filter(status=Proposal.Status.PENDING)


class Proposal(models.Model):
    """A change that weakens protection. It has no effect until a second person approves it."""

    class Status(models.TextChoices):
        PENDING = "pending", _("Awaiting approval")
        APPROVED = "approved", _("Approved")
        REJECTED = "rejected", _("Rejected")
        WITHDRAWN = "withdrawn", _("Withdrawn")
        SUPERSEDED = "superseded", _("Superseded")

    entry_point = models.ForeignKey(
        EntryPoint, models.CASCADE, related_name="proposals", verbose_name=_("entry point")
    )
    setting = models.CharField(max_length=32)  # As in EntryPolicy.value_of.
    before = models.JSONField()
    after = models.JSONField()
    reason = models.TextField(_("reason"))
    proposed_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, related_name="+", verbose_name=_("proposed by")
    )
    proposed_at = models.DateTimeField(_("proposed at"), default=timezone.now)
    status = models.CharField(_("status"), max_length=16, choices=Status, default=Status.PENDING)
    decided_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+", verbose_name=_("decided by")
    )
    decided_at = models.DateTimeField(_("decided at"), null=True)
    decision_reason = models.TextField(_("reason for the decision"), blank=True)
    rejection_unread = models.BooleanField(default=False)  # Until its proposer has opened it.

    class_name = class_chinese_name = ""  # Filled in by the manager.
    objects = ProposalManager()

    class Meta:
        ordering = ["-id"]
        default_permissions = ("view",)
        permissions = [("decide_proposal", gettext_noop("Can approve or reject a proposal"))]
        verbose_name = _("proposal")
        verbose_name_plural = _("proposals")
        constraints = [
            models.UniqueConstraint(
                fields=["entry_point", "setting"],
                condition=models.Q(status="pending"),
                name="one_pending_proposal_a_setting",
            ),
            models.CheckConstraint(
                condition=~models.Q(status="approved")
                | (models.Q(decided_by__isnull=False) & ~models.Q(decided_by=models.F("proposed_by"))),
                name="proposal_approved_by_a_second_person",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.entry_point} · {self.summary}"

    @property
    def summary(self) -> str:
        named = DataClass(self.setting, self.class_name or self.setting, chinese_name=self.class_chinese_name)
        return describe_change(self.setting, self.before, self.after, {named.code: named.label})

    @property
    def after_label(self) -> str:
        return describe_value(self.setting, self.after)


class SignOff(models.Model):
    entry_point = models.ForeignKey(
        EntryPoint, models.PROTECT, related_name="sign_offs", verbose_name=_("entry point")
    )
    revision = models.PositiveIntegerField()
    # Losing a detector changes what happens to the data, though nobody edits the entry point.
    protected = models.JSONField(default=list)
    undetected = models.JSONField(default=list)  # Classes that the reviewer could not have had protected.
    providers = models.JSONField(default=dict)  # The host of each allowed provider, by name.
    reviewer = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, related_name="+", verbose_name=_("reviewer")
    )
    signed_at = models.DateTimeField(_("signed at"), default=timezone.now)
    valid_until = models.DateField(_("valid until"))
    note = models.TextField(_("note"))

    class Meta:
        ordering = ["-id"]
        default_permissions = ("add", "view")
        verbose_name = _("sign-off")
        verbose_name_plural = _("sign-offs")

    def __str__(self) -> str:
        return f"{self.entry_point} · {self.signed_at:%Y-%m-%d}"

    @property
    def recipients(self) -> str:
        return listed(f"{name} ({host})" for name, host in self.providers.items())
