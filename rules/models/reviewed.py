"""Changes, other than rule versions, that one person asks for and a second person decides on."""

from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from rules.models.rule import State


class Reviewed(models.Model):
    state = models.CharField(_("state"), max_length=10, choices=State, default=State.SUBMITTED)
    reason = models.TextField(_("why"))
    author = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, related_name="+", verbose_name=_("asked for by")
    )
    asked_at = models.DateTimeField(_("when"), default=timezone.now)
    decided_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    decided_at = models.DateTimeField(null=True)
    decision = models.TextField(blank=True)

    class Meta:
        abstract = True

    @property
    def is_undecided(self) -> bool:
        return self.state == State.SUBMITTED

    @property
    def may_be_rejected(self) -> bool:
        return self.is_undecided


class DetailsChange(Reviewed):
    """An edit to the company's public details. The list itself is stored in each release."""

    added = models.JSONField(_("added"), default=list)
    removed = models.JSONField(_("removed"), default=list)
    # Approved, and in no release yet. A publish clears it for good, which is why a rollback lasts.
    awaits_release = models.BooleanField(default=False)

    class Meta:
        verbose_name = _("change to the public details")
        verbose_name_plural = _("public details")
        default_permissions = ["add", "view"]
        ordering = ["pk"]

    def __str__(self) -> str:
        return gettext("Change %(number)s to the public details") % {"number": self.pk}

    @property
    def may_be_rejected(self) -> bool:
        return self.is_undecided or self.awaits_release

    def applied_to(self, details: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(sorted({*details, *self.added} - {*self.removed}))


class Rollback(Reviewed):
    """A request to go back further than one approver may alone. It lapses with the next release."""

    target = models.PositiveIntegerField(_("back to release"))
    base = models.PositiveIntegerField(_("from release"))

    class Meta:
        verbose_name = _("rollback")
        verbose_name_plural = _("rollbacks")
        default_permissions = ["view"]
        ordering = ["-pk"]

    def __str__(self) -> str:
        return gettext("Rollback to release %(number)s") % {"number": self.target}
