"""Where in a file the inventory is: which sheet, which row is the header, and what each column means."""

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


def find_layout(sheets: dict[str, Rows]) -> Layout:
    known = vocabulary(columns.column_words)
    for title, rows in sheets.items():
        for index, header in enumerate(rows[:MAX_TITLE_ROWS]):
            keys = [known.get(plain(heading), "") for heading in header]
            if "entry_point" in keys and len({*keys} - {""}) > 1:
                # An export's second sheet is for readers, like the column of the same name.
                others = [other for other in sheets if other != title and known.get(plain(other)) != "live"]
                return _layout(rows, index, keys, others)
    raise ValidationError(
        _("No header has the column “Entry point” and another that we know. Start from an export.")
    )


def _layout(rows: Rows, start: int, keys: list[str], other_sheets: list[str]) -> Layout:
    header = rows[start]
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
    )
