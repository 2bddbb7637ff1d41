"""The append-only record of who changed what, and why. Never pass it a sample's text or a secret."""

from collections.abc import Mapping
from typing import Any

from django.db.models import Model

from rules.common.access import Actor
from rules.models import Change

Values = Mapping[str, Any] | None


def entry(
    user: Actor | None, obj: Model, action: str, reason: str = "", before: Values = None, after: Values = None
) -> Change:
    """`action` is a short English phrase, shown translated if any app's catalogue has it."""
    return Change(
        user_id=user.pk if user else None,
        kind=obj._meta.label_lower,
        object_id=str(obj.pk),
        object_name=str(obj)[:200],
        action=action,
        reason=reason,
        before=before,
        after=after,
    )


def record(
    user: Actor | None, obj: Model, action: str, reason: str = "", before: Values = None, after: Values = None
) -> Change:
    change = entry(user, obj, action, reason, before, after)
    change.save()
    return change
