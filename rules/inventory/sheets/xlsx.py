"""The export as a workbook, with the live matrix as a second sheet."""

import io

from django.utils.translation import gettext as _
from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Font, PatternFill
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.worksheet import Worksheet

from rules.common import tables
from rules.inventory.cells import MEANINGS, CellState
from rules.inventory.overview import Overview
from rules.inventory.sheets.exporting import table

COLOURS = {CellState.REPLACE: "D3F0DA", CellState.BLOCK: "D6E4FA", CellState.NOT_ONBOARDED: "FDE7C2"}


def as_xlsx(view: Overview) -> bytes:
    book = Workbook(write_only=True)
    lines = table(view)
    sheet = _sheet(book, _("Inventory"), next(lines))
    for line in lines:
        sheet.append([_text(sheet, value) if value else None for value in line])

    matrix = _sheet(book, _("Live now"), [_("Entry point"), *(each.label for each in view.classes)])
    fills = {state: PatternFill("solid", fgColor=COLOURS.get(state, "E8E8E8")) for state in CellState}
    for row in view.rows:
        cells = [_text(matrix, str(cell.state.label), fill=fills[cell.state]) for cell in row.cells]
        matrix.append([_text(matrix, row.point.slug), *cells])
    matrix.append([])
    for state, meaning in MEANINGS.items():
        matrix.append([None, _text(matrix, str(state.label), fill=fills[state]), _text(matrix, str(meaning))])
    saved = io.BytesIO()
    book.save(saved)
    return saved.getvalue()


def _sheet(book: Workbook, title: str, header: list[str]) -> Worksheet:
    sheet = book.create_sheet(title)
    sheet.freeze_panes = "B2"
    for number in range(1, len(header) + 1):
        sheet.column_dimensions[get_column_letter(number)].width = 22
    sheet.append([_text(sheet, heading, font=Font(bold=True)) for heading in header])
    return sheet


def _text(sheet: Worksheet, value: str, **styles: object) -> WriteOnlyCell:
    cell = WriteOnlyCell(sheet, value)
    cell.data_type = "s"  # openpyxl takes a leading = for a formula.
    if tables.FORMULA.match(value):
        cell.quotePrefix = True  # So does Excel, once someone edits the cell.
    for name, style in styles.items():
        setattr(cell, name, style)
    return cell
