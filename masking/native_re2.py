"""The one module that uses RE2's private binding, because the public wrapper costs several times a match.

requirements.txt puts an upper bound on google-re2, and tests/masking/test_native_re2.py fails when the
binding changes. Everything here works on UTF-8 bytes.
"""

from collections.abc import Callable, Iterator, Sequence
from operator import itemgetter
from typing import Any

import re2
from re2 import _re2

# (anchor, data, start, end) -> the span of each group, which is (-1, -1) without a match.
Match = Callable[[Any, bytes, int, int], list[tuple[int, int]]]

ANYWHERE = _re2.RE2.Anchor.UNANCHORED
AT_START = _re2.RE2.Anchor.ANCHOR_START
WHOLE = _re2.RE2.Anchor.ANCHOR_BOTH

# Of a pattern's source. With less to spare, RE2 silently runs a long list of words 50 times slower. It is a
# ceiling: memory is taken only for the states that texts lead to.
_MEMORY_PER_BYTE = 2000
_SET_MEMORY = 32 << 20  # A set keeps the states that texts have led to, and starts afresh at this size.


def _options(longest: bool = False) -> Any:
    options = re2.Options()
    options.log_errors = False
    options.never_capture = True  # Named groups still capture.
    options.longest_match = longest
    return options


class Expression:
    """A compiled pattern. One that RE2 can't read raises ValueError, with the kind of mistake."""

    def __init__(self, source: str, longest: bool = False) -> None:
        encoded, options = source.encode(), _options(longest)
        options.max_mem = max(options.max_mem, len(encoded) * _MEMORY_PER_BYTE)
        compiled = _re2.RE2(encoded, options)
        if not compiled.ok():
            raise ValueError(compiled.error().decode(errors="replace").partition(":")[0])
        self.match: Match = compiled.Match
        self.group_count: int = compiled.NumberOfCapturingGroups()
        # In the order of the pattern. A name that is used twice is listed once.
        self.group_names = [
            name.decode() for name, _ in sorted(compiled.NamedCapturingGroups(), key=itemgetter(1))
        ]

    def search(self, data: bytes, start: int = 0, end: int | None = None) -> tuple[int, int] | None:
        span = self.match(ANYWHERE, data, start, len(data) if end is None else min(end, len(data)))[0]
        return span if span[0] >= 0 else None

    def spans(self, data: bytes) -> Iterator[tuple[int, int]]:
        """The span of each match of a pattern that never matches empty text."""
        match, size, end = self.match, len(data), 0
        while True:
            start, end = match(ANYWHERE, data, end, size)[0]
            if start < 0:
                return
            yield start, end


class ExpressionSet:
    """Tells in one pass which of many patterns occur in a text."""

    def __init__(self, sources: Sequence[str]) -> None:
        options = _options()
        options.max_mem = _SET_MEMORY
        self._size = len(sources)
        self._set = _re2.Set(ANYWHERE, options)
        # RE2 reports a failure as "no match", so the last pattern always matches.
        indexes = [self._set.Add(source.encode()) for source in (*sources, "^")]
        self._usable = -1 not in indexes and self._set.Compile()

    def occurring(self, data: bytes) -> Sequence[int]:
        """Indexes of the patterns that occur, or of them all where RE2 can't tell."""
        found = sorted(self._set.Match(data)) if self._usable else []
        return found[:-1] if found and found[-1] == self._size else range(self._size)
