"""Who may do what. The workflows ask here, so the admin and the commands can't differ."""

from collections.abc import Iterable

from django.contrib.auth.models import AnonymousUser, User
from django.core.exceptions import PermissionDenied
from django.utils.translation import gettext as _

from rules.common import roles
from rules.common.errors import Refused
from rules.models import Origin, Rule, Sample

Actor = User | AnonymousUser

ADD = "rules.add_rule"
EDIT = "rules.change_rule"
VIEW = "rules.view_rule"
ASSIGN = "rules.assign_rule"
APPROVE = "rules.approve_ruleversion"
PUBLISH = "rules.publish_release"
ERASE = "rules.erase_sample"


def require(allowed: bool, why: object = "") -> None:
    """The 403 page shows `why`. Without it, the page names the roles that may open it."""
    if not allowed:
        raise PermissionDenied(str(why))


def require_permission(user: Actor, permission: str) -> None:
    if not user.has_perm(permission):
        raise PermissionDenied(who_can(permission))


def who_can(permission: str) -> str:
    if names := roles.holding(permission):
        return _("It is for people with one of these roles: %(roles)s.") % {"roles": ", ".join(names)}
    return _("It is for administrators.")


def require_second_person(user: Actor, authors: Iterable[int | None]) -> None:
    """Nobody decides on their own work, not even a superuser. `authors` are user IDs."""
    if user.pk in authors:
        raise Refused(_("You worked on this, so someone else must be the second person."))


def require_owner(user: Actor, rule: Rule) -> None:
    require(may_edit(user, rule), _("Only its owner edits a rule. An approver can choose another owner."))


def may_edit(user: Actor, rule: Rule) -> bool:
    return user.has_perm(EDIT) and (user.is_superuser or rule.owner_id == user.pk)


def may_erase(user: Actor, rule: Rule) -> bool:
    return may_edit(user, rule) or user.has_perm(ERASE)


def may_read(user: Actor, rule: Rule, sample: Sample) -> bool:
    """An authorised sample is real data, for those who must judge it or delete it."""
    return sample.origin == Origin.SYNTHETIC or may_erase(user, rule) or user.has_perm(APPROVE)
