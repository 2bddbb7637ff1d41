"""Reads percent, JSON and HTML escapes, also where they were applied twice."""

import html
import re
from collections.abc import Iterator

from masking.text.characters import CONTINUED, Codes, plain_code

_BYTE = r"%(?:25){0,2}"
_TAIL = rf"{_BYTE}[89ab][0-9a-f]"
_PERCENT = re.compile(
    r"%(?!\d{13,19}x?%['\"])(?:25){0,2}"  # LIKE '%2223000012345671%' holds no escape.
    rf"(?:0[9ad]|[2-7][0-9a-f]|[cd][0-9a-f]{_TAIL}|e[0-9a-f](?:{_TAIL}){{2}}|f[0-4](?:{_TAIL}){{3}})",
    re.IGNORECASE | re.ASCII,
)
_BACKSLASH = re.compile(r"\\\\{0,3}(?:u[0-9a-fA-F]{4}|x[2-7][0-9a-fA-F]|[nrt/\"'@])")
_ENTITY = re.compile(r"&(?:amp;){0,2}(?:#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6}|[A-Za-z]{2,14});")
_HAS_SIGN = re.compile(r"[%\\&]").search
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t"}

Escape = tuple[int, int, str]


def _matches(pattern: re.Pattern[str], sign: str, text: str) -> Iterator[re.Match[str]]:
    """Like finditer, which is slower here and holds the GIL over a long stretch with no match."""
    position = text.find(sign)
    while position >= 0:
        if match := pattern.match(text, position):
            yield match
        position = text.find(sign, match.end() if match else position + 1)


def _percent(text: str) -> Iterator[Escape]:
    for match in _matches(_PERCENT, "%", text):
        start, end = match.span()
        digits = "".join(byte[-2:] for byte in match[0].split("%"))
        character = bytes.fromhex(digits).decode(errors="ignore")
        # No encoder escapes a single letter or digit: that is a percent sign before a number.
        alone = text[end : end + 1] != "%" and text[start - 3 : start - 2] != "%"
        if not (alone and character.isascii() and character.isalnum()):
            yield start, end, character


def _backslash(text: str) -> Iterator[Escape]:
    for match in _matches(_BACKSLASH, "\\", text):
        body = match[0].lstrip("\\")
        yield *match.span(), chr(int(body[1:], 16)) if len(body) > 1 else _CONTROLS.get(body, body)


def _entities(text: str) -> Iterator[Escape]:
    for match in _matches(_ENTITY, "&", text):
        name = match[0][1:-1].rpartition(";")[2]
        character = html.unescape(f"&{name};")
        if len(character) == 1:
            yield *match.span(), character
        elif match[0].startswith("&amp;"):
            yield match.start(), match.start() + len("&amp;"), "&"


_READERS = (("%", _percent), ("\\", _backslash), ("&", _entities))


def unescape(text: str, codes: Codes) -> bool:
    """Writes each escape of `text` into `codes` as its character, and tells whether there was one."""
    found = False
    for sign, read in _READERS:
        for start, end, character in read(text) if sign in text else ():
            if len(character) == 1 and character != "\0":
                # Half a surrogate pair is half an emoji, which is part of no value.
                codes[start] = 0xFFFD if "\ud800" <= character <= "\udfff" else plain_code(character)
                codes[start + 1 : end] = CONTINUED
                found = True
    return found


def is_escaped(spelling: str) -> bool:
    return _HAS_SIGN(spelling) is not None and any(any(read(spelling)) for _, read in _READERS)
