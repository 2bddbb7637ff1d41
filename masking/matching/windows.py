"""The stretches of a text that can hold a rule's matches, given the blocks in which its trigger starts."""

import math

from masking.matching.extent import extent_of
from masking.text.offsets import Span

BLOCK_OVERLAP = 64  # Blocks end with a line, and a trigger is looked for this far past the end.
_BESIDE = 8  # A trigger may look at one character on each side of the match.
_LONG = 200  # Bytes. Beyond this, whole lines are usually the closer limit.
_FEW_LINES, _MOST_LINES = 4, 12


class Windows:
    def __init__(self, pattern: str, trigger: str, distance: int) -> None:
        """`distance` is how far the trigger may lie from the match. It is 0 unless the trigger is a cue."""
        match, sign = extent_of(pattern), extent_of(trigger)
        fits_a_block = sign.size <= BLOCK_OVERLAP or not sign.line_breaks
        if not distance:
            fits_a_block |= match.size + _BESIDE <= BLOCK_OVERLAP or not match.line_breaks
        most_lines = _MOST_LINES if match.size == math.inf else _FEW_LINES
        by_lines = match.size > _LONG and match.line_breaks <= most_lines
        self._everywhere = not fits_a_block or (match.size == math.inf and not by_lines)
        self._lines = range(int(match.line_breaks) + 1 if by_lines else 0)
        self._margin = distance + _BESIDE + (0 if by_lines or self._everywhere else int(match.size))

    def around(self, data: bytes, blocks: list[Span]) -> list[Span]:
        size, margin = len(data), self._margin
        if self._everywhere:
            return [(0, size)]
        windows: list[Span] = []
        reached = -1
        for start, end in blocks:
            start, end = start - margin, end + margin
            for _ in self._lines:
                start = data.rfind(b"\n", max(reached, 0), max(start, 0))
                end = data.find(b"\n", end) + 1 or size
            if windows and start <= reached:
                start = windows.pop()[0]
            reached = end if end < size else size
            windows.append((start if start > 0 else 0, reached))
        return windows
