"""What differs between two versions of a rule, for a page or a terminal."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from django.utils.translation import gettext as _

from rules.authoring import wording
from rules.models.definitions import DEFAULTS

MAX_LINES = 200


@dataclass(frozen=True)
class Difference:
    label: str
    removed: list[str]
    added: list[str]


def differences(before: Mapping[str, Any] | None, after: Mapping[str, Any] | None) -> Iterator[Difference]:
    """A side that is None doesn't exist, so the other shows whatever isn't a default."""
    old, new = DEFAULTS | dict(before or {}), DEFAULTS | dict(after or {})
    labels = wording.FIELDS | {"samples": _("Samples")}
    for name in labels | old | new:
        if old.get(name, []) != new.get(name, []):
            was = _lines(name, old.get(name, [])) if before else {}
            now = _lines(name, new.get(name, [])) if after else {}
            removed, added = (
                [line for line in was if line not in now],
                [line for line in now if line not in was],
            )
            if removed or added:
                yield Difference(str(labels.get(name, name)), _capped(removed), _capped(added))


def _lines(name: str, value: Any) -> dict[str, None]:
    if isinstance(value, bool):
        value = _("Yes") if value else _("No")
    elif name == "boundary":
        value = wording.BOUNDARIES.get(value, value)
    return dict.fromkeys(value if isinstance(value, list | tuple) else [str(value)] if value != "" else [])


def _capped(lines: list[str]) -> list[str]:
    if len(lines) <= MAX_LINES:
        return lines
    return [*lines[:MAX_LINES], _("… and %(count)s more") % {"count": len(lines) - MAX_LINES}]
