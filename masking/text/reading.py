"""A text on its way to plain form. Each step makes a new reading, which remembers the way back."""

import re
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from masking.errors import ScanError
from masking.text.offsets import OffsetMap, Offsets, Span, as_offsets, running_total

# Between messages. A view turns the NUL into a byte that UTF-8 never uses, so no pattern can match across it.
SEPARATOR = "\n\0\n"
MAX_DEPTH = 10  # Of one encoding inside another.

Edit = tuple[int, int, str]  # A span, and what takes its place.


class Reading:
    __slots__ = ("_ascii", "origin", "text")

    def __init__(self, text: str, origin: OffsetMap | None = None) -> None:
        self.text = text
        self.origin = origin
        self._ascii: bytes | None = None

    @property
    def ascii(self) -> bytes:
        """The text with `?` for each wide character, so that RE2's byte offsets count characters."""
        if self._ascii is None:
            self._ascii = self.text.encode("ascii", "replace")
        return self._ascii

    def substitute(
        self, pattern: re.Pattern[str], read: Callable[[str], str], even: bool = False
    ) -> "Reading":
        """Replaces each match of a pattern whose one group is the whole match. See OffsetMap for `even`."""
        old = pattern.split(self.text)
        matches = old[1::2]
        meanings = {match: without_nul(read(match)) for match in set(matches)}
        if all(match == meaning for match, meaning in meanings.items()):
            return self
        new = old.copy()
        new[1::2] = map(meanings.__getitem__, matches)
        lengths = _lengths(old)
        return self._next(new, running_total(lengths)[:-1], lengths, even)

    def edit(self, edits: Iterable[Edit]) -> "Reading":
        """The edits are in order, and don't overlap."""
        pieces: list[str] = []
        cuts = [0]
        for start, end, replacement in edits:
            pieces += self.text[cuts[-1] : start], replacement
            cuts += start, end
        if not pieces:
            return self
        pieces.append(self.text[cuts[-1] :])
        bounds = as_offsets([*cuts, len(self.text)])
        return self._next(pieces, bounds[:-1], np.diff(bounds))

    def excerpts(self, edits: Sequence[Edit]) -> "Reading":
        """The replacements alone, each set apart as a message is."""
        pieces = [piece for *_, text in edits for piece in (text, SEPARATOR)][:-1]
        spans = [place for start, end, _ in edits for place in (start, end, end, end)][:-2]
        starts, ends = as_offsets(spans[::2]), as_offsets(spans[1::2])
        return self._next(pieces, starts, ends - starts)

    def copies(self, spans: Iterable[Span]) -> "Reading":
        return self.excerpts([(start, end, self.text[start:end]) for start, end in spans])

    def _next(self, pieces: list[str], starts: Offsets, lengths: Offsets, even: bool = False) -> "Reading":
        origin = OffsetMap(running_total(_lengths(pieces)), starts, lengths, even, self.origin)
        return Reading("".join(pieces), origin)

    def __repr__(self) -> str:
        return "<Reading>"


def _lengths(pieces: list[str]) -> Offsets:
    return np.fromiter(map(len, pieces), np.intp, len(pieces))


def without_nul(text: str) -> str:
    """A NUL is kept for the separator. Another control character stands in, and is just as invisible."""
    return text.replace("\0", "\1")


def until_plain(reading: Reading, step: Callable[[Reading], Reading]) -> Reading:
    """Repeats a step that takes off one layer of encoding, until it finds none."""
    for _ in range(MAX_DEPTH + 1):
        inner = step(reading)
        if inner is reading:
            return reading
        reading = inner
    raise too_deep()


def too_deep() -> ScanError:
    return ScanError(f"The text is encoded more than {MAX_DEPTH} layers deep. Decode it before you send it.")
