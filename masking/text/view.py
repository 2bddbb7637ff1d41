"""The view that rules match on: all of a request's messages in plain form, with the way back.

A Document takes the encodings off, and gives `View.source`. The view then folds single characters: wide and
invisible ones, percent escapes and dictated digits. A value is restored from `source`.

There are three kinds of offset. Source offsets count the characters of `View.source`, text offsets those of
`View.text`, and rules work in the bytes of `View.data`. Each character of the view stands for one stretch of
the source, and those stretches never overlap.
"""

from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from masking.errors import ScanError
from masking.text.characters import CONTINUED, INVISIBLE, Codes, code_points, compose, plain_codes, to_text
from masking.text.dictation import join_digits
from masking.text.document import USUAL_OPTIONS, Document, ReadingOptions
from masking.text.fields.field_map import FieldMap
from masking.text.offsets import Offsets, Span
from masking.text.percent import fold_percent_escapes
from masking.text.reading import without_nul

BARRIER = b"\xff"  # What the NUL of a separator is in `data`.
_NO_FIELDS = FieldMap()
_CUT_PAIR = (
    "The text holds half of a surrogate pair, such as \\ud83d. An emoji was probably cut in two when the "
    "text was shortened. Shorten it by whole characters."
)


def _byte_set(members: bytes) -> NDArray[np.bool_]:
    return np.isin(np.arange(256), list(members))


_TABLE_SIGNS = _byte_set(b',;|\t\n"')
_ENDS_LINK = _byte_set(b" \t\r\n\"'<>`()[]{}|\\^,;" + bytes(range(0x80, 0xFF)))


class View:
    def __init__(self, messages: Sequence[Sequence[str]], options: ReadingOptions = USUAL_OPTIONS) -> None:
        self.document = Document(list(map("".join, messages)), options)
        self.source = self.document.text
        self.field_map = _NO_FIELDS  # A ruleset finds it, since that takes the rules' words.
        try:
            codes = plain_codes(self.source)
        except UnicodeEncodeError:
            codes = None  # The error holds the text, so it must not become the context of ours.
        if codes is None:
            raise ScanError(_CUT_PAIR)
        self._starts: Offsets | None = None
        self._ends: Offsets | None = None
        self._characters: Offsets | None = None

        self.has_percent_escapes = not options.literal and fold_percent_escapes(self.source, codes)
        if self.has_percent_escapes or (len(codes) and codes[codes.argmax()] >= INVISIBLE):
            compose(codes)
            codes = self._compact(codes)
        self._spell(codes)
        edges = self.document.part_edges(messages) if max(map(len, messages), default=0) > 1 else []
        dictated = [] if options.literal else join_digits(self.data, codes)
        self.is_literal = not (self.has_percent_escapes or self.document.has_backslash_escapes or dictated)
        if dictated:
            edges += (
                dictated
                if self._starts is None
                else np.append(self._starts, len(self.source))[dictated].tolist()
            )
            self._spell(self._compact(codes))
        self.data: bytes = self.data.replace(b"\0", BARRIER)
        # Where a value may start or end, whatever touches it. Sorted, in bytes.
        self.edges: list[int] = []
        if edges:
            in_text = edges if self._starts is None else self._starts.searchsorted(edges)
            self.edges = np.unique(self._character_starts()[in_text]).tolist()
        self.edge_set = frozenset(self.edges)

    def _spell(self, codes: Codes) -> None:
        self.text = to_text(codes)
        self.data = self.text.encode()

    def _compact(self, codes: Codes) -> Codes:
        """Drops the marked positions, and notes the stretch of source behind each that is left."""
        heads = np.flatnonzero(codes != CONTINUED)
        visible = codes[heads] != INVISIBLE
        starts, ends = heads[visible], np.append(heads[1:], len(codes))[visible]
        if self._starts is None or self._ends is None:
            self._starts, self._ends = starts, ends
        else:
            self._starts, self._ends = self._starts[starts], self._ends[ends - 1]
        kept: Codes = codes.take(starts)
        return kept

    def _character_starts(self) -> Offsets:
        """The byte offset of each character, and of the end."""
        if self._characters is None:
            self._characters = (np.frombuffer(self.data + b"\n", np.int8) >= -64).nonzero()[0]
        return self._characters

    def byte_spans(self, spans: Sequence[Span]) -> list[Span]:
        """Converts spans of `text`."""
        if len(self.data) == len(self.text):
            return list(spans)
        offsets = self._character_starts().data
        return [(offsets[start], offsets[end]) for start, end in spans]

    def source_spans(self, starts: list[int], ends: list[int]) -> tuple[list[int], list[int]]:
        """Converts spans of `data`, none of them empty."""
        if starts and len(self.data) != len(self.text):
            offsets = self._character_starts().searchsorted(starts + ends).tolist()
            starts, ends = offsets[: len(starts)], offsets[len(starts) :]
        if self._starts is None or self._ends is None or not starts:
            return starts, ends
        return self._starts[starts].tolist(), self._ends[np.array(ends) - 1].tolist()

    def has_edge(self, start: int, end: int) -> bool:
        """Whether one of `edges` lies in the span or at either end of it."""
        return bisect_left(self.edges, start) != bisect_left(self.edges, end + 1)

    def literal_signs(self) -> bytes:
        """`data` with `_` for each sign of a table that was folded from another, such as a Chinese comma."""
        return self._literal_signs

    @cached_property
    def _literal_signs(self) -> bytes:
        return self._without(_TABLE_SIGNS, escaped_only=False)

    @cached_property
    def link_data(self) -> bytes:
        """`data` with `_` for each percent escape that would seem to end a link, such as %20."""
        return self._without(_ENDS_LINK, escaped_only=True) if self.has_percent_escapes else self.data

    def _without(self, signs: NDArray[np.bool_], escaped_only: bool) -> bytes:
        data = np.frombuffer(self.data, np.uint8)
        places = np.flatnonzero(signs.take(data))
        characters = places
        if len(self.data) != len(self.text):
            characters = self._character_starts().searchsorted(places, "right") - 1
        written = code_points(self.source).take(
            characters if self._starts is None else self._starts[characters]
        )
        copy = data.copy()
        copy[places[written == ord("%") if escaped_only else written != data[places]]] = ord("_")
        return copy.tobytes()

    def forms(self) -> list[bytes]:
        """The plain form of each message."""
        return [form.strip() for form in self.data.split(BARRIER)[: len(self.document.sent)]]

    def __repr__(self) -> str:
        return "<View>"


def plain(values: Sequence[str]) -> list[bytes]:
    """Each value as it would stand in a view's data."""
    forms: list[bytes] = []
    for first in range(0, len(values), 2000):  # In batches, so that other threads get their turn.
        batch = values[first : first + 2000]
        read = View([(value,) for value in batch]).forms()
        # A word such as `> 100` or `<b>` is not a quotation or HTML.
        forms += [_folded(value) if ">" in value else form for value, form in zip(batch, read, strict=True)]
    return forms


def _folded(value: str) -> bytes:
    codes = plain_codes(without_nul(value))
    return to_text(codes[codes < INVISIBLE]).encode().strip()
