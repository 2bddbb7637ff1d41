"""An entry point as a flat table of values, so that a form, an import and a bulk action edit it alike."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import msgspec
from django.core.exceptions import ValidationError
from django.core.validators import MaxLengthValidator
from django.utils.text import capfirst
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from masking.rule import Action
from rules.inventory.labels import ClassNames, describe_change, listed
from rules.inventory.models import EntryPoint
from rules.inventory.models.data_class import FIXED
from rules.inventory.models.entry_point import RECORD_FIELDS
from rules.inventory.models.fields import one_line
from rules.releases.policy import NEVER_SENT, SETTINGS, UNDECIDED, weakens

FIELD = "field:"
MAX_TOOLS = 128
MAX_LIST_CHARACTERS = 1000
TOOL_NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")
NO_PROVIDER_LEFT = gettext_lazy("Allow at least one provider, or switch the entry point off.")


class EntryPointEdit(msgspec.Struct):
    """Wanted values. A key is a record field, a setting of the policy, or FIELD and a source field's path."""

    slug: str
    revision: int  # The one that its author saw, or 0 for a new entry point.
    values: dict[str, Any]


class FieldChange(msgspec.Struct, frozen=True):
    key: str
    before: Any
    after: Any

    @property
    def is_setting(self) -> bool:
        return self.key not in RECORD_FIELDS and not self.key.startswith(FIELD)

    @property
    def needs_approval(self) -> bool:
        return self.is_setting and weakens(self.key, self.before, self.after)

    @property
    def data_classes(self) -> list[str]:
        if self.key.startswith(FIELD):
            return list(self.after["data_classes"]) if self.after else []
        return [self.key] if self.is_setting and self.key not in SETTINGS else []

    @property
    def typed_texts(self) -> list[str]:
        """The free text that it would store."""
        if self.key.startswith(FIELD):
            return [self.key.removeprefix(FIELD), self.after["description"]] if self.after else []
        if self.key in RECORD_FIELDS:
            return [self.after]
        return self.after if isinstance(self.after, list) else []

    def describe(self, names: ClassNames) -> str:
        if self.is_setting:
            return describe_change(self.key, self.before, self.after, names)
        if self.key in RECORD_FIELDS:
            return f"{label_of(self.key)}: {self.before or '—'} → {self.after or '—'}"
        before, after = (describe_field(value, names) for value in (self.before, self.after))
        return f"{self.key.removeprefix(FIELD)}: {before} → {after}"


def label_of(name: str) -> str:
    return str(capfirst(EntryPoint._meta.get_field(name).verbose_name))  # type: ignore[union-attr]


def split_list(text: str) -> list[str]:
    return [item.strip() for item in re.split(r"[,;|，；、\n]", text) if item.strip()]


def names_value(setting: str, text: str) -> list[str]:
    """Reads a typed list of models, providers or tools. It is sorted, so that another order is no change."""
    typed = text.lower() if setting == "providers" else text
    names = sorted({name for item in split_list(typed) for name in item.split()})
    if setting in ("tools", "output_tools"):
        _check_tools(names)
    else:
        for validate in one_line, MaxLengthValidator(MAX_LIST_CHARACTERS):
            validate(", ".join(names))
    return names


def field_value(description: str, codes: list[str]) -> dict[str, Any]:
    """A source field's value. None stands for no such field."""
    return {"description": description, "data_classes": sorted(set(codes))}


def values_of(point: EntryPoint) -> dict[str, Any]:
    values = {name: getattr(point, name) for name in (*RECORD_FIELDS, *SETTINGS)}
    if point.pk:
        values |= {row.data_class_id: row.action for row in point.classifications.all()}
        for field in point.source_fields.all():
            values[FIELD + field.path] = field_value(field.description, field.codes)
    return values


def value_in(values: dict[str, Any], key: str) -> Any:
    """Also answers for a source field that doesn't exist, and for a class that nobody has classified."""
    return values.get(key, None if key.startswith(FIELD) else UNDECIDED)


def changes_to(point: EntryPoint, wanted: dict[str, Any]) -> list[FieldChange]:
    current = values_of(point)
    changes = (FieldChange(key, value_in(current, key), value) for key, value in wanted.items())
    return [change for change in changes if change.before != change.after]


def faults(point: EntryPoint, changes: Sequence[FieldChange], names: ClassNames) -> Iterator[tuple[str, str]]:
    """The changes that can't be made, even by two people: each one's key, and what to do instead."""
    for change in changes:
        if change.key in FIXED:
            text = _("%(name)s is always refused, so it can't be classified.")
            yield change.key, text % {"name": names[change.key]}
        elif change.key in NEVER_SENT and change.after == Action.NOT_ONBOARDED:
            text = _("%(name)s may never reach the model. Choose to replace it or to block it.")
            yield change.key, text % {"name": names[change.key]}
        elif unknown := sorted(set(change.data_classes) - names.keys()):
            yield change.key, _("There is no data class %(code)s.") % {"code": unknown[0]}
    after = {change.key: change.after for change in changes}
    if after.get("providers") == []:
        yield "providers", str(NO_PROVIDER_LEFT)
    if stray := sorted({*after.get("output_tools", ())} - {*after.get("tools", point.tools)}):
        text = _("An output-only tool must also be an allowed tool. Allow these first: %(tools)s.")
        yield "output_tools", text % {"tools": listed(stray)}


def _check_tools(names: list[str]) -> None:
    if len(names) > MAX_TOOLS:
        raise ValidationError(_("List at most %(limit)d tools.") % {"limit": MAX_TOOLS})
    if not all(map(TOOL_NAME.fullmatch, names)):
        raise ValidationError(
            _("A tool's name has up to 64 letters, digits, underscores and hyphens, such as get_order.")
        )


def describe_field(value: dict[str, Any] | None, names: ClassNames) -> str:
    if value is None:
        return "—"
    classes = listed(names.get(code, code) for code in value["data_classes"]) or _("No data class")
    return f"{classes} ({value['description']})" if value["description"] else classes
