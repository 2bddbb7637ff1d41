from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from rules.models.permanent import Permanent


class Release(Permanent):
    """A snapshot of rule versions, classifications and public details. The highest number is live."""

    number = models.PositiveIntegerField(_("number"), primary_key=True)
    published_at = models.DateTimeField(_("published"), default=timezone.now)
    published_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+", verbose_name=_("published by")
    )
    reason = models.TextField(_("why"))
    restores = models.PositiveIntegerField(null=True)  # The release that a rollback went back to.
    versions = models.JSONField()  # Rule ID to version number.
    changes = models.JSONField()  # Rule ID to its version numbers before and after, where they differ.
    content = models.TextField()  # See rules.releases.release_format.
    digest = models.CharField(_("digest"), max_length=64)

    class Meta:
        verbose_name = _("release")
        verbose_name_plural = _("releases")
        default_permissions = ["view"]
        permissions = [("publish_release", "Can publish and roll back releases")]
        ordering = ["-number"]

    def __str__(self) -> str:
        return gettext("Release %(number)s") % {"number": self.number}
