"""A term list from a file. The owner sees what was read, and chooses the columns and the heading row."""

import base64
import re
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.utils.translation import gettext_lazy as _

from rules.common import tables
from rules.common.tables import Rows

PREVIEW_ROWS = 10
MAX_COLUMNS = 50
_HEAD_ROWS = 1000  # The preview's rows are the first filled ones among these.
_TERM_HEADING = re.compile(
    r"((term|name|word|key ?word|project|(project|code)[ _]?name)s?"
    r"|词条?|词语|术语|(关键|敏感)词|项目|(项目)?(名称|代号))[:：]?",
    re.IGNORECASE,
)
_PREAMBLE = re.compile(r"#|```|sep=")  # What programs write above a table.
_HAS_A_LETTER_OR_DIGIT = re.compile(r"[^\W_]")  # A ruled line has neither.


class TermFileForm(forms.Form):
    """The file travels in the page until the draft is saved, so an error elsewhere doesn't lose it."""

    terms_file = forms.FileField(
        label=_("Add terms from a file"),
        required=False,
        help_text=_("Text, CSV or xlsx. You see what was read before it is saved."),
    )
    file_name = forms.CharField(required=False, widget=forms.HiddenInput)
    file_content = forms.CharField(required=False, widget=forms.HiddenInput)
    encoding = tables.encoding_field()
    heading_row = forms.TypedChoiceField(
        label=_("Heading row"),
        required=False,
        coerce=int,
        help_text=_("The terms start below it."),
    )
    columns = forms.TypedMultipleChoiceField(required=False, coerce=int)
    drop_file = forms.BooleanField(label=_("Leave this file out"), required=False)

    def __init__(self, data: Any = None, files: Any = None) -> None:
        super().__init__(data and data.copy(), files)
        self.rows: Rows = []
        self.problem: ValidationError | None = None
        self.is_unseen = False  # Whether the owner has yet to see the preview of this reading.
        if self.is_bound:
            self._read(self.files.get("terms_file"))

    def _read(self, upload: Any) -> None:
        if upload or self.data.get("drop_file"):
            name, content = tables.content_of(upload) if upload else ("", b"")
            self._choose(file_name=[name], file_content=[base64.b64encode(content).decode()])
            self._choose(encoding=[], heading_row=[], columns=[], drop_file=[], read_as=[])
        if not self.name:
            return
        try:
            content = base64.b64decode(self.data.get("file_content", ""))
            self.rows = tables.read_rows(self.name, content, self.data.get("encoding", ""))
        except ValidationError as problem:
            self.problem = problem
        except ValueError:
            self.problem = ValidationError(_("Choose the file again."))
        self._offer_choices()

    def _offer_choices(self) -> None:
        self._width = width = max(map(len, self.rows), default=0)
        self._filled_rows = sum(map(any, self.rows))
        if width > MAX_COLUMNS:
            message = _("The file has over %(limit)s columns. Delete those that aren't needed.")
            self.rows, self.problem = [], ValidationError(message % {"limit": MAX_COLUMNS})
        rows = [(number, _("Row %(number)s") % {"number": number}) for number, _row in self._first_rows()]
        self.fields["heading_row"].choices = [("", _("No heading")), *rows]  # type: ignore[attr-defined]
        self.fields["columns"].choices = [(column, column) for column in range(width)]  # type: ignore[attr-defined]
        if self.rows and self.data.get("read_as") != self.reading:
            self.is_unseen = True
            heading = _likely_heading(self._first_rows())
            columns = _likely_columns(self.rows, heading)
            self._choose(heading_row=[str(heading or "")], columns=[str(column) for column in columns])

    def _choose(self, **values: list[str]) -> None:
        for name, chosen in values.items():
            self.data.setlist(name, chosen)  # type: ignore[attr-defined]

    def _first_rows(self) -> list[tuple[int, list[str]]]:
        return [(number, row) for number, row in enumerate(self.rows[:_HEAD_ROWS], 1) if any(row)][
            :PREVIEW_ROWS
        ]

    @property
    def name(self) -> str:
        return str(self.data.get("file_name", ""))

    @property
    def reading(self) -> str:
        """Sent back with a preview, so that a file read in another encoding is previewed again."""
        return self.data.get("encoding") or "unicode"

    @property
    def asks_for_encoding(self) -> bool:
        return isinstance(self.problem, tables.EncodingNeeded) or bool(self.data.get("encoding"))

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        below = self.rows[data.get("heading_row") or 0 :]
        cells = (row[column] for row in below for column in data.get("columns", ()) if column < len(row))
        words = (" ".join(cell.split()) for cell in cells if _HAS_A_LETTER_OR_DIGIT.search(cell))
        data["terms"] = tuple(dict.fromkeys(words))
        del self.rows[_HEAD_ROWS:]  # The rest would weigh on the worker while the rule is compiled.
        if self.problem:
            self.add_error("terms_file", self.problem)
        elif self.name and not data["terms"]:
            self.add_error(
                "terms_file", _("No terms were read. Tick a column that has some, or choose another file.")
            )
        return data

    def preview(self) -> dict[str, Any]:
        heading, columns = self.cleaned_data.get("heading_row") or 0, self.cleaned_data.get("columns", ())
        return {
            "columns": [(column, column + 1, column in columns) for column in range(self._width)],
            "rows": [
                (number, [(cell, number > heading and c in columns) for c, cell in enumerate(row)])
                for number, row in self._first_rows()
            ],
            "more": self._filled_rows - len(self._first_rows()),
            "count": len(self.cleaned_data["terms"]),
        }


def _likely_heading(rows: list[tuple[int, list[str]]]) -> int:
    """A word such as "Keyword" heads a list only at its top, or below a title that stands apart."""
    previous_number, previous_width = 0, 0
    rows = [(number, row) for number, row in rows if not _PREAMBLE.match("".join(row))]
    for position, (number, row) in enumerate(rows[:5]):
        width = sum(map(bool, row))
        starts_the_table = position == 0 or number > previous_number + 1 or width > previous_width
        if starts_the_table and any(map(_TERM_HEADING.fullmatch, row)):
            return number
        previous_number, previous_width = number, max(width, previous_width)
    return 0


def _likely_columns(rows: Rows, heading: int) -> list[int]:
    """Those headed like terms. With no heading, all but a column that only numbers the rows."""
    if heading:
        return [column for column, cell in enumerate(rows[heading - 1]) if _TERM_HEADING.fullmatch(cell)]
    filled = {column for row in rows for column, cell in enumerate(row) if cell}
    worded = {
        column for row in rows for column, cell in enumerate(row) if len(cell) > 5 or cell.strip("0123456789")
    }
    return sorted(worded or filled)
