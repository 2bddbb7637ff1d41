from functools import cached_property

import msgspec
from django.conf import settings
from django.db import models
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from gateway_project.golive.report import Report


class Run(models.Model):
    """A run from the admin, kept so that its evidence can be downloaded later."""

    run_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    stored = models.JSONField()

    class Meta:
        ordering = ["-pk"]
        verbose_name = verbose_name_plural = _("go-live checks")
        default_permissions = ["add", "view"]

    def __str__(self) -> str:
        return gettext("Run %(number)s") % {"number": self.pk}

    @cached_property
    def report(self) -> Report:
        return msgspec.convert(self.stored, Report)
