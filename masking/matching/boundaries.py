"""What may not touch a value. Each boundary is two patterns, which match where an edge is not allowed.

An edge that is not a letter or a digit (the `+` of a phone, a Chinese character) is always allowed.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

Test = Callable[[bytes, int], object]


class Boundary(NamedTuple):
    bad_start: Test
    bad_end: Test


def _boundary(bad_start: str, bad_end: str) -> Boundary:
    return Boundary(re.compile(bad_start.encode()).match, re.compile(bad_end.encode()).match)


# Accented Latin, Greek and Cyrillic letters take two bytes. The multiplication sign sits among them.
_ACCENTED = r"(?:\xc3[^\x97]|[\xc4-\xd3][\x80-\xbf])"
_BEFORE = rf"(?:(?<=[0-9A-Za-z])|(?<={_ACCENTED}))"
_AFTER = rf"(?=[0-9A-Za-z]|{_ACCENTED})"
_LETTER_BEFORE = rf"(?:(?<=[A-Za-z])|(?<={_ACCENTED}))"
_IN_WORD = rf"{_LETTER_BEFORE}(?=[A-Za-z]|{_ACCENTED})|(?<=\d)\d"

# A word may touch a number (`tel138…`, `…000please`). Capitals and hex digits make it part of a code.
_CODE_BEFORE = r"(?<=[0-9A-Z])|(?<=\d[a-z])|(?<=\d[a-f]{2})|(?<=\d[a-f]{3})|(?<=\d[a-f]{4})|(?<=\b0\.)"
_CODE_AFTER = r"[0-9]|[A-Z]{1,3}[0-9]|[a-f]{1,6}[0-9]|\.[0-9]{2}(?![0-9.])"
# A log's prefix has milliseconds and then process IDs, or a date and a time of six digits each.
_IN_LOG_PREFIX = r"(?<=:\d\d:\d\d[.,])\d{3} |(?<=\b\d{6} )\d{6} \d"
_IN_LONGER_ID = r"(?<=\d{5}-)\d{7}-|(?<=_-)|(?<=-[0-9a-f]{4}-[a-f])"
_IN_HEX_LITERAL = "|".join(rf"(?<=0x[0-9A-F]{{{length}}})" for length in range(1, 7))
_NUMBER_START = (
    rf"(?=\d)(?:{_CODE_BEFORE}|{_IN_LOG_PREFIX}|{_IN_LONGER_ID})"
    rf"|(?=[A-Za-z])(?:{_LETTER_BEFORE}|{_IN_HEX_LITERAL})"
)
_NUMBER_END = rf"(?<=[0-9A-Za-z])(?:{_CODE_AFTER})"

BOUNDARIES = {
    "none": _boundary("(?!)", "(?!)"),
    "digit": _boundary(r"(?<=\d)\d", r"(?<=\d)\d"),
    "word": _boundary(_IN_WORD, _IN_WORD),
    "alphanumeric": _boundary(_BEFORE + _AFTER, _BEFORE + _AFTER),
    "token": _boundary(r"(?<=[\w-])\w", r"(?<=\w)[\w-]"),
    # Between two of base64's signs, a match is a chance piece of a blob.
    "key": _boundary(rf"{_BEFORE}{_AFTER}|(?<=[0-9A-Za-z+/]{{16}}[+/])[\w-]{{1,200}}[+/]", _BEFORE + _AFTER),
    "dotted": _boundary(r"(?=\d)(?:(?<=\d)|(?<=\d\.))", r"(?<=\d)\.?\d"),
    "number": _boundary(_NUMBER_START, _NUMBER_END),
    "code": _boundary(
        rf"{_NUMBER_START}|(?=\w)(?:(?<=[0-9A-Z]-)|(?<=\d[._])|(?<=\d[a-f]-))",
        rf"{_NUMBER_END}|(?<=\w)(?:[-._]\d|-[a-f]+\d)",
    ),
}
