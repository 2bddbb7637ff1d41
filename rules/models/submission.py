from django.conf import settings
from django.db import models


class LastSubmission(models.Model):
    """The form that a person sent last, by which a double click is recognised on any node."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, primary_key=True, related_name="+")
    digest = models.CharField(max_length=64, blank=True)  # Keyed, and empty once the form is refused.
    time = models.DateTimeField(auto_now_add=True)
    led_to = models.TextField(blank=True)  # Empty while the form is being handled.

    class Meta:
        default_permissions = []

    def __str__(self) -> str:
        return self.led_to
