"""Places in a text, and the way back from a rewritten text to the one that it was made from."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Span = tuple[int, int]  # A start, and an end that is exclusive.
Offsets = NDArray[np.intp]


class OffsetMap(NamedTuple):
    """A new text is a row of pieces, each of which stands for a stretch of the old one.

    A piece that kept its length maps character by character. Any other stands for its stretch as a whole,
    unless `even` says that its characters share the stretch equally, as those of `\\u738b\\u82b3` do.
    """

    bounds: Offsets  # Where each piece starts in the new text, and where the last one ends.
    old_starts: Offsets
    old_lengths: Offsets
    even: bool
    previous: "OffsetMap | None"  # How the old text was made in its turn.

    def back(self, starts: Offsets, ends: Offsets) -> tuple[Offsets, Offsets]:
        """The stretches of the first text behind these spans, none of which is empty."""
        count = len(starts)
        firsts, widths = self._behind(np.concatenate((starts, ends - 1)))
        starts, ends = firsts[:count], (firsts + widths)[count:]
        return self.previous.back(starts, ends) if self.previous else (starts, ends)

    def forward(self, places: Offsets) -> Offsets:
        """Where places of the first text have gone. One inside a piece that changed goes to its start."""
        if self.previous:
            places = self.previous.forward(places)
        piece = self.old_starts.searchsorted(places, "right") - 1
        kept = self.bounds[piece + 1] - self.bounds[piece] == self.old_lengths[piece]
        moved: Offsets = self.bounds[piece] + kept * (places - self.old_starts[piece])
        return moved

    def _behind(self, characters: Offsets) -> tuple[Offsets, Offsets]:
        """The start and the length of the stretch behind each character."""
        piece = self.bounds.searchsorted(characters, "right") - 1
        first, old_length = self.bounds[piece], self.old_lengths[piece]
        length = self.bounds[piece + 1] - first
        divided = self.even | (length == old_length)
        width = np.where(divided, old_length // length, old_length)
        return self.old_starts[piece] + divided * (characters - first) * width, width


def as_offsets(numbers: Sequence[int]) -> Offsets:
    return np.array(numbers, np.intp)


def running_total(lengths: Offsets) -> Offsets:
    """Where pieces of these lengths start when they are laid end to end, and where the last one ends."""
    total = np.zeros(len(lengths) + 1, np.intp)
    lengths.cumsum(out=total[1:])
    return total
