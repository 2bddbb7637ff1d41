"""What `threshold` means: each part of an address is worth points, and ten points are certainty."""

import re

CERTAIN = 10
CUE = 2  # "Ship to" or 地址 directly before the span.


class Evidence:
    def __init__(self, *parts: tuple[int, str]) -> None:
        """A part is its points, and a pattern over tags. It counts once."""
        self._parts = [(points, re.compile(pattern).search) for points, pattern in parts]

    def reaches(self, threshold: float, tags: str, cued: bool) -> bool:
        missing = round(threshold * CERTAIN, 6) - CUE * cued
        for points, found_in in self._parts:
            if found_in(tags):
                missing -= points
                if missing <= 0:
                    return True
        return False
