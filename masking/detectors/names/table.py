"""A cuckoo hash table in two arrays, so that a whole text is looked up in a few numpy calls.

A key lives in one of two slots, under a 16-bit mark. An unknown key reads slot 0, which holds 0.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Hashes = NDArray[np.uint64]
Slots = NDArray[np.int64]
_FIRST, _SECOND, _MARK = (np.array(shift, np.uint64) for shift in (44, 24, 8))


def _places(hashes: Hashes, size: int) -> tuple[Slots, Slots, NDArray[np.uint16]]:
    """The two slots of each key in a table whose size is a power of two, and its mark."""
    last = np.array(size - 1)
    first, second = (hashes >> _FIRST).view(np.int64), (hashes >> _SECOND).view(np.int64)
    first &= last
    second &= last
    return first, second, (hashes >> _MARK).astype(np.uint16)


@dataclass(frozen=True)
class Table:
    marks: NDArray[np.uint16]
    values: NDArray[np.uint16]

    @classmethod
    def build(cls, hashes: Hashes, values: NDArray[np.uint16]) -> "Table":
        size = 2 ** math.ceil(math.log2(2.1 * len(hashes)))
        *slots, marks = _places(hashes, size)
        homes, holder = np.transpose(slots).tolist(), [-1] * size
        for key in range(len(hashes)):
            slot = homes[key][0]
            for _ in range(500):  # A cycle loses one key, which then reads as unknown.
                key, holder[slot] = holder[slot], key
                if key < 0:
                    break
                slot = sum(homes[key]) - slot
        holders = np.array(holder)
        table = cls(marks[holders], values[holders])
        table.marks[holders < 0] = 0
        table.values[holders < 0] = table.values[0] = 0
        return table

    def get(self, hashes: Hashes) -> NDArray[np.uint16]:
        first, second, marks = _places(hashes, len(self.marks))
        first *= (self.marks.take(first) == marks).astype(np.int64)
        second *= (self.marks.take(second) == marks).astype(np.int64)
        return self.values.take(np.maximum(first, second, out=first))
