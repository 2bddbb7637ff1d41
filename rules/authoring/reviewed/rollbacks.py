"""Going back further than the newest release. It takes protection away, so it needs two approvers."""

from django.db.models import QuerySet, Subquery
from django.utils.translation import gettext as _

from rules.authoring import publishing
from rules.authoring.reviewed import decisions
from rules.common.access import PUBLISH, Actor, require_permission
from rules.common.errors import Refused
from rules.common.locking import exclusive
from rules.common.pages.binding import changed_meanwhile
from rules.models import Release, Rollback, State


def waiting() -> QuerySet[Rollback]:
    live = Subquery(Release.objects.values("number")[:1])
    return Rollback.objects.filter(state=State.SUBMITTED, base=live)


def ask_for(user: Actor, target: Release, base: Release, reason: str) -> Rollback:
    """`base` is the release that was live on the page that the approver saw."""
    require_permission(user, PUBLISH)
    rollback = Rollback(target=target.number, base=base.number, reason=reason)
    with exclusive():
        if Release.objects.filter(number__gt=base.number).exists():
            raise Refused(changed_meanwhile())
        if waiting().filter(target=target.number).exists():
            raise Refused(_("Someone has asked for this rollback already."))
        decisions.ask(user, rollback, {"base": rollback.base, "target": rollback.target})
    return rollback


def approve(user: Actor, rollback: Rollback, reason: str = "") -> Release:
    """The second approver's confirmation rolls back at once."""
    decisions.require_decider(user, rollback)

    def confirm() -> None:
        if Release.objects.filter(number__gt=rollback.base).exists():
            raise Refused(_("Another release has been published since, so this request has lapsed."))
        decisions.approve(user, rollback, reason)

    return publishing.restore(user, Release.objects.get(number=rollback.target), rollback.reason, confirm)
