"""From rows to wanted values. A blank cell, or a row that is left out, keeps what is on record."""

import unicodedata
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import Model
from django.utils.translation import gettext as _

from masking.rule import CREDENTIAL, Action
from rules.inventory.changes import names_value, split_list
from rules.inventory.labels import SETTING_LABELS, plain, vocabulary
from rules.inventory.models import DataClass, EntryPoint, SourceField
from rules.inventory.models.data_class import FIXED
from rules.inventory.models.entry_point import RECORD_FIELDS
from rules.inventory.sheets import columns
from rules.inventory.sheets.layout import Layout
from rules.releases.policy import NAME_LISTS

RECORD_COLUMNS = (*RECORD_FIELDS, *SETTING_LABELS)


@dataclass(frozen=True)
class RowError:
    row: int
    column: str
    message: str


@dataclass
class Wanted:
    """What the file says about one entry point."""

    first_row: int
    values: dict[str, Any] = field(default_factory=dict)
    descriptions: dict[str, str] = field(default_factory=dict)  # By source field.
    data_classes: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))  # Likewise.


class Sheet:
    def __init__(self, layout: Layout) -> None:
        self.wanted: dict[str, Wanted] = {}
        self.new_classes: dict[str, str] = {}
        self.errors: list[RowError] = []
        self.headings = columns.headings()
        self._actions, self._flags = vocabulary(columns.action_words), vocabulary(columns.flag_words)
        self._all_models = vocabulary(columns.empty_list_words)
        classes = list(DataClass.objects.all())
        self._codes = {each.code for each in classes}
        self._classes = vocabulary(lambda: [(word, c.code) for c in classes for word in (c.label, c.code)])
        self._slug = self._column = ""

        # Classes first: a source field may list one that a later row introduces.
        for read in self._read_new_class, self._read_row:
            for number, line in layout.lines.items():
                try:
                    read(number, line)
                except ValidationError as error:
                    self.errors.append(
                        RowError(number, self.headings[self._column], " ".join(error.messages))
                    )
        self.errors += [
            RowError(number, "", _("The row has more cells than the header. Look for a stray separator."))
            for number in layout.overlong
        ]

    def _read_new_class(self, number: int, line: dict[str, str]) -> None:
        self._column = "data_class"
        word = line.get("data_class", "")
        if "data_class_name" in line and len(split_list(word)) == 1 and not self._code_of(word):
            code = _clean(DataClass, "code", word.upper())
            self._column = "data_class_name"
            self.new_classes[code] = _clean(DataClass, "name", line["data_class_name"])
            self._codes.add(code)

    def _read_row(self, number: int, line: dict[str, str]) -> None:
        if line.keys() <= set(columns.FOR_READERS):
            return
        self._column = "entry_point"
        if "entry_point" in line:
            self._slug = ""
            self._slug = _clean(
                EntryPoint, "slug", unicodedata.normalize("NFKC", line["entry_point"]).lower()
            )
        elif not self._slug or line.keys() & RECORD_COLUMNS:  # Otherwise it continues a merged cell.
            self._slug = ""
            raise ValidationError(_("Name the entry point."))
        wanted = self.wanted.setdefault(self._slug, Wanted(number))
        for self._column in (column for column in RECORD_COLUMNS if column in line):
            _settle(wanted.values, self._column, self._value(self._column, line[self._column]))

        self._column = "data_class"
        codes = [self._require_class(word) for word in split_list(line.get("data_class", ""))]
        if "classification" in line and not codes:
            raise ValidationError(_("Name the data class that this classification is for."))
        self._column = "source_field"
        if "source_field" in line:
            path = _clean(SourceField, "path", line["source_field"])
            wanted.data_classes[path] += codes
            self._column = "description"
            if "description" in line:
                _settle(wanted.descriptions, path, _clean(SourceField, "description", line["description"]))
        elif "description" in line:
            raise ValidationError(_("Name the source field that this description is for."))
        self._column = "classification"
        if "classification" in line:
            self._classify(wanted, codes, line["classification"])

    def _classify(self, wanted: Wanted, codes: list[str], word: str) -> None:
        action = self._actions.get(plain(word))
        if action is None:
            raise ValidationError(_("Write Detect and replace, Block, Not onboarded or Default."))
        for code in codes:
            if code not in FIXED:
                _settle(wanted.values, code, action)
            elif (code, action) != (CREDENTIAL, Action.BLOCK):
                raise ValidationError(
                    _("%(code)s is always refused, so it can't be classified.") % {"code": code}
                )

    def _value(self, column: str, cell: str) -> Any:
        if column in RECORD_FIELDS:
            return _clean(EntryPoint, column, cell)
        if column in NAME_LISTS:
            return [] if plain(f"{column} {cell}") in self._all_models else names_value(column, cell)
        if plain(cell) not in self._flags:
            raise ValidationError(_("Write Yes or No."))
        return self._flags[plain(cell)]

    def _code_of(self, word: str) -> str | None:
        return word.upper() if word.upper() in self._codes else self._classes.get(plain(word))

    def _require_class(self, word: str) -> str:
        if code := self._code_of(word):
            return code
        message = _(
            "There is no data class %(code)s. Correct it, or add it with a “Data class name” in a row."
        )
        raise ValidationError(message % {"code": word[:40]})


def _clean(model: type[Model], name: str, cell: str) -> str:
    """A line break inside a cell is only layout."""
    text = " ".join(cell.replace("\r\n", "\n").replace("\t", " ").split("\n"))
    return str(model._meta.get_field(name).clean(text, None))  # type: ignore[union-attr]


def _settle(values: dict[str, Any], key: str, value: Any) -> None:
    if values.setdefault(key, value) != value:
        raise ValidationError(_("An earlier row says something else for this entry point. Make them agree."))
