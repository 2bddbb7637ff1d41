"""A signal for the steps that people should hear about. An event holds IDs, and never a typed value."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from django.db.models import Model
from django.dispatch import Signal

from rules.common.access import Actor
from rules.common.admin import url_of

# Receivers get `event`, inside the transaction of the step, so what they write commits with it.
happened = Signal()


class Kind(StrEnum):
    AWAITS_APPROVAL = "awaits_approval"
    WEAKENED = "protection_weakened"
    REJECTED = "rejected"


@dataclass(frozen=True)
class Event:
    kind: Kind
    object_kind: str  # Such as "rules.ruleversion".
    object_id: str
    url: str  # A path in the admin.
    actor_id: int | None
    permission: str  # Its holders are concerned. It may be empty.
    user_ids: tuple[int, ...]  # So are these people.


def announce(
    kind: Kind,
    obj: Model,
    actor: Actor | None,
    *,
    permission: str = "",
    user_ids: Iterable[int | None] = (),
    url: str = "",
) -> None:
    event = Event(
        kind=kind,
        object_kind=obj._meta.label_lower,
        object_id=str(obj.pk),
        url=url or url_of(obj),
        actor_id=actor.pk if actor else None,
        permission=permission,
        user_ids=tuple(sorted(set(filter(None, user_ids)))),
    )
    happened.send(type(obj), event=event)
