"""Starting and stopping shadow runs. traffic.py does the counting."""

from django.utils.translation import gettext as _

from rules.common import changelog
from rules.common.access import Actor, may_shadow, require
from rules.common.errors import Refused
from rules.common.locking import exclusive
from rules.models import RuleVersion, ShadowRun

MAX_RUNS = 5  # Each holds a compiled copy of the rules in every worker.


def start(user: Actor, version: RuleVersion) -> None:
    """Counts start from zero."""
    require(may_shadow(user, version.rule))
    with exclusive():
        version.refresh_from_db()
        if not (version.is_open or version.awaits_release):
            raise Refused(_("Only a version that is on its way to a release can run in shadow."))
        ShadowRun.objects.filter(version=version).delete()
        if ShadowRun.objects.filter(running=True).count() >= MAX_RUNS:
            raise Refused(_("%(limit)s shadow runs are going already. Stop one first.") % {"limit": MAX_RUNS})
        ShadowRun.objects.create(version=version)
        changelog.record(user, version, "shadow started")


def stop(user: Actor, version: RuleVersion) -> None:
    require(may_shadow(user, version.rule))
    with exclusive():
        if ShadowRun.objects.filter(version=version, running=True).update(running=False):
            changelog.record(user, version, "shadow stopped")
