"""A cuckoo hash table in two arrays, so that a whole text is looked up in a few numpy calls.

A key lives in one of two slots, under a 16-bit mark. Slot 0 holds what unknown keys get.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Hashes = NDArray[np.uint64]
_SHIFTS = np.array([[44], [24]], np.uint64)


def places(hashes: Hashes, size: int) -> tuple[NDArray[np.int64], NDArray[np.uint16]]:
    """The two slots of each key in a table whose size is a power of two, and its mark."""
    slots = ((hashes >> _SHIFTS) & np.uint64(size - 1)).view(np.int64)
    return slots, (hashes >> np.uint64(8)).astype(np.uint16)


@dataclass(frozen=True)
class Table:
    marks: NDArray[np.uint16]
    values: NDArray[np.uint16]

    def get(self, hashes: Hashes) -> NDArray[np.uint16]:
        slots, marks = places(hashes, len(self.marks))
        slots *= self.marks.take(slots) == marks
        return self.values.take(np.maximum(slots[0], slots[1]), axis=0)
