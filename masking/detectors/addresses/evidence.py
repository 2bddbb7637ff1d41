"""What `threshold` means: each part of an address is worth points, and ten points are certainty."""

import re

CERTAIN = 10


class Evidence:
    def __init__(self, *parts: tuple[int, str]) -> None:
        """A part is its points, and a pattern over tags. It counts once."""
        self._parts = [(points, re.compile(pattern).search) for points, pattern in parts]

    def reaches(self, threshold: float, tags: str, cue: int) -> bool:
        """`cue` is the points of the words before the span, such as "ship to" or 地址."""
        missing = threshold * CERTAIN - cue
        for points, found_in in self._parts:
            if found_in(tags):
                missing -= points
                if missing < 1e-6:
                    return True
        return False
