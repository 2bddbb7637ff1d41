"""Long patterns of the validators, run by RE2.

Python's own engine tries each alternative at each place, which costs ten times as much on a list of words or
on a pattern that ends in `$`. It remains the faster of the two for a short pattern at the start of a text.
"""

import re

from masking.native_re2 import ANYWHERE, AT_START, Expression

_LAYOUT = re.compile(r"(\\.|\[\^?\]?(?:\\.|[^\]])*\])|\s+|#.*")


class QuickPattern:
    """Written as for `re.VERBOSE`. There is no lookaround, and `\\w`, `\\d` and `\\b` are ASCII."""

    def __init__(self, source: str) -> None:
        self._match = Expression(_LAYOUT.sub(r"\1", source)).match

    def starts(self, text: str) -> bool:
        data = text.encode()
        return self._match(AT_START, data, 0, len(data))[0][0] == 0

    def occurs_in(self, text: str) -> bool:
        data = text.encode()
        return self._match(ANYWHERE, data, 0, len(data))[0][0] >= 0
