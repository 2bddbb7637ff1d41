"""Finds the fields of a view whose keys or headings mean something to a set of rules."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache

from masking.text.fields.field_map import FieldMap, KeyedValue
from masking.text.fields.headed_tables import HeadedTable, TableReader
from masking.text.fields.headings import heading_pattern
from masking.text.fields.key_reader import KeyReader
from masking.text.fields.tuples import bracketed_tables

_HAS_KEY = re.compile(rb"[:=>]").search


class FieldReader:
    def __init__(self, headings: frozenset[bytes], cues: frozenset[bytes]) -> None:
        """`headings` are those of the rules that take whole fields, and `cues` every other context word."""
        all_words = heading_pattern(headings | cues)
        self._tables = TableReader(all_words, heading_pattern(headings))
        self._keys = KeyReader(heading_pattern(headings), all_words)

    def read(self, data: bytes, literal_signs: Callable[[], bytes]) -> FieldMap:
        fields: list[KeyedValue] = []
        position = 0
        for (start, end), cells in self._all_tables(data, literal_signs):
            fields += self._keys.read(data, position, start, literal_signs)
            fields += (
                self._with_inner_keys(data, cells, literal_signs) if _HAS_KEY(data, start, end) else cells
            )
            position = end
        fields += self._keys.read(data, position, len(data), literal_signs)
        return FieldMap(fields)

    def _all_tables(self, data: bytes, literal_signs: Callable[[], bytes]) -> Iterator[HeadedTable]:
        position = 0
        for (start, end), cells in bracketed_tables(data, self._tables.knows):
            yield from self._tables.read(data, position, start, literal_signs)
            yield (start, end), cells
            position = end
        yield from self._tables.read(data, position, len(data), literal_signs)

    def _with_inner_keys(
        self, data: bytes, cells: list[KeyedValue], literal_signs: Callable[[], bytes]
    ) -> list[KeyedValue]:
        """A cell that holds JSON or labelled values gives way to them."""
        fields: list[KeyedValue] = []
        for cell in cells:
            has_keys = cell.end - cell.start > 8 and _HAS_KEY(data, cell.start, cell.end)
            inner = list(self._keys.read(data, cell.start, cell.end, literal_signs)) if has_keys else None
            fields += inner or (cell,)
        return fields


# A new release seldom changes the words, and the automata behind them are slow to warm.
field_reader = lru_cache(maxsize=4)(FieldReader)
