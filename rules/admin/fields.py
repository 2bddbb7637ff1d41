"""Form fields that hold lists, one entry a line."""

import re
from collections.abc import Sequence
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import UploadedFile
from django.utils.translation import gettext as _

from rules.common import tables

LINE_BREAK = "↵"
_HEADINGS = re.compile(
    r"((term|name|word|keyword|project|(project|code)[ _]?name)s?"
    r"|词条?|词语|术语|(关键|敏感)词|项目|(项目)?(名称|代号))[:：]?",
    re.IGNORECASE,
)


class LinesField(forms.CharField):
    """Blank and repeated lines are dropped. A line break inside an entry is written as ↵."""

    def __init__(self, rows: int = 3, **kwargs: Any) -> None:
        widget = forms.Textarea({"rows": rows, "class": "text", "spellcheck": "false"})
        super().__init__(required=False, widget=widget, **kwargs)

    def prepare_value(self, value: Sequence[str] | str | None) -> str:
        return value if isinstance(value, str) else "\n".join(map(_line, value or ()))

    def clean(self, value: Any) -> tuple[str, ...]:
        # An entry that wasn't touched keeps the spaces and line ends that a text box can't show.
        stored = {_line(entry): entry for entry in self.initial or ()}
        lines = (line.strip() for line in re.split(r"[\r\n]", super().clean(value)))
        return tuple(dict.fromkeys(stored.get(x) or x.replace(LINE_BREAK, "\n") for x in lines if x))


def _line(entry: str) -> str:
    return re.sub(r"\r\n?|\n", LINE_BREAK, entry).strip()


def read_terms(upload: UploadedFile) -> tuple[str, ...]:
    """The file's only column, or the one under a heading such as "term" or "名称"."""
    rows = [row for row in tables.read_upload(upload) if any(row)]
    headings = [
        (n, c) for n, row in enumerate(rows[:5]) for c, cell in enumerate(row) if _HEADINGS.fullmatch(cell)
    ]
    used = {column for row in rows for column, cell in enumerate(row) if cell}
    if headings:
        top, column = headings[0]
        rows = rows[top + 1 :]
    elif len(used) > 1:
        raise ValidationError(
            _("The file has several columns. Put the heading “term” above the one to read.")
        )
    else:
        column = min(used, default=0)
    cells = (" ".join(cell.split()) for row in rows for cell in row[column : column + 1])
    terms = tuple(dict.fromkeys(cell for cell in cells if re.search(r"[^\W_]", cell)))  # Not a ruled line.
    if not terms:
        raise ValidationError(_("The file has no terms."))
    return terms
