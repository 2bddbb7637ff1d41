"""The three groups. Each app grants them its own permissions."""

from typing import Any

from django.apps import AppConfig
from django.db.models.signals import post_migrate

RULE_OWNER = "Rule owner"
APPROVER = "Approver"
COMPLIANCE = "Compliance"


def grant_after_migrate(app_config: AppConfig, grants: dict[str, list[str]]) -> None:
    def grant(using: str, **_: Any) -> None:
        from django.contrib.auth.management import create_permissions
        from django.contrib.auth.models import Group, Permission

        # Django's own receiver may run after this one.
        create_permissions(app_config, verbosity=0, using=using)
        own = Permission.objects.using(using).filter(content_type__app_label=app_config.label)
        by_codename = {permission.codename: permission for permission in own}
        for name, codenames in grants.items():
            group, _created = Group.objects.using(using).get_or_create(name=name)
            group.permissions.add(*(by_codename[codename] for codename in codenames))

    post_migrate.connect(grant, sender=app_config, weak=False, dispatch_uid=f"grant-{app_config.label}")
