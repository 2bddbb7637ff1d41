"""The audit, its incidents, the roll-ups that the screens read instead of it, and its seals."""

import msgspec
from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _
from django.utils.translation import gettext_noop

from gateway_project.audit.record import RuleHit


class Request(models.Model):
    """A stored RequestRecord. Every index costs each request a page write, so there are few."""

    id = models.BigAutoField(primary_key=True)
    request_id = models.TextField(_("request ID"))
    time = models.DateTimeField(_("time"))
    tenant = models.TextField(_("tenant"))
    caller = models.TextField(_("caller"))
    entry_point = models.TextField(_("entry point"))
    release = models.IntegerField(_("release"))
    model = models.TextField(_("model"))
    permission = models.TextField(
        _("permission decision"),
        choices={
            "none": _("None granted"),
            "masked": _("Masked draft only"),
            "reveal": _("May see raw values"),
        },
    )
    revealed = models.BooleanField(_("raw values returned"))
    upstream_called = models.BooleanField(_("model called"))
    streamed = models.BooleanField(_("streamed"))
    in_progress = models.BooleanField(_("stream has not ended"))
    status = models.SmallIntegerField(_("HTTP status"))
    error = models.TextField(_("error"))
    rules = models.JSONField(_("rules"))
    detection_ms = models.FloatField(_("detection (ms)"))
    upstream_ms = models.FloatField(_("model (ms)"))
    total_ms = models.FloatField(_("total (ms)"))
    subject_hash = models.TextField(_("subject (keyed hash)"))
    ticket_hash = models.TextField(_("ticket (keyed hash)"))
    # These are null in the rows of version 0.1, which did not record them.
    restored = models.JSONField(_("values restored"), null=True)
    providers = models.JSONField(_("providers called"), null=True)
    tools = models.JSONField(_("tools"), null=True)
    key_id = models.BigIntegerField(_("API key"), null=True)
    prompt_tokens = models.BigIntegerField(_("prompt tokens"), null=True)
    completion_tokens = models.BigIntegerField(_("completion tokens"), null=True)
    signature = models.TextField(null=True)  # noqa: DJ001

    class Meta:
        verbose_name = _("request")
        verbose_name_plural = _("requests")
        default_permissions = ("view",)
        constraints = [models.UniqueConstraint(fields=["request_id"], name="audit_request_id")]
        indexes = [
            # One index orders the list and answers its filters without reading the rows.
            models.Index(
                fields=["time", "id", "entry_point", "caller", "tenant", "revealed", "error"],
                name="audit_request_list",
            ),
            models.Index(
                fields=["subject_hash", "time"],
                condition=Q(subject_hash__gt=""),
                name="audit_request_subject",
            ),
            models.Index(
                fields=["ticket_hash", "time"], condition=Q(ticket_hash__gt=""), name="audit_request_ticket"
            ),
        ]

    def __str__(self) -> str:
        return self.request_id

    @property
    def hits(self) -> list[RuleHit]:
        return msgspec.convert(self.rules, list[RuleHit])

    @property
    def may_have_revealed(self) -> bool:
        """A row of version 0.1, or a stream that has not ended, does not say what was restored."""
        return self.revealed and not self.restored

    @property
    def restored_counts(self) -> list[tuple[str, int]]:
        return sorted((self.restored or {}).items())


class Incident(models.Model):
    """A credential that must be rotated. While it is open, repeats from the same source join it."""

    id = models.BigAutoField(primary_key=True)
    rule_id = models.TextField(_("rule"))
    caller = models.TextField(_("caller"))
    entry_point = models.TextField(_("entry point"))
    tenant = models.TextField(_("tenant"))
    count = models.BigIntegerField(_("blocked requests"))
    first_seen = models.DateTimeField(_("first seen"))
    last_seen = models.DateTimeField(_("last seen"))
    first_request_id = models.TextField(_("first request"))
    last_request_id = models.TextField(_("last request"))
    closed_at = models.DateTimeField(_("closed at"), null=True)
    closed_by = models.TextField(_("closed by"), db_default="")
    note = models.TextField(_("note"), db_default="")

    class Meta:
        verbose_name = _("rotation incident")
        verbose_name_plural = _("rotation incidents")
        default_permissions = ("view",)
        permissions = [("close_incident", gettext_noop("Can close rotation incident"))]
        constraints = [
            models.UniqueConstraint(
                fields=["rule_id", "caller", "entry_point", "tenant"],
                condition=Q(closed_at=None),
                name="audit_incident_open",
            )
        ]

    def __str__(self) -> str:
        return f"{self.rule_id} ({self.caller})"


class Summary(models.Model):
    """The Totals of one entry point, or of ALL, over an hour or a day. Its admin page is the dashboard."""

    ALL = "*"

    class Span(models.TextChoices):
        HOUR = "hour"
        DAY = "day"

    id = models.BigAutoField(primary_key=True)
    span = models.CharField(max_length=4, choices=Span)
    start = models.DateTimeField()
    entry_point = models.TextField()
    totals = models.BinaryField()

    class Meta:
        verbose_name = _("dashboard")
        verbose_name_plural = _("dashboard")
        default_permissions = ("view",)
        constraints = [
            models.UniqueConstraint(fields=["span", "entry_point", "start"], name="audit_summary_key")
        ]

    def __str__(self) -> str:
        return f"{self.entry_point} {self.span} {self.start}"


class Usage(models.Model):
    """What one caller did with one key on one day."""

    NO_KEY = 0  # A JWT, an environment token, or a request from before keys were recorded.

    id = models.BigAutoField(primary_key=True)
    day = models.DateField()
    caller = models.TextField()
    entry_point = models.TextField()
    tenant = models.TextField()
    key_id = models.BigIntegerField(default=NO_KEY)
    requests = models.BigIntegerField(default=0)
    reveals = models.BigIntegerField(default=0)
    confirmed_reveals = models.BigIntegerField(default=0)  # Those whose rows say what was restored.

    class Meta:
        default_permissions = ()
        constraints = [
            models.UniqueConstraint(
                fields=["day", "caller", "entry_point", "tenant", "key_id"], name="audit_usage_by_key"
            )
        ]

    def __str__(self) -> str:
        return f"{self.caller} {self.day}"


class Progress(models.Model):
    """The one row that says which requests the roll-ups hold: up to `last_id`, but for `open_streams`."""

    id = models.SmallIntegerField(primary_key=True)
    version = models.BigIntegerField(default=0)
    last_id = models.BigIntegerField(default=0)
    open_streams = models.JSONField(default=list)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return str(self.last_id)

    @classmethod
    def counted_id(cls) -> int:
        return cls.objects.values_list("last_id", flat=True).first() or 0


class Seal(models.Model):
    """One link of a chain over the requests or the change log. `sealing.chain` reads and writes it."""

    id = models.BigAutoField(primary_key=True)
    chain = models.TextField()
    number = models.BigIntegerField()
    content = models.BinaryField()
    signature = models.TextField()

    class Meta:
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["chain", "number"], name="audit_seal_number")]

    def __str__(self) -> str:
        return f"{self.chain}:{self.number}"


class ChangeSignature(models.Model):
    """Shows that the gateway wrote a line of the change log."""

    change_id = models.BigIntegerField(primary_key=True)
    signature = models.TextField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return str(self.change_id)


class Verification(models.Model):
    """The one row that holds the latest verdict of verify_audit."""

    id = models.SmallIntegerField(primary_key=True)
    verdict = models.TextField()
    signature = models.TextField()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.verdict
