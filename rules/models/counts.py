"""What we know about how rules perform. Counts only, never text."""

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _


class Evaluation(models.Model):
    class Kind(models.TextChoices):
        ALONE = "alone", _("Its samples, alone")
        TOGETHER = "together", _("Its samples, with the live rules")
        FILE = "file", _("A labelled file")

    version = models.ForeignKey("RuleVersion", models.CASCADE, related_name="evaluations")
    kind = models.CharField(max_length=10, choices=Kind)
    time = models.DateTimeField(default=timezone.now)
    texts = models.PositiveIntegerField()
    true_positives = models.PositiveIntegerField()
    false_positives = models.PositiveIntegerField()
    found = models.PositiveIntegerField()  # In a labelled file, one finding can cover several values.
    misses = models.PositiveIntegerField()
    precision = models.FloatField(null=True)
    recall = models.FloatField(null=True)
    milliseconds = models.FloatField()

    class Meta:
        default_permissions = []
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.get_kind_display()

    @property
    def findings(self) -> int:
        return self.true_positives + self.false_positives

    @property
    def expected(self) -> int:
        return self.found + self.misses


class ShadowRun(models.Model):
    version = models.OneToOneField("RuleVersion", models.CASCADE, related_name="shadow")
    running = models.BooleanField(default=True)
    requested = models.BooleanField(default=False)  # It waits for a second person to start it.
    started_at = models.DateTimeField(default=timezone.now)
    requests = models.PositiveBigIntegerField(default=0)
    fired = models.PositiveBigIntegerField(default=0)
    differed = models.PositiveBigIntegerField(default=0)
    skipped = models.PositiveBigIntegerField(default=0)
    failed = models.PositiveBigIntegerField(default=0)

    class Meta:
        default_permissions = []

    def __str__(self) -> str:
        return str(self.version)


class DailyCount(models.Model):
    day = models.DateField()
    entry_point = models.CharField(max_length=100)
    rule_id = models.CharField(max_length=80)
    data_class = models.CharField(max_length=32)
    hits = models.PositiveBigIntegerField(default=0)  # Values replaced, and requests blocked.
    exposed = models.PositiveBigIntegerField(default=0)  # Values found in a class that is not onboarded.

    class Meta:
        default_permissions = []
        constraints = [
            models.UniqueConstraint(
                fields=["day", "entry_point", "rule_id", "data_class"], name="one_count_a_day"
            )
        ]

    def __str__(self) -> str:
        return f"{self.day} {self.rule_id}"
