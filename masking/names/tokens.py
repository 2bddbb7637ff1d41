"""Cut text into tokens and hash them, with no loop in Python.

A token is a run of letters, a run of digits, or any other character but a space. A line break is a token.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from masking.names.table import Hashes

LOWER, UPPER, DIGIT, HAN, OTHER, SPACE = range(6)
MAX_CHARACTERS = 8192
AFFIX = 3

_RUN = np.array([1, 1, 2, 0, 0, 0], np.uint8)
_BASE = 0x9E3779B97F4A7C15
_POWERS = np.full(MAX_CHARACTERS, _BASE, np.uint64).cumprod()
_INVERSES = np.full(MAX_CHARACTERS, pow(_BASE, -1, 2**64), np.uint64).cumprod() * np.uint64(_BASE)

_LENGTHS, _CASES = 8, 6
SHAPES = SPACE * _LENGTHS * _CASES * 4


class Tokens(NamedTuple):
    starts: NDArray[np.intp]
    ends: NDArray[np.intp]
    shapes: NDArray[np.intp]  # Kind, length, capitals, and a space before or after.
    hashes: Hashes  # Three rows: the whole token, its first letters and its last.


@dataclass(frozen=True)
class Alphabet:
    """By code point. Those past the end, which are nearly all rare Han characters, share the last entry."""

    kinds: NDArray[np.uint8]
    folded: NDArray[np.uint16]  # Lower case, no accent, Simplified, and 0 for any digit.

    def cut(self, text: str) -> Tokens:
        codes = np.frombuffer(f" {text} ".encode("utf-32-le", "surrogatepass"), "<u4").astype(np.intp)
        padded = self.kinds.take(codes, mode="clip")
        runs = _RUN.take(padded)
        breaks = (runs[1:] & runs[:-1]) == 0
        spaces = padded == SPACE
        kinds, solid = padded[1:-1], ~spaces[1:-1]
        starts = (breaks[:-1] & solid).nonzero()[0]
        ends = (breaks[1:] & solid).nonzero()[0] + 1

        lengths, kind = ends - starts, kinds.take(starts)
        capitals = np.add.reduceat(kinds == UPPER, starts, dtype=np.intp)
        case = np.minimum(capitals, 2) + 3 * (capitals == lengths)
        shapes = (kind * np.intp(_LENGTHS) + np.minimum(lengths, _LENGTHS) - 1) * _CASES + case
        shapes = (shapes * 2 + spaces.take(starts)) * 2 + spaces.take(ends + 1)

        # The polynomial hash of any slice is a difference of two running sums.
        sums = np.zeros(len(text) + 1, np.uint64)
        np.cumsum(self.folded.take(codes[1:-1], mode="clip") * _POWERS[: len(text)], out=sums[1:])
        affix = np.minimum(lengths, AFFIX)
        first, last = np.array([starts, starts, ends - affix]), np.array([ends, starts + affix, ends])
        return Tokens(starts, ends, shapes, (sums.take(last) - sums.take(first)) * _INVERSES.take(first))
