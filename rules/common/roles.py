"""The three roles. Each is a group, which administrators are free to rename, change or delete."""

from typing import Any

from django.apps import AppConfig, apps
from django.db.models.signals import post_migrate
from django.utils.translation import gettext, gettext_noop

RULE_OWNER = gettext_noop("Rule owner")
APPROVER = gettext_noop("Approver")
COMPLIANCE = gettext_noop("Compliance")

# Apps import this module before the models are loaded, so its functions look them up.


def grant_after_migrate(app_config: AppConfig, grants: dict[str, list[str]]) -> None:
    """Gives each role these permissions of the app, once. One that is taken away later stays away."""

    def grant(using: str, **kwargs: Any) -> None:
        from django.contrib.auth.management import create_permissions

        try:
            kwargs.get("apps", apps).get_model("rules.Role")
        except LookupError:  # Only some of the migrations were applied.
            return
        create_permissions(app_config, verbosity=0, using=using)  # Django's own receiver may run later.
        for name, codenames in grants.items():
            apps.get_model("rules.Role").offer(name, app_config.label, codenames)

    post_migrate.connect(grant, sender=app_config, weak=False, dispatch_uid=f"grant-{app_config.label}")


def admit_to_admin(instance: Any, action: str, reverse: bool, pk_set: set[int], **_kwargs: Any) -> None:
    """Receives each change to people's groups. A role is of no use to someone who can't open the admin."""
    if action == "post_add" and pk_set:
        apps.get_model("auth.User").objects.filter(pk__in=pk_set if reverse else [instance.pk]).update(
            is_staff=True
        )
        if not reverse:
            instance.is_staff = True


def group_of(role: str) -> Any:
    """The role's group, whatever it is called now, or None if it was deleted."""
    return apps.get_model("auth.Group").objects.filter(role=role).first()


def label(group_name: str) -> str:
    return gettext(group_name) if group_name in (RULE_OWNER, APPROVER, COMPLIANCE) else group_name


def holding(permission: str) -> list[str]:
    """The names of the groups that have a permission, in the reader's language."""
    app_label, _dot, codename = permission.partition(".")
    groups = apps.get_model("auth.Group").objects.filter(
        permissions__content_type__app_label=app_label, permissions__codename=codename
    )
    return [label(name) for name in groups.order_by("name").values_list("name", flat=True)]
