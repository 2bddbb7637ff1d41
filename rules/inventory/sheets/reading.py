"""From rows to wanted values. A blank cell, or a row that is left out, keeps what is on record."""

import unicodedata
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from masking.rule import CREDENTIAL, Action
from rules.inventory.changes import FIELD, names_value
from rules.inventory.labels import plain, vocabulary
from rules.inventory.models import EntryPoint, SourceField
from rules.inventory.models.entry_point import RECORD_FIELDS
from rules.inventory.sheets import columns
from rules.inventory.sheets.classes import SheetClasses
from rules.inventory.sheets.columns import RECORD_COLUMNS, cleaned
from rules.inventory.sheets.layout import Layout
from rules.inventory.sheets.notes import CellError, Notes, in_column
from rules.inventory.sheets.stamps import Exported
from rules.releases.policy import NAME_LISTS


@dataclass
class Wanted:
    """What the file says about one entry point."""

    first_row: int
    values: dict[str, Any] = field(default_factory=dict)
    rows: dict[str, int] = field(default_factory=dict)  # Where each value and each source field stands.
    descriptions: dict[str, str] = field(default_factory=dict)  # By source field.
    data_classes: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))  # Likewise.
    # Each row by its number, with the one data class that it is about, if any.
    subjects: dict[int, str] = field(default_factory=dict)


class Sheet:
    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.wanted: dict[str, Wanted] = {}
        self.classes = SheetClasses()
        self.exported = Exported()
        self.errors, self.ignored = Notes(), Notes()
        self._actions, self._flags = vocabulary(columns.action_words), vocabulary(columns.flag_words)
        self._empty_lists = vocabulary(columns.empty_list_words)
        self._slug = ""

        self.faulty: set[int] = set()
        # Classes first: a source field may list one that a later row introduces.
        for read in self._read_class_names, self._read_row:
            for number, line in layout.lines.items():
                try:
                    read(number, line)
                except CellError as error:
                    if number not in self.faulty:  # A second error would only follow from the first.
                        self.errors.add(number, error.column, error.message)
                    self.faulty.add(number)
        for number in layout.overlong:
            self.errors.add(
                number, "", _("The row has more cells than the header. Look for a stray separator.")
            )

    def _read_class_names(self, number: int, line: dict[str, str]) -> None:
        for column in self.classes.read_names(line):
            self.ignored.add(
                number, column, _("An import doesn't rename a class. Do that under Data classes.")
            )

    def _read_row(self, number: int, line: dict[str, str]) -> None:
        if line.keys() <= {*columns.FOR_READERS, "stamp"}:
            return
        with in_column("entry_point"):
            wanted = self.wanted.setdefault(self._slug_of(line), Wanted(number))
        self.exported.add(number, line.get("stamp", ""))
        for column in (column for column in RECORD_COLUMNS if column in line):
            with in_column(column):
                _settle(wanted.values, column, self._value(column, line[column]))
                wanted.rows.setdefault(column, number)
        with in_column("data_class"):
            codes = self.classes.codes_in(line["data_class"]) if "data_class" in line else []
            if "classification" in line and not codes:
                raise ValidationError(_("Name the data class that this classification is for."))
        self._read_source_field(wanted, number, line, codes)
        if "classification" in line:
            with in_column("classification"):
                self._classify(wanted, number, codes, line["classification"])
        if "source_field" not in line and len(codes) <= 1:
            wanted.subjects[number] = "".join(codes)

    def _slug_of(self, line: dict[str, str]) -> str:
        above, self._slug = self._slug, ""  # The rows under a faulty one belong to nothing.
        if "entry_point" in line:
            typed = unicodedata.normalize("NFKC", line["entry_point"]).lower()
            self._slug = cleaned(EntryPoint, "slug", typed)
        elif above and not line.keys() & RECORD_COLUMNS:  # It continues a merged cell.
            self._slug = above
        else:
            raise ValidationError(_("Name the entry point."))
        return self._slug

    def _read_source_field(self, wanted: Wanted, number: int, line: dict[str, str], codes: list[str]) -> None:
        if "source_field" not in line:
            if "description" in line:
                raise CellError("source_field", _("Name the source field that this description is for."))
            return
        with in_column("source_field"):
            path = cleaned(SourceField, "path", line["source_field"])
        wanted.data_classes[path] += codes
        wanted.rows.setdefault(FIELD + path, number)
        if "description" in line:
            with in_column("description"):
                _settle(wanted.descriptions, path, cleaned(SourceField, "description", line["description"]))

    def _classify(self, wanted: Wanted, number: int, codes: list[str], word: str) -> None:
        action = self._actions.get(plain(word))
        if action is None:
            raise ValidationError(_("Write Detect and replace, Block, Not onboarded or Default."))
        for code in codes:
            if (code, action) != (CREDENTIAL, Action.BLOCK):  # That only states a fact.
                _settle(wanted.values, code, action)
                wanted.rows.setdefault(code, number)

    def _value(self, column: str, cell: str) -> Any:
        if column in RECORD_FIELDS:
            return cleaned(EntryPoint, column, cell)
        if column in NAME_LISTS:
            return [] if plain(f"{column} {cell}") in self._empty_lists else names_value(column, cell)
        if plain(cell) not in self._flags:
            raise ValidationError(_("Write Yes or No."))
        return self._flags[plain(cell)]


def _settle(values: dict[str, Any], key: str, value: Any) -> None:
    if values.setdefault(key, value) != value:
        raise ValidationError(_("An earlier row says something else for this entry point. Make them agree."))
