"""Giving rules a new owner."""

from collections.abc import Iterable

from django.contrib.auth.models import User
from django.utils.translation import gettext as _

from rules.common import changelog
from rules.common.access import ASSIGN, EDIT, Actor, require
from rules.common.errors import Refused
from rules.common.locking import exclusive
from rules.models import Rule


def assign(user: Actor, rules: Iterable[Rule], owner: User, reason: str) -> None:
    require(user.has_perm(ASSIGN))
    if not owner.has_perm(EDIT):
        raise Refused(_("Choose someone who is in the group Rule owner."), field="owner")
    rules, after = list(rules), {"owner": owner.get_username()}
    log = [
        changelog.entry(user, rule, "owner changed", reason, {"owner": rule.owner_name}, after)
        for rule in rules
    ]
    with exclusive():
        Rule.objects.filter(pk__in=[rule.pk for rule in rules]).update(owner=owner)
        changelog.record_all(log)
