"""Asking for, starting and stopping shadow runs. traffic.py does the counting.

A run's counts say whether live traffic matches a pattern, so ever narrower patterns would spell out a
customer's value. That is why a second person starts each run, and why an edit ends it.
"""

from django.utils.translation import gettext as _

from rules.common import changelog, events
from rules.common.access import (
    APPROVE,
    Actor,
    require_owner,
    require_permission,
    require_second_person,
)
from rules.common.errors import Refused
from rules.common.locking import exclusive
from rules.common.pages.binding import changed_meanwhile
from rules.models import RuleVersion, ShadowRun

MAX_RUNS = 5  # Each holds a compiled copy of the rules in every worker.


def ask_for(user: Actor, version: RuleVersion) -> None:
    require_owner(user, version.rule)
    with exclusive():
        _expect_pending(version)
        run, _created = ShadowRun.objects.get_or_create(version=version, defaults={"running": False})
        if not run.running and not run.requested:
            run.requested = True
            run.save(update_fields=["requested"])
            changelog.record(user, version, "shadow requested")
            events.announce(events.Kind.AWAITS_APPROVAL, version, user, permission=APPROVE)


def start(user: Actor, version: RuleVersion) -> None:
    """`version` is as the approver read it. Counts start from zero."""
    require_permission(user, APPROVE)
    with exclusive():
        _expect_pending(version)
        require_second_person(user, version.author_ids())
        ShadowRun.objects.filter(version=version).delete()
        if ShadowRun.objects.filter(running=True).count() >= MAX_RUNS:
            raise Refused(_("%(limit)s shadow runs are going already. Stop one first.") % {"limit": MAX_RUNS})
        ShadowRun.objects.create(version=version)
        changelog.record(user, version, "shadow started")


def stop(user: Actor, version: RuleVersion) -> None:
    if not user.has_perm(APPROVE):
        require_owner(user, version.rule)
    with exclusive():
        if ShadowRun.objects.filter(version=version, running=True).update(running=False):
            changelog.record(user, version, "shadow stopped")


def _expect_pending(version: RuleVersion) -> None:
    if not version.is_unchanged():
        raise Refused(changed_meanwhile())
    version.refresh_from_db(fields=["awaits_release"])
    if not (version.is_open or version.awaits_release):
        raise Refused(_("Only a version that is on its way to a release can run in shadow."))
