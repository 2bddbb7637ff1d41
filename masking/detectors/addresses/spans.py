"""Spans of a text, and the excerpts of it that the grammars read."""

from bisect import bisect
from collections.abc import Iterable
from itertools import accumulate

Span = tuple[int, int]


def merge(ordered: Iterable[Span]) -> list[Span]:
    """Joins the spans that overlap."""
    spans: list[Span] = []
    reach = 0
    for start, end in ordered:
        if start >= reach:
            spans.append((start, end))
            reach = end
        elif end > reach:
            spans[-1] = (spans[-1][0], end)
            reach = end
    return spans


def excerpts(text: str, stretches: list[Span]) -> str:
    """The stretches as one text, which is read in one pass. No address runs across the NUL between two."""
    return "\0".join([text[start:end] for start, end in stretches])


def in_whole_text(spans: Iterable[Span], stretches: list[Span]) -> list[Span]:
    """Moves spans of the excerpts to where they stand in the text."""
    ends = list(accumulate([end - start + 1 for start, end in stretches]))
    moved = []
    for start, end in spans:
        stretch = bisect(ends, start)
        shift = stretches[stretch][1] + 1 - ends[stretch]
        moved.append((start + shift, end + shift))
    return moved
