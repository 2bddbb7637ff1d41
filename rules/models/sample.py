import hmac
import secrets
from typing import Any, Self

from django.conf import settings
from django.db import models
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _


class Origin(models.TextChoices):
    SYNTHETIC = "synthetic", _("Synthetic")
    AUTHORISED = "authorised", _("Authorised")


class Sample(models.Model):
    """The only place that holds a sample's text. Versions share the row, so deleting it once is enough.

    Approvals are bound to the seal, a keyed hash. The key goes with the text, so a tombstone's seal
    can't be used to guess what it said.
    """

    rule = models.ForeignKey("Rule", models.CASCADE, related_name="samples", verbose_name=_("rule"))
    origin = models.CharField(_("origin"), max_length=10, choices=Origin)
    text = models.TextField(_("text"), blank=True)
    key = models.CharField(max_length=32, blank=True)
    seal = models.CharField(max_length=64)
    deleted_at = models.DateTimeField(null=True)
    deleted_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")

    class Meta:
        verbose_name = _("sample")
        verbose_name_plural = _("samples")
        default_permissions = []
        permissions = [("erase_sample", "Can delete the samples of any rule")]
        ordering = ["pk"]

    def __str__(self) -> str:
        return gettext("Sample %(number)s") % {"number": self.pk}

    @classmethod
    def sealed(cls, **fields: Any) -> Self:
        sample = cls(key=secrets.token_hex(16), **fields)
        sample.seal = sample.current_seal()
        return sample

    def current_seal(self) -> str:
        if self.deleted_at:
            return self.seal
        return hmac.digest(self.key.encode(), f"{self.origin}:{self.text}".encode(), "sha256").hex()
