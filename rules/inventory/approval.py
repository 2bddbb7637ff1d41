"""Deciding on proposals: a second person approves or rejects them, and their proposer may withdraw them."""

from collections.abc import Sequence

from django.utils.translation import gettext as _

from rules.common import events
from rules.common.access import Actor, require, require_permission, require_second_person
from rules.common.errors import Refused
from rules.common.locking import exclusive, exclusive_in_bulk
from rules.inventory import editing, permissions
from rules.inventory.changes import FieldChange
from rules.inventory.models import DataClass, EntryPoint, Proposal


def approve(user: Actor, proposals: Sequence[Proposal], reason: str) -> None:
    with exclusive_in_bulk():
        # Every proposal is closed before any is written, because writing one may make another lapse.
        approved, names = _decide(user, proposals, Proposal.Status.APPROVED, reason), DataClass.names()
        for proposal in sorted(approved, key=lambda each: each.setting == "output_tools"):  # After "tools".
            point = EntryPoint.objects.get(pk=proposal.entry_point_id)
            changes = [FieldChange(proposal.setting, proposal.before, proposal.after)]
            editing.require_valid(point, changes, names)
            editing.write(user, point, changes, proposal.reason)
        editing.announce(events.Kind.WEAKENED, approved, user, permissions.SIGN_OFF)


def reject(user: Actor, proposals: Sequence[Proposal], reason: str) -> None:
    with exclusive_in_bulk():
        editing.announce(
            events.Kind.REJECTED, _decide(user, proposals, Proposal.Status.REJECTED, reason), user
        )


def withdraw(user: Actor, proposal: Proposal, reason: str) -> None:
    require_proposer(user, proposal)
    with exclusive():
        editing.close(user, _still_pending(proposal), Proposal.Status.WITHDRAWN, reason)


def require_proposer(user: Actor, proposal: Proposal) -> None:
    require(
        proposal.proposed_by_id == user.pk,
        _("Only its proposer withdraws a proposal. An approver can reject it."),
    )


def _decide(
    user: Actor, proposals: Sequence[Proposal], status: Proposal.Status, reason: str
) -> list[Proposal]:
    require_permission(user, permissions.DECIDE)
    require_second_person(user, [proposal.proposed_by_id for proposal in proposals])
    return [editing.close(user, _still_pending(seen), status, reason) for seen in proposals]


def _still_pending(seen: Proposal) -> Proposal:
    proposal = Proposal.objects.pending().select_related("entry_point").filter(pk=seen.pk).first()
    if proposal is None:
        raise Refused(_("“%(change)s” no longer awaits approval.") % {"change": seen})
    return proposal
