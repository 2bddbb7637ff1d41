"""An entry point as a flat table of values, so that a form, an import and a bulk action edit it alike."""

import re
from typing import Any

import msgspec
from django.core.validators import MaxLengthValidator
from django.utils.text import capfirst
from django.utils.translation import gettext as _

from rules.inventory.models import EntryPoint
from rules.inventory.models.entry_point import RECORD_FIELDS
from rules.inventory.models.fields import one_line
from rules.releases.policy import SETTING_LABELS, UNDECIDED, describe_change, weakens

FIELD = "field:"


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
        return [self.key] if self.is_setting and self.key not in SETTING_LABELS else []

    def __str__(self) -> str:
        if self.is_setting:
            return describe_change(self.key, self.before, self.after)
        if self.key in RECORD_FIELDS:
            return f"{label_of(self.key)}: {self.before or '—'} → {self.after or '—'}"
        return f"{self.key.removeprefix(FIELD)}: {_field_text(self.before)} → {_field_text(self.after)}"


def label_of(name: str) -> str:
    return str(capfirst(EntryPoint._meta.get_field(name).verbose_name))  # type: ignore[union-attr]


def split_list(text: str) -> list[str]:
    return [item.strip() for item in re.split(r"[,;|，；、\n]", text) if item.strip()]


def models_value(text: str) -> list[str]:
    """Sorted, so that another order is no change."""
    models = sorted({model for item in split_list(text) for model in item.split()})
    for validate in one_line, MaxLengthValidator(1000):
        validate(", ".join(models))
    return models


def field_value(description: str, codes: list[str]) -> dict[str, Any]:
    """A source field's value. None stands for no such field."""
    return {"description": description, "data_classes": sorted(set(codes))}


def values_of(point: EntryPoint) -> dict[str, Any]:
    values = {name: getattr(point, name) for name in (*RECORD_FIELDS, *SETTING_LABELS)}
    if point.pk:
        values |= {row.data_class_id: row.action for row in point.classifications.all()}
        for field in point.source_fields.all():
            values[FIELD + field.path] = field_value(field.description, field.codes)
    return values


def changes_to(point: EntryPoint, wanted: dict[str, Any]) -> list[FieldChange]:
    current = values_of(point)
    changes = (
        FieldChange(key, current.get(key, None if key.startswith(FIELD) else UNDECIDED), value)
        for key, value in wanted.items()
    )
    return [change for change in changes if change.before != change.after]


def _field_text(value: dict[str, Any] | None) -> str:
    if value is None:
        return "—"
    codes = ", ".join(value["data_classes"]) or _("No data class")
    return f"{codes} ({value['description']})" if value["description"] else codes
