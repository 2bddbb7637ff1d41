"""Where in a file the inventory is: which sheet, which row is the header, and what each column means."""

from collections.abc import Iterator
from dataclasses import dataclass

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from rules.common.tables import Rows
from rules.inventory.labels import plain, vocabulary
from rules.inventory.sheets import columns

MAX_ROWS = 40_000
MAX_TITLE_ROWS = 100


@dataclass
class Layout:
    lines: dict[int, dict[str, str]]  # By row number, the cells that are filled in, by column key.
    overlong: list[int]  # Rows with more cells than the header.
    ignored: list[str]  # Headings and sheet titles.
    columns: set[str]
    matrix: Rows  # An export's second sheet.

    @property
    def is_export(self) -> bool:
        return "live" in self.columns

    def matrix_cells(self) -> Iterator[tuple[int, str, str, str]]:
        """Each filled cell of the matrix sheet: its row, its entry point, its heading and its text."""
        for number, row in enumerate(self.matrix[1:], 2):
            for heading, text in zip(self.matrix[0][1:], row[1:], strict=False):
                if text:
                    yield number, row[0], heading, text


def find_layout(sheets: dict[str, Rows]) -> Layout:
    known = vocabulary(columns.column_words)
    for title, rows in sheets.items():
        for index, header in enumerate(rows[:MAX_TITLE_ROWS]):
            keys = [known.get(plain(heading), "") for heading in header]
            if "entry_point" in keys and len({*keys} - {""}) > 1:
                others = [other for other in sheets if other != title]
                matrix = next((other for other in others if known.get(plain(other)) == "live"), None)
                ignored = [other for other in others if other != matrix]
                return _layout(rows, index, keys, ignored, sheets[matrix] if matrix else [])
    raise ValidationError(
        _("No header has the column “Entry point” and another that we know. Start from an export.")
    )


def _layout(rows: Rows, start: int, keys: list[str], other_sheets: list[str], matrix: Rows) -> Layout:
    header = rows[start]
    # People add a column of remarks of their own. It is ignored like ours.
    firsts = {key: keys.index(key) for key in columns.FOR_READERS if key in keys}
    keys = [key if firsts.get(key, index) == index else "" for index, key in enumerate(keys)]
    for key, heading in columns.headings().items():
        if keys.count(key) > 1:
            raise ValidationError(
                _("The column “%(column)s” appears twice. Remove one.") % {"column": heading}
            )
    body = {number: row for number, row in enumerate(rows[start:], start + 1) if row and row != header}
    if not body:
        raise ValidationError(_("The file has no rows under its header."))
    if len(body) > MAX_ROWS:
        raise ValidationError(_("The file has over %(rows)d rows. Split it.") % {"rows": MAX_ROWS})
    return Layout(
        lines={
            number: {key: cell for key, cell in zip(keys, row, strict=False) if key and cell}
            for number, row in body.items()
        },
        overlong=[number for number, row in body.items() if len(row) > len(keys)],
        ignored=[name for name, key in zip(header, keys, strict=True) if name and not key] + other_sheets,
        columns={*keys} - {""},
        matrix=matrix,
    )
