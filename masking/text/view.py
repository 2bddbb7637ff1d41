"""The view that rules match on: all of a request's messages in plain form, with the way back.

There are three kinds of offset. Source offsets count the characters of `View.source`, text offsets those of
`View.text`, and rules work in the bytes of `View.data`. Each character of the view stands for one stretch of
the source, and those stretches never overlap.
"""

from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from masking.errors import ScanError
from masking.text.characters import CONTINUED, INVISIBLE, Codes, compose, plain_codes, to_text
from masking.text.dictation import join_digits
from masking.text.escapes import unescape
from masking.text.offsets import Span

Offsets = NDArray[np.intp]

# Between messages. In `data` the NUL is a byte that UTF-8 never uses, so no pattern can match across it.
SEPARATOR = "\n\0\n"
BARRIER = b"\xff"


class View:
    def __init__(self, messages: Sequence[Sequence[str]], literal: bool = False) -> None:
        """A literal view leaves escapes and dictated digits as they stand."""
        self.messages = list(map("".join, messages))
        self.source = SEPARATOR.join([message.replace("\0", "\1") for message in self.messages])
        try:
            codes = plain_codes(self.source)
        except UnicodeEncodeError:
            codes = None  # The error holds the text, so it must not become the context of ours.
        if codes is None:
            raise ScanError("The text holds half of a surrogate pair.")
        self._starts: Offsets | None = None
        self._ends: Offsets | None = None
        self._characters: Offsets | None = None

        self.has_escapes = not literal and unescape(self.source, codes)
        if self.has_escapes or (len(codes) and codes[codes.argmax()] >= INVISIBLE):
            compose(codes)
            codes = self._compact(codes)
        self._spell(codes)
        edges = _part_edges(messages) if max(map(len, messages), default=0) > 1 else []
        dictated = [] if literal else join_digits(self.data, codes)
        self.is_literal = not (self.has_escapes or dictated)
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

    def data_spans(self, starts: list[int], ends: list[int]) -> list[Span]:
        """Converts spans of `source`, widened to whole characters of the view."""
        if self._starts is not None and self._ends is not None:
            starts = self._ends.searchsorted(starts, "right").tolist()
            ends = self._starts.searchsorted(ends).tolist()
        return self.byte_spans(list(zip(starts, ends, strict=True)))

    @cached_property
    def _message_starts(self) -> list[int]:
        return list(accumulate((len(message) + len(SEPARATOR) for message in self.messages), initial=0))

    def message_at(self, offset: int) -> tuple[int, int]:
        """The index and the start of the message that holds this offset of `source`."""
        index = bisect_right(self._message_starts, offset) - 1
        return index, self._message_starts[index]

    def forms(self) -> list[bytes]:
        """The plain form of each message."""
        return [form.strip() for form in self.data.split(BARRIER)]

    def __repr__(self) -> str:
        return "<View>"


def _part_edges(messages: Sequence[Sequence[str]]) -> list[int]:
    edges: list[int] = []
    offset = 0
    for parts in messages:
        *inner, offset = accumulate(map(len, parts), initial=offset)
        edges += inner[1:]
        offset += len(SEPARATOR)
    return edges


def plain(values: Sequence[str]) -> list[bytes]:
    """Each value as it would stand in a view's data."""
    forms: list[bytes] = []
    for first in range(0, len(values), 2000):  # In batches, so that other threads get their turn.
        forms += View([(value,) for value in values[first : first + 2000]]).forms()
    return forms
