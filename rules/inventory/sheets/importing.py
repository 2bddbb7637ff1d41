"""An import is previewed, and then saved like any other edit."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import msgspec
from django.core import signing
from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from rules.common import changelog, tables
from rules.common.access import Actor, require_permission
from rules.common.errors import Refused
from rules.common.locking import exclusive_in_bulk
from rules.inventory import editing, permissions
from rules.inventory.changes import (
    FIELD,
    EntryPointEdit,
    changes_to,
    faults,
    field_value,
    values_of,
)
from rules.inventory.labels import ClassNames
from rules.inventory.models import DataClass, EntryPoint, Proposal
from rules.inventory.models.data_class import words_for
from rules.inventory.models.entry_point import MAX_SOURCE_FIELDS
from rules.inventory.sheets import merging, mistakes
from rules.inventory.sheets.columns import column_of
from rules.inventory.sheets.layout import find_layout
from rules.inventory.sheets.notes import RowNote
from rules.inventory.sheets.reading import Sheet, Wanted

PREVIEW_SECONDS = 3600


class ImportPlan(msgspec.Struct):
    edits: list[EntryPointEdit]
    new_classes: dict[str, dict[str, str]]  # By code, its name and its Chinese name.


class PlannedEdit(NamedTuple):
    """One entry point's part of the plan, in words."""

    edit: EntryPointEdit
    changes: list[tuple[str, bool]]  # Each with whether it needs a second person.
    withdrawn: list[Proposal]


@dataclass
class Preview:
    plan: ImportPlan
    planned: list[PlannedEdit] = field(default_factory=list)
    errors: list[RowNote] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)  # Whole columns and sheets.
    ignored_cells: list[RowNote] = field(default_factory=list)
    is_unstamped_export: bool = False  # So it may undo what was changed since.


def preview(name: str, data: bytes, encoding: str = "") -> Preview:
    sheet = Sheet(find_layout(tables.read_sheets(name, data, encoding)))
    new_classes = sheet.classes.new
    names = {code: each.label for code, each in (sheet.classes.stored | new_classes).items()}
    stored = EntryPoint.objects.in_full().in_bulk(sheet.wanted, field_name="slug")
    proposals = Proposal.objects.pending_by_setting(stored.values())
    first_providers = EntryPoint.objects.providers_to_start_with()

    planned = []
    for slug in sheet.wanted:
        point = stored.get(slug) or EntryPoint(slug=slug, revision=0, providers=first_providers)
        if each := _plan(sheet, point, proposals.get(point.pk, {}), names):
            planned.append(each)
            _require_size(len(planned) + len(new_classes), editing.MAX_AT_ONCE)
    _require_size(sum(len(each.edit.values) for each in planned), editing.MAX_CHANGES)
    mistakes.note_mistyped_slugs(sheet)
    mistakes.note_credentials(sheet, [each.edit for each in planned])
    merging.note_edits_for_readers(sheet, stored)

    added = {code: {"name": new.name, "chinese_name": new.chinese_name} for code, new in new_classes.items()}
    return Preview(
        plan=ImportPlan([each.edit for each in planned], added),
        planned=planned,
        errors=sheet.errors.in_order(),
        ignored=sheet.layout.ignored,
        ignored_cells=sheet.ignored.in_order(),
        is_unstamped_export=sheet.layout.is_export and not sheet.exported,
    )


def seal(user: Actor, plan: ImportPlan) -> str:
    """The plan travels in the preview's form, so the server keeps nothing of the upload."""
    return signing.dumps(msgspec.to_builtins(plan), salt=_salt(user), compress=True)


def unseal(user: Actor, sealed: str) -> ImportPlan:
    try:
        return msgspec.convert(signing.loads(sealed, salt=_salt(user), max_age=PREVIEW_SECONDS), ImportPlan)
    except signing.BadSignature:
        raise Refused(_("This preview is no longer valid. Upload the file again.")) from None


def apply(user: Actor, plan: ImportPlan, reason: str) -> editing.Outcome:
    with exclusive_in_bulk():
        _add_classes(user, plan.new_classes, reason)
        outcome = editing.save(user, plan.edits, reason)
    outcome.added += plan.new_classes
    return outcome


def _add_classes(user: Actor, new_classes: dict[str, dict[str, str]], reason: str) -> None:
    taken = words_for(DataClass.objects.all())
    for code, names in new_classes.items():
        require_permission(user, permissions.ADD_CLASS)
        data_class = DataClass(code, **names)
        if data_class.clashes(taken):  # Someone added it after the preview.
            raise Refused(_("This preview is no longer valid. Upload the file again."))
        data_class.save(force_insert=True)
        changelog.record(user, data_class, gettext_noop("added"), reason, None, names)


def _plan(
    sheet: Sheet, point: EntryPoint, pending: dict[str, Proposal], names: ClassNames
) -> PlannedEdit | None:
    wanted, current = sheet.wanted[point.slug], values_of(point)
    values = wanted.values | _source_fields(wanted, current)
    if problem := _problem(point, current, values, is_faulty=wanted.first_row in sheet.faulty):
        sheet.errors.add(wanted.first_row, "entry_point", problem)
        return None
    if point.pk:
        merging.note_cleared_cells(sheet, point.slug, current)
        values = merging.edited_values(sheet, point.slug, values, current, names)
    changes = changes_to(point, values)
    for key, message in faults(point, changes, names):
        sheet.errors.add(wanted.rows[key], column_of(key), message)

    kept = {change.key: change.after for change in changes}
    # An export shows the approved value beside a proposal, so there that value sets nothing back.
    set_back = [] if sheet.layout.is_export else [key for key in pending if key in values.keys() - kept]
    kept |= {key: values[key] for key in set_back}
    if point.pk and not kept:
        return None
    return PlannedEdit(
        EntryPointEdit(point.slug, point.revision, kept),
        [(change.describe(names), change.needs_approval) for change in changes],
        [pending[key] for key in set_back],
    )


def _problem(point: EntryPoint, current: dict[str, Any], values: dict[str, Any], *, is_faulty: bool) -> str:
    if sum(key.startswith(FIELD) for key in current | values) > MAX_SOURCE_FIELDS:
        return _("An entry point can have at most %(limit)d source fields.") % {"limit": MAX_SOURCE_FIELDS}
    if not (point.pk or values or is_faulty):
        return _("There is no such entry point, and the row says nothing about it. Fill it in or remove it.")
    return ""


def _require_size(count: int, limit: int) -> None:
    if count > limit:
        message = _("One import can make %(changes)d changes, to %(points)d entry points. Split the file.")
        raise ValidationError(message % {"changes": editing.MAX_CHANGES, "points": editing.MAX_AT_ONCE})


def _salt(user: Actor) -> str:
    return f"inventory-import-{user.pk}"


def _source_fields(wanted: Wanted, current: dict[str, Any]) -> dict[str, dict[str, Any]]:
    values = {}
    for path, codes in wanted.data_classes.items():
        kept = current.get(FIELD + path, field_value("", []))
        description = wanted.descriptions.get(path, kept["description"])
        values[FIELD + path] = field_value(description, codes or kept["data_classes"])
    return values
