from django.conf import settings
from django.core.serializers.json import DjangoJSONEncoder
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from rules.models.permanent import Permanent


class Change(Permanent):
    """One line of the change log. No user means that the gateway itself acted, as on an upgrade."""

    time = models.DateTimeField(_("when"), default=timezone.now, db_index=True)
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+", verbose_name=_("who")
    )
    kind = models.CharField(_("kind"), max_length=100)
    object_id = models.CharField(_("ID"), max_length=200)
    object_name = models.CharField(_("object"), max_length=200)
    action = models.CharField(_("action"), max_length=60)
    reason = models.TextField(_("why"), blank=True)
    before = models.JSONField(_("before"), null=True, encoder=DjangoJSONEncoder)
    after = models.JSONField(_("after"), null=True, encoder=DjangoJSONEncoder)

    class Meta:
        verbose_name = _("change")
        verbose_name_plural = _("change log")
        default_permissions = ["view"]
        ordering = ["-pk"]
        indexes = [models.Index(fields=["kind", "object_id"])]

    def __str__(self) -> str:
        return self.object_name
