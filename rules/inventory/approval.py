"""The second person."""

from collections.abc import Sequence

from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from rules.common.access import Actor, require
from rules.common.errors import Refused
from rules.common.locking import exclusive, exclusive_in_bulk
from rules.inventory import editing, permissions
from rules.inventory.changes import FieldChange
from rules.inventory.models import EntryPoint, Proposal

LOGGED = {
    Proposal.Status.APPROVED: gettext_noop("approved"),
    Proposal.Status.REJECTED: gettext_noop("rejected"),
    Proposal.Status.WITHDRAWN: gettext_noop("withdrawn"),
}


def approve(user: Actor, proposals: Sequence[Proposal], reason: str) -> None:
    with exclusive_in_bulk():
        # Every proposal is closed before any is written, because writing one may make another lapse.
        approved = [_close(user, seen, Proposal.Status.APPROVED, reason) for seen in proposals]
        for proposal in sorted(approved, key=lambda each: each.setting == "output_tools"):  # After "tools".
            point = EntryPoint.objects.get(pk=proposal.entry_point_id)
            changes = [FieldChange(proposal.setting, proposal.before, proposal.after)]
            editing.check_lists(point, changes)
            editing.write(user, point, changes, proposal.reason)


def reject(user: Actor, proposals: Sequence[Proposal], reason: str) -> None:
    with exclusive_in_bulk():
        for seen in proposals:
            _close(user, seen, Proposal.Status.REJECTED, reason)


def withdraw(user: Actor, proposal: Proposal, reason: str) -> None:
    with exclusive():
        _close(user, proposal, Proposal.Status.WITHDRAWN, reason)


def _close(user: Actor, seen: Proposal, status: Proposal.Status, reason: str) -> Proposal:
    if status == Proposal.Status.WITHDRAWN:
        require(seen.proposed_by_id == user.pk)
    else:
        require(user.has_perm(permissions.DECIDE))
        if seen.proposed_by_id == user.pk:
            raise Refused(_("You proposed “%(change)s”, so someone else must decide.") % {"change": seen})
    proposal = Proposal.objects.pending().select_related("entry_point").filter(pk=seen.pk).first()
    if proposal is None:
        raise Refused(_("“%(change)s” no longer awaits approval.") % {"change": seen})
    proposal.status, proposal.decision_reason = status, reason
    proposal.decided_by_id, proposal.decided_at = user.pk, timezone.now()
    proposal.save()
    editing.log(user, [proposal], LOGGED[status], reason)
    return proposal
