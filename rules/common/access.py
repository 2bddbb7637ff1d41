"""Who may do what. The workflows ask here, so the admin and the commands can't differ."""

from django.contrib.auth.models import AnonymousUser, User
from django.core.exceptions import PermissionDenied

from rules.models import Origin, Rule, Sample

Actor = User | AnonymousUser

ADD = "rules.add_rule"
EDIT = "rules.change_rule"
VIEW = "rules.view_rule"
ASSIGN = "rules.assign_rule"
APPROVE = "rules.approve_ruleversion"
PUBLISH = "rules.publish_release"
ERASE = "rules.erase_sample"


def require(allowed: bool) -> None:
    if not allowed:
        raise PermissionDenied


def may_edit(user: Actor, rule: Rule) -> bool:
    return user.has_perm(EDIT) and (user.is_superuser or rule.owner_id == user.pk)


def may_shadow(user: Actor, rule: Rule) -> bool:
    return may_edit(user, rule) or user.has_perm(APPROVE)


def may_erase(user: Actor, rule: Rule) -> bool:
    return may_edit(user, rule) or user.has_perm(ERASE)


def may_read(user: Actor, rule: Rule, sample: Sample) -> bool:
    """An authorised sample is real data, for those who must judge it or delete it."""
    return sample.origin == Origin.SYNTHETIC or may_erase(user, rule) or user.has_perm(APPROVE)
