"""What an import tells its user about single rows: errors to correct, and edits that it ignores."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from django.core.exceptions import ValidationError

from rules.inventory.sheets.columns import headings


@dataclass(frozen=True)
class RowNote:
    row: int
    column: str  # Its heading, or nothing for the whole row.
    message: str


class CellError(Exception):
    def __init__(self, column: str, message: str) -> None:
        self.column, self.message = column, message


@contextmanager
def in_column(column: str) -> Iterator[None]:
    """Blames this column for a ValidationError."""
    try:
        yield
    except ValidationError as error:
        raise CellError(column, " ".join(error.messages)) from None


class Notes:
    def __init__(self) -> None:
        self._headings = headings()
        self._notes: list[RowNote] = []

    def add(self, row: int, column: str, message: str) -> None:
        """`column` is a column's key. Anything else is shown as it is."""
        self._notes.append(RowNote(row, self._headings.get(column, column), message))

    def in_order(self) -> list[RowNote]:
        return sorted(dict.fromkeys(self._notes), key=lambda note: note.row)
