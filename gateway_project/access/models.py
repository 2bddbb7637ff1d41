from django.conf import settings
from django.core.validators import MaxValueValidator, RegexValidator
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django.utils.translation import gettext_noop

from gateway_project.access.caller import DEFAULT, JWT_CALLER, TENANT


class CallerAccount(models.Model):
    """A backend that calls with API keys. Its name, tenant and entry point are fixed once it exists."""

    name = models.SlugField(
        _("name"),
        unique=True,
        validators=[RegexValidator(rf"\A{JWT_CALLER}\Z", _("This name is reserved."), inverse_match=True)],
        help_text=_("Shown in the audit, for example ticket-backend."),
    )
    tenant = models.CharField(
        _("tenant"),
        max_length=64,
        default=DEFAULT,
        validators=[RegexValidator(TENANT, _("Use letters, digits, spaces and . : / _ - only."))],
    )
    entry_point = models.ForeignKey(
        "inventory.EntryPoint", models.PROTECT, related_name="callers", verbose_name=_("entry point")
    )
    contact = models.CharField(
        _("contact"), max_length=200, blank=True, help_text=_("Whom to tell when a key must be replaced.")
    )
    requests_per_minute = models.PositiveIntegerField(
        _("requests a minute"),
        null=True,
        blank=True,
        validators=[MaxValueValidator(10_000_000)],
        help_text=_("Leave empty to follow GATEWAY_RATE_LIMIT_PER_MINUTE. 0 means no limit."),
    )

    class Meta:
        ordering = ["name"]
        verbose_name = _("caller")
        verbose_name_plural = _("callers")
        default_permissions = ["add", "change", "view"]

    def __str__(self) -> str:
        return self.name


class Reveal(models.TextChoices):
    NONE = "none", _("Masked only")
    REQUESTED = "requested", _("Waiting for approval")
    GRANTED = "granted", _("Granted")
    DENIED = "denied", _("Denied")


class ApiKeyQuerySet(models.QuerySet["ApiKey"]):
    def active(self) -> "ApiKeyQuerySet":
        return self.filter(revoked_at=None).exclude(expires_at__lte=timezone.now())


class ApiKey(models.Model):
    """Never edited: the functions in `keys` are the only changes that a key goes through."""

    account = models.ForeignKey(CallerAccount, models.PROTECT, related_name="keys", verbose_name=_("caller"))
    label = models.CharField(_("key"), max_length=20, editable=False)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    expires_at = models.DateTimeField(_("expires"), null=True, blank=True)
    created_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, related_name="+", verbose_name=_("made by")
    )
    created_at = models.DateTimeField(_("made at"), auto_now_add=True)
    reason = models.TextField(_("reason"))
    reveal = models.CharField("pii:reveal", max_length=10, choices=Reveal, default=Reveal.NONE)
    approved_by = models.ForeignKey(
        settings.AUTH_USER_MODEL,
        models.PROTECT,
        null=True,
        blank=True,
        related_name="+",
        verbose_name=_("approved by"),
    )
    approved_at = models.DateTimeField(_("approved at"), null=True, blank=True)
    revoked_at = models.DateTimeField(_("revoked at"), null=True, blank=True)
    last_used_at = models.DateTimeField(_("last used"), null=True, blank=True)

    objects = ApiKeyQuerySet.as_manager()

    class Meta:
        ordering = ["-pk"]
        verbose_name = _("API key")
        verbose_name_plural = _("API keys")
        default_permissions = ["add", "view"]
        permissions = [
            ("approve_reveal", gettext_noop("Can grant or deny pii:reveal to a key")),
            ("revoke_apikey", gettext_noop("Can revoke API key")),
        ]
        constraints = [
            models.CheckConstraint(
                name="access_reveal_needs_second_person",
                condition=~models.Q(reveal="granted")
                | (models.Q(approved_by__isnull=False) & ~models.Q(approved_by=models.F("created_by"))),
            )
        ]

    def __str__(self) -> str:
        return f"{self.label}…"

    @property
    def is_active(self) -> bool:
        return self.revoked_at is None and (self.expires_at is None or self.expires_at > timezone.now())

    @property
    def state(self) -> str:
        return str(_("Active") if self.is_active else _("Revoked") if self.revoked_at else _("Expired"))

    @property
    def reveal_state(self) -> str:
        lapsed = not self.is_active and self.reveal in (Reveal.REQUESTED, Reveal.GRANTED)
        return str(_("Ended with the key") if lapsed else self.get_reveal_display())


class RevealRegister(CallerAccount):
    """Gives the register its permission and its place in the admin's menu."""

    class Meta:
        proxy = True
        verbose_name = verbose_name_plural = _("reveal register")
        default_permissions = ["view"]
