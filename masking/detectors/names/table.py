"""A perfect hash table in two arrays, so that a whole text is looked up in a few numpy calls.

The top bits of a key choose its bucket. Each bucket has a multiplier, which was picked so that it sends the
bucket's keys to slots that no other key has. A slot holds its value XOR the low bits of its key. So the right
key reads the value back, and any other reads 32 random bits, which are nearly always too large to be a value.
"""

import math
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

Hashes = NDArray[np.uint64]
Values = NDArray[np.uint32]
_FULLEST = 0.85
_SLOTS_A_BUCKET = 4


def _shift(size: int) -> int:
    """What leaves an index below `size`, a power of two, of a 64-bit number."""
    return 65 - size.bit_length()


@dataclass(frozen=True)
class Table:
    multipliers: NDArray[np.uint16]
    slots: Values

    @classmethod
    def build(cls, values: dict[int, int]) -> "Table":
        size = 2 ** math.ceil(math.log2(len(values) / _FULLEST))
        table = cls(np.ones(size // _SLOTS_A_BUCKET, np.uint16), np.zeros(size, np.uint32))
        to_bucket, to_slot = map(int, table._shifts)
        buckets, taken = defaultdict(list), set[int]()
        for key in values:
            buckets[key >> to_bucket].append(key)
        # Large buckets go first, while there is room to choose from.
        for bucket, keys in sorted(buckets.items(), key=lambda entry: -len(entry[1])):
            for multiplier in range(2**16 - 1, 0, -2):
                places = [(key * multiplier % 2**64) >> to_slot for key in keys]
                if taken.isdisjoint(places) and len(set(places)) == len(places):
                    break
            else:
                raise ValueError("Some keys are too much alike to get a slot each.")
            taken.update(places)
            table.multipliers[bucket] = multiplier
            table.slots[places] = [values[key] ^ key % 2**32 for key in keys]
        return table

    @cached_property
    def _shifts(self) -> tuple[Hashes, ...]:
        return tuple(np.array(_shift(len(array)), np.uint64) for array in (self.multipliers, self.slots))

    def get(self, keys: Hashes, default: Values) -> Values:
        """The default must be larger than any value of these keys."""
        to_bucket, to_slot = self._shifts
        places = self.multipliers.take((keys >> to_bucket).view(np.intp)).astype(np.uint64)
        places *= keys
        places >>= to_slot
        values = self.slots.take(places.view(np.intp))
        values ^= keys.astype(np.uint32)
        return np.minimum(values, default, out=values)
