"""Cut text into tokens and hash them, with no loop in Python.

A token is a run of letters, a run of digits, or any other character but a space. A line break is a token.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from masking.detectors.names.table import Hashes

# A SYMBOL is a sign that is common in code and rare in prose, such as = or {.
LOWER, UPPER, DIGIT, HAN, SYMBOL, LINE_BREAK, OTHER, SPACE = range(8)
MAX_CHARACTERS = 12_288
# The longest token of each class of length. One more class holds the rest, which are too long for words.
LENGTHS = (1, 2, 3, 4, 5, 7, 32)

# numpy converts a Python number anew in each call, which doubles the cost on a short text.
_UPPER, _SPACE, _AFFIX = np.array(UPPER, np.uint8), np.array(SPACE, np.uint8), np.array(3)
_RUN = np.array([1, 1, 2, 0, 0, 0, 0, 0], np.uint8)
_BASE = 0x9E3779B97F4A7C15
_POWERS = np.full(MAX_CHARACTERS + 2, _BASE, np.uint64).cumprod()
_INVERSES = np.full(MAX_CHARACTERS, pow(_BASE, -1, 2**64), np.uint64).cumprod()

# A shape is a place on six axes: kind, length, all capitals, capitals, space before, space after.
# Each table below gives the steps along some of them.
SHAPE = np.arange(SPACE * 8 * 2 * 3 * 2 * 2).reshape(SPACE, 8, 2, 3, 2, 2)
SHAPES = SHAPE.size
_BY_START = SHAPE[:, 0, 0, 0, ::-1, 1].flatten()  # Assumes a space after, until that is looked at.
_BY_LENGTH = SHAPE[0, :, 0, 0, 0, 0][np.searchsorted(LENGTHS, np.arange(LENGTHS[-1] + 2))]
_BY_OTHERS = SHAPE[0, 0, ::-1, 0, 0, 0].copy()  # By the number of characters that are no capitals.
_BY_CAPITALS = SHAPE[0, 0, 0, :, 0, 0].copy()


class Tokens(NamedTuple):
    starts: NDArray[np.intp]
    ends: NDArray[np.intp]
    shapes: NDArray[np.intp]  # Kind, length, capitals, and a space before or after.
    hashes: Hashes
    running_hashes: Hashes  # By character. The hash of any slice of the text follows from two of them.

    def affixes(self, chosen: NDArray[np.intp]) -> Hashes:
        """Two rows: the hashes of the chosen tokens' first three letters, and of their last three."""
        starts, ends = self.starts.take(chosen), self.ends.take(chosen)
        length = np.minimum(ends - starts, _AFFIX)
        first, last = np.array([starts, ends - length]), np.array([starts + length, ends])
        return _hash_slices(self.running_hashes, first, last)


def _hash_slices(running: Hashes, starts: NDArray[np.intp], ends: NDArray[np.intp]) -> Hashes:
    hashes = running.take(ends)
    hashes -= running.take(starts)
    hashes *= _INVERSES.take(starts)
    return hashes


@dataclass(frozen=True)
class Alphabet:
    """By code point. Those past the end, which are nearly all rare Han characters, share the last entry."""

    kinds: NDArray[np.uint8]
    folded: NDArray[np.uint16]  # Lower case, no accent, Simplified, and 0 for any digit.

    @cached_property
    def _runs(self) -> NDArray[np.uint8]:
        return _RUN.take(self.kinds)

    def cut(self, text: str) -> Tokens:
        codes = np.frombuffer(f" {text} ".encode("utf-32-le", "surrogatepass"), "<u4").astype(np.intp)
        kinds, runs = self.kinds.take(codes, mode="clip"), self._runs.take(codes, mode="clip")
        joined, solid = runs[1:] & runs[:-1], (kinds != _SPACE).view(np.uint8)
        (starts,), (ends,) = (solid[1:] > joined).nonzero(), (solid[:-1] > joined).nonzero()
        lengths = ends - starts

        # A sum over any slice is a difference of two running sums, and so is its polynomial hash.
        uppers = np.add.accumulate((kinds == _UPPER).astype(np.intp))
        capitals = uppers.take(ends) - uppers.take(starts)
        sums = self.folded.take(codes, mode="clip").astype(np.uint64)
        sums *= _POWERS[: len(codes)]
        np.add.accumulate(sums, out=sums)

        shapes = _BY_START.take((kinds[1:] + kinds[1:] + solid[:-1]).take(starts))
        shapes += _BY_LENGTH.take(lengths, mode="clip")
        shapes += _BY_CAPITALS.take(capitals, mode="clip")
        shapes += _BY_OTHERS.take(lengths - capitals, mode="clip")
        shapes -= solid[1:].take(ends).astype(np.intp)
        return Tokens(starts, ends, shapes, _hash_slices(sums, starts, ends), sums)
