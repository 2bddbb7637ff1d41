"""The append-only record of who changed what, and why.

Every change that a person makes passes through here, so this is where a typed credential is refused. Record a
change in the transaction that makes it, and the refusal undoes it. Never pass a sample's text.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from django.db import transaction
from django.db.models import Model
from django.dispatch import Signal

from rules.common.access import Actor
from rules.common.credentials import CredentialTyped, Guard
from rules.models import Change
from rules.models.definitions import PATTERN_FIELDS

Values = Mapping[str, Any] | None
Explainer = Callable[[str, Any], tuple[object, object] | None]

written = Signal()  # Receivers get `ids`, in the transaction that adds those lines.
explainers: dict[str, Explainer] = {}  # By the kind of object.
_BLANK = "•••"


def explain(model: type[Model], explainer: Explainer) -> None:
    """Registers a function that puts a key and a value of this model's entries in words: (label, text).

    Where it returns None, the model's field of that name gives the words, or else the key is translated.
    """
    explainers[model._meta.label_lower] = explainer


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
    return record_all([entry(user, obj, action, reason, before, after)])[0]


def record_all(changes: Iterable[Change]) -> list[Change]:
    """A credential that was stored already is blanked and not refused, or nobody could take it out."""
    changes, guard = list(changes), Guard()
    stored = {*_secrets(guard, [change.before for change in changes])}
    typed = {*_secrets(guard, [change.after for change in changes])} - stored
    if typed := typed | {*guard.secrets_in(change.reason for change in changes)}:
        raise CredentialTyped(typed)
    if stored := stored | {*guard.secrets_in(change.object_name for change in changes)}:
        for change in changes:
            for name in "object_name", "before", "after":
                setattr(change, name, _blanked(getattr(change, name), stored))
    return append(changes)


@transaction.atomic
def append(changes: list[Change]) -> list[Change]:
    """The one place that adds lines. Call it directly only with text that nobody typed."""
    Change.objects.bulk_create(changes)
    written.send(Change, ids=[change.pk for change in changes])
    return changes


def _secrets(guard: Guard, sides: list[Values]) -> Iterator[str]:
    pairs = [pair for side in sides if side for pair in side.items()]
    yield from guard.secrets_in(_texts([pair for pair in pairs if pair[0] not in PATTERN_FIELDS]))
    yield from guard.secrets_in_patterns(_texts([value for key, value in pairs if key in PATTERN_FIELDS]))


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping | list | tuple):
        for part in value.items() if isinstance(value, Mapping) else value:
            yield from _texts(part)


def _blanked(value: Any, secrets: set[str]) -> Any:
    if isinstance(value, Mapping):
        return dict(_blanked(list(value.items()), secrets))
    if isinstance(value, list | tuple):
        return [_blanked(part, secrets) for part in value]
    if isinstance(value, str):
        for secret in sorted(secrets, key=len, reverse=True):
            value = value.replace(secret, _BLANK)
    return value
