"""Percent escapes. They are read last and in place, because a link must be restored with its own."""

import re
from collections.abc import Iterator

from masking.text.characters import CONTINUED, Codes, plain_code
from masking.text.reading import Edit, Reading

_BYTE = r"%(?:25){0,2}"
_TAIL = rf"{_BYTE}[89ab][0-9a-f]"
_PERCENT = re.compile(
    r"%(?!\d{13,19}x?%['\"])(?:25){0,2}"  # LIKE '%2223000012345671%' holds no escape.
    rf"(?:0[9ad]|[2-7][0-9a-f]|[cd][0-9a-f]{_TAIL}|e[0-9a-f](?:{_TAIL}){{2}}|f[0-4](?:{_TAIL}){{3}})",
    re.IGNORECASE | re.ASCII,
)


def _escapes(text: str) -> Iterator[Edit]:
    # Not finditer, which is slower here and holds the GIL over a long stretch with no match.
    start = text.find("%")
    while start >= 0:
        end = start + 1
        if match := _PERCENT.match(text, start):
            end = match.end()
            digits = "".join(byte[-2:] for byte in match[0].split("%"))
            character = bytes.fromhex(digits).decode(errors="ignore")
            # No encoder escapes a single letter or digit: that is a percent sign before a number.
            alone = text[end : end + 1] != "%" and text[start - 3 : start - 2] != "%"
            if len(character) == 1 and not (alone and character.isascii() and character.isalnum()):
                yield start, end, character
        start = text.find("%", end)


def fold_percent_escapes(text: str, codes: Codes) -> bool:
    """Writes each escape of `text` into `codes` as its character, and tells whether there was one."""
    found = False
    for start, end, character in _escapes(text):
        codes[start] = plain_code(character)
        codes[start + 1 : end] = CONTINUED
        found = True
    return found


def without_percent_escapes(text: str) -> str:
    return Reading(text).edit(_escapes(text)).text
