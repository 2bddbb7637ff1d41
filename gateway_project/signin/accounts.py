"""From the provider's verified claims to an account, whose roles follow its groups at each sign-in."""

import re
from itertools import count
from typing import Any

from django.conf import settings
from django.contrib.auth.models import Group, User
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from gateway_project.access.claims import claim_at
from gateway_project.signin.models import SingleSignOnLink
from rules.common import changelog, roles
from rules.common.errors import Refused
from rules.common.locking import exclusive

_NAME_CLAIMS = ("preferred_username", "email", "name", "sub")


def account_for(claims: dict[str, Any]) -> User:
    """Raises Refused for someone who may not come in, after taking away any roles that they had."""
    member_of = _groups_in(claims)
    granted = [role for role, groups in settings.OIDC_ROLE_GROUPS.items() if member_of & set(groups)]
    is_administrator = bool(member_of & set(settings.OIDC_ADMINISTRATOR_GROUPS))
    admitted = bool(granted) or is_administrator
    with exclusive():
        identity = {"issuer": claims["iss"], "subject": str(claims["sub"])}
        link = SingleSignOnLink.objects.filter(**identity).select_related("user").first()
        if link is None and admitted:
            link = SingleSignOnLink.objects.create(user=_new_user(claims), **identity)
        if link:
            _follow(link.user, claims, granted, is_administrator)
    if link is None or not admitted:
        raise Refused(_("None of your groups at the identity provider has a role here."))
    if not link.user.is_active:
        raise Refused(_("Your account here is switched off."))
    return link.user


def _groups_in(claims: dict[str, Any]) -> set[str]:
    groups = claim_at(claims, settings.OIDC_GROUPS_CLAIM)
    return {group for group in (groups if isinstance(groups, list) else [groups]) if isinstance(group, str)}


def _new_user(claims: dict[str, Any]) -> User:
    """It never takes over an account that has the same name, and it has no password."""
    wanted = next(str(claims[name]) for name in _NAME_CLAIMS if claims.get(name))
    wanted = re.sub(r"[^\w.@+-]+", "-", User.normalize_username(wanted))[:140]
    names = (f"{wanted}-{number}" if number > 1 else wanted for number in count(1))
    return User.objects.create_user(next(name for name in names if not _is_taken(name)))


def _is_taken(name: str) -> bool:
    return name == settings.ADMIN_EMERGENCY_ACCOUNT or User.objects.filter(username__iexact=name).exists()


def _follow(user: User, claims: dict[str, Any], granted: list[str], is_administrator: bool) -> None:
    before = _access_of(user)
    for role in settings.OIDC_ROLE_GROUPS:
        group: Group | None = roles.group_of(role)
        if group:
            (user.groups.add if role in granted else user.groups.remove)(group)
    user.is_superuser = is_administrator
    user.is_staff = is_administrator or bool(granted)  # Without it, their open sessions end too.
    user.email = str(claims.get("email") or "")[:254]
    user.first_name = str(claims.get("given_name") or "")[:150]
    user.last_name = str(claims.get("family_name") or "")[:150]
    user.save()
    if (after := _access_of(user)) != before:
        changelog.record(None, user, gettext_noop("roles set by single sign-on"), "", before, after)


def _access_of(user: User) -> dict[str, Any]:
    groups = sorted(user.groups.values_list("name", flat=True))
    return {"groups": groups, "is_superuser": user.is_superuser, "is_staff": user.is_staff}
