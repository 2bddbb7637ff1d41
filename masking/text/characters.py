"""Folds each character to its plain form, one for one, as an array of code points."""

import codecs
import sys
import unicodedata
from itertools import chain

import numpy as np
from numpy.typing import NDArray

Codes = NDArray[np.uint32]

# Two marks beyond Unicode: a character that nobody sees, and the rest of a spelling (the `40` of `%40`).
INVISIBLE = sys.maxunicode + 1
CONTINUED = sys.maxunicode + 2
# Added to an accent that is typed apart from its letter, until `compose` joins the two.
_ACCENT = sys.maxunicode + 3

_LOOKALIKES = {
    "-": "\u2010\u2011\u2012\u2013\u2014\u2015\u2043\u2212\u2500\u2796\ufe58\ufe63",
    " ": "\u1680\u2800",
    "\n": "\x0b\x0c\x85\u2028\u2029",
    "'": "\u2018\u2019",
    '"': "\u201c\u201d",
    "+": "\u2795",
}
_BLANK_LETTERS = "\u034f\u115f\u1160\u20e3\u3164\uffa0"
_VARIATION_SELECTORS = chain(range(0xFE00, 0xFE10), range(0xE0100, 0xE01F0))
# The ideographs and Hangul in between have no other form, and skipping them shortens start-up.
_FOLDABLE = chain(range(1, 0x3400), range(0xA4D0, 0xAC00), range(0xF900, 0x10000), range(0x1D400, 0x1F200))
_SUPERSCRIPT = "<super>"  # A footnote mark is not one more digit.


def _plain(character: str) -> int:
    category = unicodedata.category(character)
    if category == "Cf" or (category == "Cc" and character not in "\t\n\r"):
        return INVISIBLE
    if unicodedata.decomposition(character).startswith(_SUPERSCRIPT):
        return ord(character)
    if category == "Nd":
        return ord("0") + int(character)
    folded = unicodedata.normalize("NFKC", character)
    return ord(folded if len(folded) == 1 else character)


def _changes() -> Codes:
    """The bits that turn each code into its plain form. Zeros that are never written take no memory."""
    forms = {code: plain for code in _FOLDABLE if (plain := _plain(chr(code))) != code}
    blank = chain(map(ord, _BLANK_LETTERS), _VARIATION_SELECTORS, range(0xE0000, 0xE0080))
    forms |= dict.fromkeys(blank, INVISIBLE)
    forms |= {ord(form): ord(plain) for plain, lookalikes in _LOOKALIKES.items() for form in lookalikes}
    forms |= {code: forms.get(code, code) + _ACCENT for code in range(0x300, 0x340)}
    changes = np.zeros(max(forms) + 2, np.uint32)  # The last stands for all higher codes.
    changes[list(forms)] = [code ^ plain for code, plain in forms.items()]
    return changes


_CHANGES = _changes()


def plain_code(character: str) -> int:
    return ord(character) ^ int(_CHANGES[min(ord(character), len(_CHANGES) - 1)])


def code_points(text: str) -> Codes:
    return np.frombuffer(codecs.utf_32_le_encode(text)[0], np.uint32)


def plain_codes(text: str) -> Codes:
    codes = code_points(text)
    plain: Codes = _CHANGES.take(codes, mode="clip")
    plain ^= codes
    return plain


def compose(codes: Codes) -> None:
    """Joins e and an acute accent into é. An accent that fits no letter is dropped."""
    letter = previous = -2
    for place in np.flatnonzero(codes > _ACCENT).tolist():
        letter = letter if place == previous + 1 else place - 1
        accent, previous, codes[place] = chr(codes[place] - _ACCENT), place, INVISIBLE
        if letter >= 0 and codes[letter] < INVISIBLE:
            joined = unicodedata.normalize("NFC", chr(codes[letter]) + accent)
            if len(joined) == 1:
                codes[letter] = ord(joined)
                codes[letter + 1 : place + 1] = CONTINUED


def to_text(codes: Codes) -> str:
    return codecs.utf_32_le_decode(codes.data, "strict", True)[0]
