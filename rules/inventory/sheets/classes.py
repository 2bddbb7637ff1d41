"""The data classes that a sheet names: those on record, and those that it adds."""

import difflib

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from rules.inventory.changes import split_list
from rules.inventory.editing import MAX_AT_ONCE
from rules.inventory.labels import plain
from rules.inventory.models import DataClass
from rules.inventory.models.data_class import words_for
from rules.inventory.sheets.columns import cleaned
from rules.inventory.sheets.notes import CellError, in_column

LIKELY_TYPO = 0.8  # In difflib's measure, which two swapped letters in a code of five just reach.
NAME_COLUMNS = {"name": "data_class_name", "chinese_name": "chinese_name"}  # By model field.


class SheetClasses:
    def __init__(self) -> None:
        self.stored = DataClass.objects.in_bulk()
        self.new: dict[str, DataClass] = {}
        self._words = words_for(self.stored.values())

    def find(self, word: str) -> DataClass | None:
        return self.stored.get(word.upper()) or self.new.get(word.upper()) or self._words.get(plain(word))

    def codes_in(self, cell: str) -> list[str]:
        if whole := self.find(cell):  # A name may hold a comma.
            return [whole.code]
        return [self._require(word).code for word in split_list(cell)]

    def read_names(self, line: dict[str, str]) -> list[str]:
        """Adds the class that a row introduces. Returns the columns in which it renames a known one."""
        word = line.get("data_class", "")
        names = {field: line[column] for field, column in NAME_COLUMNS.items() if column in line}
        if not names or len(split_list(word)) != 1:
            return []
        if known := self.find(word):
            return [NAME_COLUMNS[field] for field, name in names.items() if self._renames(known, field, name)]
        self._add(word, names)
        return []

    def _renames(self, known: DataClass, field: str, name: str) -> bool:
        named = self._words.get(plain(name))
        if named is known or name == getattr(known, field):
            return False
        if named:
            text = _("The code means %(known)s, but the name means %(named)s. Correct one of the two.")
            raise CellError(NAME_COLUMNS[field], text % {"known": known, "named": named})
        return True

    def _add(self, word: str, names: dict[str, str]) -> None:
        with in_column("data_class"):
            if len(self.new) >= MAX_AT_ONCE:
                raise ValidationError(
                    _("One import adds at most %(limit)d data classes.") % {"limit": MAX_AT_ONCE}
                )
            added = DataClass(cleaned(DataClass, "code", word.upper()))
            self._refuse_typo(added.code, names)
        for field, name in names.items():
            with in_column(NAME_COLUMNS[field]):
                setattr(added, field, cleaned(DataClass, field, name))
        added.name = added.name or added.chinese_name
        self.new[added.code] = added
        self._words |= words_for([added])

    def _refuse_typo(self, code: str, names: dict[str, str]) -> None:
        """A mistyped code would add a class that no rule detects, and leave the real one as it was."""
        for name in names.values():
            if named := self._words.get(plain(name)):
                text = _(
                    "There is no data class %(code)s, and its name belongs to %(named)s. "
                    "Correct the code, or choose another name."
                )
                raise ValidationError(text % {"code": code, "named": named})
        if similar := self._similar(code):
            text = _(
                "There is no data class %(code)s. Did you mean %(similar)s? "
                "If it really is a new class, add it under Data classes first."
            )
            raise ValidationError(text % {"code": code, "similar": similar})

    def _similar(self, code: str) -> DataClass | None:
        matches = difflib.get_close_matches(code, self.stored, 1, LIKELY_TYPO)
        return self.stored[matches[0]] if matches else None

    def _require(self, word: str) -> DataClass:
        if found := self.find(word):
            return found
        text = _("There is no data class %(code)s. Correct it, or add it with a “Data class name” in a row.")
        raise ValidationError(text % {"code": word[:40]})
