from django.db import models
from django.utils import timezone

from gateway_project.notify.kinds import NoticeKind


class Notice(models.Model):
    """Something that people should hear about. It holds IDs, and never a value or anything that was typed."""

    # Says which occurrence this is, so that several nodes that see it make one notice.
    occurrence = models.TextField(unique=True)
    kind = models.TextField(choices=NoticeKind)
    time = models.DateTimeField(default=timezone.now)
    data = models.JSONField()
    path = models.TextField()  # Of its page in the admin.
    # It concerns the holders of this permission and these users, but not whoever caused it.
    permission = models.TextField()
    user_ids = models.JSONField(default=list)
    actor_id = models.BigIntegerField(null=True)
    addressed = models.BooleanField(default=False, db_index=True)  # Whether its deliveries have been made.

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.occurrence


class Delivery(models.Model):
    """A notice that has yet to reach the webhook, or one person. It is deleted once it has."""

    notice = models.ForeignKey(Notice, models.CASCADE)
    user_id = models.BigIntegerField(null=True)  # None for the webhook.
    due = models.DateTimeField(default=timezone.now)
    attempts = models.IntegerField(default=0)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"{self.notice_id} to {self.user_id or 'the webhook'}"
