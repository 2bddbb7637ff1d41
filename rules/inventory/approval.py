"""Deciding on proposals: a second person approves or rejects them, and their proposer may withdraw them."""

from collections.abc import Sequence

from django.utils.translation import gettext as _

from rules.common import events
from rules.common.access import Actor, require, require_permission, require_second_person
from rules.common.errors import Refused
from rules.common.locking import exclusive_in_bulk
from rules.inventory import editing, permissions
from rules.inventory.models import DataClass, Proposal


def approve(user: Actor, proposals: Sequence[Proposal], reason: str) -> None:
    with exclusive_in_bulk(), editing.batch(user) as writes:
        # Every proposal is closed before any is written, because writing one may make another lapse.
        approved, names = _decide(writes, proposals, Proposal.Status.APPROVED, reason), DataClass.names()
        points = {proposal.entry_point_id: proposal.entry_point for proposal in approved}  # One copy of each.
        for proposal in sorted(approved, key=lambda each: each.setting == "output_tools"):  # After "tools".
            point, changes = points[proposal.entry_point_id], [editing.change_of(proposal)]
            editing.require_valid(point, changes, names)
            editing.write(writes, point, changes, proposal.reason)
        editing.announce(events.Kind.WEAKENED, approved, user, permissions.SIGN_OFF)


def reject(user: Actor, proposals: Sequence[Proposal], reason: str) -> None:
    with exclusive_in_bulk(), editing.batch(user) as writes:
        rejected = _decide(writes, proposals, Proposal.Status.REJECTED, reason)
        editing.announce(events.Kind.REJECTED, rejected, user)


def withdraw(user: Actor, proposal: Proposal, reason: str) -> None:
    require_proposer(user, proposal)
    with editing.batch(user) as writes:
        editing.close(writes, _still_pending([proposal]), Proposal.Status.WITHDRAWN, reason)


def require_proposer(user: Actor, proposal: Proposal) -> None:
    require(
        proposal.proposed_by_id == user.pk,
        _("Only its proposer withdraws a proposal. An approver can reject it."),
    )


def _decide(
    writes: editing.Batch, seen: Sequence[Proposal], status: Proposal.Status, reason: str
) -> list[Proposal]:
    require_permission(writes.user, permissions.DECIDE)
    require_second_person(writes.user, [proposal.proposed_by_id for proposal in seen])
    proposals = _still_pending(seen)
    editing.close(writes, proposals, status, reason)
    return proposals


def _still_pending(seen: Sequence[Proposal]) -> list[Proposal]:
    """Reads the proposals again, now that the lock is held."""
    pending = Proposal.objects.pending().select_related("entry_point").in_bulk([each.pk for each in seen])
    for proposal in seen:
        if proposal.pk not in pending:
            raise Refused(_("“%(change)s” no longer awaits approval.") % {"change": proposal})
    return list(pending.values())
