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

    @staticmethod
    def offer(name: str, app_label: str, codenames: list[str]) -> None:
        """Grants those of the permissions that the role has never been given."""
        stored = Role.objects.filter(name=name).first()
        role = stored or Role(name=name, group=Group.objects.get_or_create(name=name)[0])
        if new := [codename for codename in codenames if f"{app_label}.{codename}" not in role.granted]:
            found = Permission.objects.filter(content_type__app_label=app_label, codename__in=new)
            role.granted += [f"{app_label}.{permission.codename}" for permission in found]
            if role.group:
                role.group.permissions.add(*found)
            role.save()
