"""An import is previewed, and then saved like any other edit."""

from dataclasses import dataclass, field

import msgspec
from django.core import signing
from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from rules.common import changelog, tables
from rules.common.access import Actor, require
from rules.common.errors import Refused
from rules.common.locking import exclusive_in_bulk
from rules.inventory import editing, permissions
from rules.inventory.changes import FIELD, EntryPointEdit, changes_to, field_value, values_of
from rules.inventory.models import DataClass, EntryPoint
from rules.inventory.models.entry_point import MAX_SOURCE_FIELDS
from rules.inventory.sheets.layout import find_layout
from rules.inventory.sheets.reading import RowError, Sheet, Wanted

PREVIEW_SECONDS = 3600


class ImportPreview(msgspec.Struct):
    edits: list[EntryPointEdit]
    new_classes: dict[str, str]


@dataclass
class Preview:
    plan: ImportPreview
    errors: list[RowError]
    ignored: list[str]
    changes: list[tuple[EntryPointEdit, list[tuple[str, bool]]]] = field(default_factory=list)


def preview(name: str, data: bytes) -> Preview:
    layout = find_layout(tables.read_sheets(name, data))
    sheet = Sheet(layout)
    shown = Preview(ImportPreview([], sheet.new_classes), sheet.errors, layout.ignored)
    stored = EntryPoint.objects.in_full().in_bulk(sheet.wanted, field_name="slug")
    names = DataClass.names() | sheet.new_classes
    faulty = {error.row for error in sheet.errors}
    for slug, wanted in sheet.wanted.items():
        point = stored.get(slug) or EntryPoint(slug=slug, revision=0)
        current = values_of(point)
        values = wanted.values | _source_fields(wanted, current)
        changes = changes_to(point, values)
        problem = ""
        if sum(key.startswith(FIELD) for key in current | values) > MAX_SOURCE_FIELDS:
            problem = _("An entry point can have at most %(limit)d source fields.") % {
                "limit": MAX_SOURCE_FIELDS
            }
        elif not (point.pk or values or wanted.first_row in faulty):
            problem = _(
                "There is no such entry point, and the row says nothing about it. Fill it in or remove it."
            )
        if problem:
            shown.errors.append(RowError(wanted.first_row, sheet.headings["entry_point"], problem))
        elif changes or not point.pk:
            edit = EntryPointEdit(slug, point.revision, {change.key: change.after for change in changes})
            shown.plan.edits.append(edit)
            shown.changes.append((edit, [(c.describe(names), c.needs_approval) for c in changes]))
    edits = shown.plan.edits
    if (
        len(edits) + len(sheet.new_classes) > editing.MAX_AT_ONCE
        or sum(len(edit.values) for edit in edits) > editing.MAX_CHANGES
    ):
        message = _("One import can make %(changes)d changes, to %(points)d entry points. Split the file.")
        raise ValidationError(message % {"changes": editing.MAX_CHANGES, "points": editing.MAX_AT_ONCE})
    shown.errors.sort(key=lambda error: error.row)
    return shown


def seal(user: Actor, plan: ImportPreview) -> str:
    """The plan travels in the preview's form, so the server keeps nothing of the upload."""
    return signing.dumps(msgspec.to_builtins(plan), salt=_salt(user), compress=True)


def unseal(user: Actor, sealed: str) -> ImportPreview:
    try:
        return msgspec.convert(
            signing.loads(sealed, salt=_salt(user), max_age=PREVIEW_SECONDS), ImportPreview
        )
    except signing.BadSignature:
        raise Refused(_("This preview is no longer valid. Upload the file again.")) from None


def apply(user: Actor, plan: ImportPreview, reason: str) -> editing.Outcome:
    with exclusive_in_bulk():
        for code, name in plan.new_classes.items():
            require(user.has_perm(permissions.ADD_CLASS))
            data_class, created = DataClass.objects.get_or_create(code=code, defaults={"name": name})
            if created:
                changelog.record(user, data_class, gettext_noop("added"), reason, None, {"name": name})
        return editing.save(user, plan.edits, reason)


def _salt(user: Actor) -> str:
    return f"inventory-import-{user.pk}"


def _source_fields(wanted: Wanted, current: dict) -> dict[str, dict]:
    values = {}
    for path, codes in wanted.data_classes.items():
        kept = current.get(FIELD + path, field_value("", []))
        description = wanted.descriptions.get(path, kept["description"])
        values[FIELD + path] = field_value(description, codes or kept["data_classes"])
    return values
