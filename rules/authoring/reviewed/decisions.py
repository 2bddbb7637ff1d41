"""The steps that every reviewed change shares. Call `ask` and `approve` under `exclusive()`."""

from django.utils import timezone
from django.utils.translation import gettext as _

from rules.common import changelog, events
from rules.common.access import APPROVE, PUBLISH, Actor, require_permission, require_second_person
from rules.common.errors import Refused
from rules.common.locking import exclusive
from rules.models import DetailsChange, Rollback, State
from rules.models.reviewed import Reviewed

DECIDERS: dict[type[Reviewed], str] = {DetailsChange: APPROVE, Rollback: PUBLISH}


def ask(user: Actor, change: Reviewed, described: changelog.Values) -> None:
    change.author_id = user.pk  # type: ignore[assignment]
    change.save()
    changelog.record(user, change, "submitted", change.reason, after=described)
    events.announce(events.Kind.AWAITS_APPROVAL, change, user, permission=DECIDERS[type(change)])


def require_decider(user: Actor, change: Reviewed) -> None:
    require_permission(user, DECIDERS[type(change)])
    require_second_person(user, [change.author_id])


def approve(user: Actor, change: Reviewed, reason: str) -> None:
    require_decider(user, change)
    change.refresh_from_db()
    if not change.is_undecided:
        raise _decided_already()
    _decide(user, change, State.APPROVED, reason)


def reject(user: Actor, change: Reviewed, reason: str) -> None:
    """Its author withdraws a change, and anybody else rejects it."""
    is_author = user.pk == change.author_id
    if not is_author:
        require_permission(user, DECIDERS[type(change)])
    with exclusive():
        change.refresh_from_db()
        if not change.may_be_rejected:
            raise _decided_already()
        _decide(user, change, State.WITHDRAWN if is_author else State.REJECTED, reason)
        if not is_author:
            events.announce(events.Kind.REJECTED, change, user, user_ids=[change.author_id])


def _decide(user: Actor, change: Reviewed, state: State, reason: str) -> None:
    before = {"state": change.state}
    change.state, change.decision = state, reason
    change.decided_by_id, change.decided_at = user.pk, timezone.now()
    if isinstance(change, DetailsChange):
        change.awaits_release = state == State.APPROVED
    change.save()
    changelog.record(user, change, state.value, reason, before, {"state": state})


def _decided_already() -> Refused:
    return Refused(_("Someone has decided on this already. Open its page to see how."))
