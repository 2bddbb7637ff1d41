"""A cuckoo hash table in two arrays, so that a whole text is looked up in a few numpy calls.

A key lives in one of two slots, under a 16-bit mark. Slot 0 holds what unknown keys get.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Hashes = NDArray[np.uint64]
_SHIFTS = np.array([[44], [24]], np.uint64)


def _places(hashes: Hashes, size: int) -> tuple[NDArray[np.int64], NDArray[np.uint16]]:
    """The two slots of each key in a table whose size is a power of two, and its mark."""
    slots = ((hashes >> _SHIFTS) & np.uint64(size - 1)).view(np.int64)
    return slots, (hashes >> np.uint64(8)).astype(np.uint16)


@dataclass(frozen=True)
class Table:
    marks: NDArray[np.uint16]
    values: NDArray[np.uint16]

    @classmethod
    def build(cls, hashes: Hashes, values: NDArray[np.uint16], unknown: int) -> "Table":
        size = 2 ** math.ceil(math.log2(2.1 * len(hashes)))
        slots, marks = _places(hashes, size)
        homes, holder = slots.T.tolist(), [-1] * size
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
        table.values[holders < 0] = table.values[0] = unknown
        return table

    def get(self, hashes: Hashes) -> NDArray[np.uint16]:
        slots, marks = _places(hashes, len(self.marks))
        slots *= self.marks.take(slots) == marks
        found: NDArray[np.int64] = np.maximum(slots[0], slots[1])
        return self.values.take(found, axis=0)
