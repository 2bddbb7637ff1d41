"""Compares an edited export with what it held when it was exported, and with the inventory now."""

from collections.abc import Collection
from typing import Any

from django.utils.translation import gettext as _

from rules.inventory.cells import CellState, state_of
from rules.inventory.changes import FieldChange, value_in
from rules.inventory.labels import ClassNames, vocabulary
from rules.inventory.sheets import stamps
from rules.inventory.sheets.columns import FOR_READERS, column_of
from rules.inventory.sheets.reading import Sheet
from rules.releases.serving import serving


def edited_values(
    sheet: Sheet, slug: str, values: dict[str, Any], current: dict[str, Any], names: ClassNames
) -> dict[str, Any]:
    """Leaves out the cells that nobody edited, so that an old export can't undo a colleague's change."""
    edited = {}
    for key, value in values.items():
        now = value_in(current, key)
        if sheet.exported.row_of(slug, key) is None:
            edited[key] = value
        elif sheet.exported.held(slug, key, value):
            if now != value:
                text = _("This was changed after the export, and the newer value stays: %(change)s.")
                change = FieldChange(key, value, now).describe(names)
                sheet.ignored.add(sheet.wanted[slug].rows[key], column_of(key), text % {"change": change})
        elif now == value or sheet.exported.held(slug, key, now):
            edited[key] = value
        else:
            text = _(
                "You edited this, and it was also changed after the export. The import would overwrite that: "
                "%(change)s. Export afresh, or clear this row's “Export stamp” to overwrite it."
            )
            change = FieldChange(key, now, value).describe(names)
            sheet.errors.add(sheet.wanted[slug].rows[key], column_of(key), text % {"change": change})
    return edited


def note_cleared_cells(sheet: Sheet, slug: str, current: dict[str, Any]) -> None:
    for key in current:
        number, column = sheet.exported.row_of(slug, key), column_of(key)
        was_filled = number is not None and not sheet.exported.held(slug, key, "")
        if number and was_filled and column in sheet.layout.columns and key not in sheet.wanted[slug].rows:
            text = _("An import never deletes, so what was exported here stays on record.")
            sheet.ignored.add(number, column, text)


def note_edits_for_readers(sheet: Sheet, stored: Collection[str]) -> None:
    """“Live now”, the counts, the remarks and the matrix sheet only report, but people do edit them."""
    states = vocabulary(lambda: [(state.label, state) for state in CellState])
    live = serving()

    def is_edited(slug: str, column: str, code: str, text: str) -> bool:
        key, value = stamps.for_readers(column, code, text)
        if sheet.exported.row_of(slug, key) is not None:
            return not sheet.exported.held(slug, key, value)
        state = state_of(code, live.entry_points.get(slug), bool(live.detectors[code]))
        return column == "live" and bool(code) and states.get(value) != state

    hint = _(
        "This cell only reports, so your edit is ignored. To change what happens, edit “Classification”."
    )
    for slug in stored:
        for number, code in sheet.wanted[slug].subjects.items():
            line = sheet.layout.lines[number]
            for column in FOR_READERS:
                if column in line and is_edited(slug, column, code, line[column]):
                    sheet.ignored.add(number, column, hint)

    for number, slug, heading, text in sheet.layout.matrix_cells():
        data_class = sheet.classes.find(heading)
        if data_class and slug in stored and is_edited(slug, "live", data_class.code, text):
            place = _("Sheet “%(sheet)s”, %(column)s") % {"sheet": _("Live now"), "column": heading}
            sheet.ignored.add(number, place, hint)
