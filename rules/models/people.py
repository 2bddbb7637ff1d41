"""What the admin remembers about roles, and about each person's last form."""

from django.conf import settings
from django.contrib.auth.models import Group, Permission
from django.db import models


class Role(models.Model):
    """Ties a built-in role to its group, and remembers which permissions the gateway has given it."""

    name = models.CharField(max_length=150, primary_key=True)
    group = models.OneToOneField(Group, models.SET_NULL, null=True)
    granted = models.JSONField(default=list)  # Each as "app_label.codename".

    class Meta:
        default_permissions = []

    def __str__(self) -> str:
        return self.name

    @classmethod
    def offer(cls, name: str, app_label: str, codenames: list[str]) -> None:
        """Grants those of the permissions that the role has never been given."""
        role = cls.objects.filter(name=name).first()
        role = role or cls(name=name, group=Group.objects.get_or_create(name=name)[0])
        if new := [codename for codename in codenames if f"{app_label}.{codename}" not in role.granted]:
            found = Permission.objects.filter(content_type__app_label=app_label, codename__in=new)
            role.granted += [f"{app_label}.{permission.codename}" for permission in found]
            if role.group:
                role.group.permissions.add(*found)
            role.save()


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
