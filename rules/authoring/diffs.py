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
    field: str
    label: str
    removed: list[str]
    added: list[str]

    @property
    def shown(self) -> "Difference":
        """The start of a long difference, for a page that has other things to show too."""
        return Difference(self.field, self.label, self.removed[:MAX_LINES], self.added[:MAX_LINES])

    @property
    def left_out(self) -> int:
        return len(self.removed[MAX_LINES:]) + len(self.added[MAX_LINES:])


def differences(
    before: Mapping[str, Any] | None, after: Mapping[str, Any] | None, class_names: Mapping[str, str]
) -> Iterator[Difference]:
    """A side that is None doesn't exist, so the other shows whatever isn't a default."""
    old, new = DEFAULTS | dict(before or {}), DEFAULTS | dict(after or {})
    labels = wording.FIELDS | {"samples": _("Samples")}
    for name in labels | old | new:
        if old.get(name, []) != new.get(name, []):
            was = dict.fromkeys(lines_of(name, old.get(name, []), class_names) if before else ())
            now = dict.fromkeys(lines_of(name, new.get(name, []), class_names) if after else ())
            removed, added = (
                [line for line in was if line not in now],
                [line for line in now if line not in was],
            )
            if removed or added:
                yield Difference(name, str(labels.get(name, name)), removed, added)


def lines_of(name: str, value: Any, class_names: Mapping[str, str]) -> list[str]:
    """A field of a definition in words, with a line for each entry of a list."""
    if isinstance(value, bool):
        return [_("Yes") if value else _("No")]
    entries = value if isinstance(value, list | tuple) else [value] if value != "" else []
    if name == "fragments":
        return [f"{fragment} = {pattern}" for fragment, pattern in entries]
    if name in ("data_class", "yields_to"):
        return [f"{class_names[code]} ({code})" if code in class_names else code for code in entries]
    if name == "description":
        return [wording.description(text) for text in entries]
    words = wording.CHOICES.get(name, {})
    return [str(words.get(entry, entry)) for entry in entries]
