"""Finds encoded text that is not UTF-8 and names no charset, as GBK and Big5 from older programs are.

A model can read such text, and the rules can't without guessing. So it is hidden whole, as a file is.
"""

import binascii
import re
from collections.abc import Iterator

from masking.native_re2 import Expression
from masking.text.formats import charsets
from masking.text.offsets import Span

_HIGH_BYTE = "[=%][89A-F][0-9A-F]|%[89a-f][0-9a-f]"
_SOFT_BREAK = r"(?:=(?:\r?\n|(?:\\+r)?\\+n)(?:> ?)*)?"  # Inside JSON too.
# In GBK and Big5 the second byte of a character may be a letter, which needs no escape.
_LOW_BYTE = rf"(?:{_SOFT_BREAK}(?:[@-~]|%[4-7][0-9A-Fa-f]))?"
_NEXT_BYTE = rf"{_LOW_BYTE}{_SOFT_BREAK}(?:{_HIGH_BYTE})"
ESCAPED_SIGN = rf"(?:{_HIGH_BYTE}){_NEXT_BYTE}"
_LAST_BYTE = r"(?:[@-Za-z]|%[4-7][0-9A-Fa-f])?"
_ESCAPED = Expression(rf"(?:{_HIGH_BYTE})(?:{_NEXT_BYTE})+{_LAST_BYTE}")
_DROP_SOFT_BREAKS = re.compile(_SOFT_BREAK.encode()).sub

_DOUBLE_BYTE = rb"[\x81-\xfe][@-~\x80-\xfe]"
_IS_DOUBLE_BYTE_TEXT = re.compile(rb"(?:[\t\n\r -~]|%b)++[\x81-\xfe]?" % _DOUBLE_BYTE).fullmatch
_CHARACTERS = re.compile(_DOUBLE_BYTE).findall
# The everyday characters and the punctuation of GBK, and of Big5.
_IS_COMMON = (
    re.compile(rb"[\xa1\xa3\xb0-\xf7][\xa1-\xfe]").match,
    re.compile(rb"[\xa1\xa4-\xc6]").match,
)
_COMMON_SHARE = 0.75
_SHORTEST = 16  # Bytes. Below this, too many random tokens would pass for text.


def escaped_spans(text: bytes) -> Iterator[Span]:
    """The runs of quoted-printable or percent escapes that are not UTF-8."""
    for start, end in _ESCAPED.spans(text):
        escapes = _DROP_SOFT_BREAKS(b"", text[start:end]).replace(b"%", b"=")
        if not _is_utf8(binascii.a2b_qp(escapes)):
            yield start, end


def may_start_text(opening: bytes) -> bool:
    return _IS_DOUBLE_BYTE_TEXT(opening) is not None


def is_text(decoded: bytes) -> bool:
    """Whether what some base64 holds is Chinese text that is not UTF-8."""
    if len(decoded) < _SHORTEST or not may_start_text(decoded) or _is_utf8(decoded):
        return False
    characters = _CHARACTERS(decoded)
    common = max(len(list(filter(is_common, characters))) for is_common in _IS_COMMON)
    return common >= max(2, _COMMON_SHARE * len(characters))


def _is_utf8(encoded: bytes) -> bool:
    """The last character may have been cut short."""
    return "\ufffd" not in charsets.decode(encoded).removesuffix("\ufffd")
