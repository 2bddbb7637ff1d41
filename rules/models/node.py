from django.db import models


class Node(models.Model):
    """A worker process that serves requests, as it last described itself. See rules.releases.nodes."""

    name = models.CharField(max_length=300, primary_key=True)
    seen_at = models.DateTimeField()
    reads = models.JSONField()  # The features of a release that it understands.
    package = models.CharField(max_length=64)  # A digest of its built-in rules.
    waits_with = models.JSONField(default=list)  # The features of those rules, while they can't go live.

    class Meta:
        default_permissions = []
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name
