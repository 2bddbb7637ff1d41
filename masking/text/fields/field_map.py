"""Where the fields of a view are. Offsets count its bytes."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from enum import Enum, auto
from functools import cached_property
from operator import attrgetter

import msgspec

from masking.text.fields.headings import as_labels

_BOUNDS = attrgetter("bounds")


class Bounds(Enum):
    """What tells where a field's value ends."""

    CELL = auto()  # A table's delimiter.
    SYNTAX = auto()  # Quotes, tags or the signs of a form.
    PROSE = auto()  # Only a guess: the value follows a label in running text.


class KeyedValue(msgspec.Struct, frozen=True, gc=False):
    start: int
    end: int
    heading: bytes  # The key, label or column heading, as it is written.
    bounds: Bounds
    record: int  # The same for the fields of one table, one object or one form.
    parent: bytes = b""  # The key of the object that holds it.
    beside_key: bool = False  # Then the key is a label like any other, which the rules read for themselves.
    aligned: bool = True  # False in a row with too many or too few cells, whose headings may be wrong.

    def __repr__(self) -> str:
        return "<KeyedValue>"


class FieldMap:
    def __init__(self, fields: Sequence[KeyedValue] = ()) -> None:
        """The fields are in order, and don't overlap."""
        self.fields = fields
        self.has_cells = Bounds.CELL in map(_BOUNDS, fields)
        self._ends = [field.end for field in fields]
        self._by_start = {field.start: field for field in fields}

    @cached_property
    def by_heading(self) -> dict[tuple[bytes, bytes], list[KeyedValue]]:
        """The fields that stand apart from their key, by parent and heading."""
        groups: defaultdict[tuple[bytes, bytes], list[KeyedValue]] = defaultdict(list)
        for field in self.fields:
            if not field.beside_key:
                groups[field.parent, field.heading].append(field)
        return groups

    @cached_property
    def labels(self) -> list[tuple[tuple[bytes, bytes], bytes]]:
        """Each way to read a heading as a label, after its parent and heading."""
        return [(key, label) for key in self.by_heading for label in as_labels(*key)]

    @cached_property
    def all_labels(self) -> bytes:
        """One search of these tells a rule which headings concern it."""
        return b"".join(label + b"\xff" for _, label in self.labels)

    def at(self, position: int) -> KeyedValue | None:
        if field := self._by_start.get(position):
            return field
        index = bisect_right(self._ends, position)
        if index < len(self._ends) and (field := self.fields[index]).start <= position:
            return field
        return None

    def touching(self, start: int, end: int) -> Sequence[KeyedValue]:
        first = last = bisect_right(self._ends, start)
        while last < len(self._ends) and self.fields[last].start < end:
            last += 1
        return self.fields[first:last]
