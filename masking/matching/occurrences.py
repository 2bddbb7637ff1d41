"""Finds a value again, in any letter case and however it is spaced or hyphenated."""

import re
from collections.abc import Collection, Iterator
from functools import partial

import numpy as np

from masking.detectors.phones import split_phone
from masking.matching.boundaries import BOUNDARIES
from masking.matching.literals import MAY_HAVE_CASE, Literals, any_case, find_once
from masking.text.view import BARRIER, View

_SEPARATORS = b" \t\r\n-.,()"
_IS_KEPT = bytes(byte not in _SEPARATORS for byte in range(256))
_LOWERED = bytes(range(256)).lower()
_WORDS = re.compile(rb"[^ \t\r\n.,()-]+").findall
DISTINCTIVE = 7  # From this many bytes on, a value is the same value however it is split.
_SPELLINGS = 16  # Values that differ only in their separators.
HAS_DIGIT_OR_AT = re.compile(rb"[0-9@]").search


class Occurrences:
    """Finds each place where the letters and digits of a value stand in order."""

    def __init__(self, values: Collection[bytes], reusable: bool = False) -> None:
        self._forms = _forms(values)
        self._find = Literals(self._forms).find if reusable else partial(find_once, self._forms)

    def find(self, data: bytes) -> Iterator[tuple[int, int, bytes]]:
        """Yields (start, end, value)."""
        forms, offsets = self._forms, None
        for form, start, end in self._find(data.translate(_LOWERED, _SEPARATORS)) if forms else ():
            if offsets is None:
                offsets = np.frombuffer(data.translate(_IS_KEPT), np.bool_).nonzero()[0].data
            for value in forms[form]:
                yield offsets[start], offsets[end - 1] + 1, value


def _forms(values: Collection[bytes]) -> dict[bytes, list[bytes]]:
    """The values by what is left of them in a text that is lowered and has lost its separators."""
    joined = BARRIER.join(values).translate(_LOWERED, _SEPARATORS)
    pairs = list(zip(joined.split(BARRIER), values, strict=False))
    if MAY_HAVE_CASE(joined):
        cased = [(form, value) for form, value in pairs if not form.isascii() and MAY_HAVE_CASE(form)]
        pairs += [(other, value) for form, value in cased for other in any_case(form) - {form}]
    forms: dict[bytes, list[bytes]] = {}
    for form, value in pairs:
        if form not in forms:
            forms[form] = [value]
        elif len(forms[form]) < _SPELLINGS:
            forms[form].append(value)
    forms.pop(b"", None)
    return forms


def same_words(value: bytes, found: bytes) -> bool:
    """`Li Wei` is also `liwei`, but `Ann` is not `an n`."""
    if len(value) >= DISTINCTIVE or not value.isascii():
        return True
    words = _WORDS(found.lower())
    return words == _WORDS(value.lower()) or (len(words) == 1 and not HAS_DIGIT_OR_AT(value))


def stands_alone(view: View, start: int, end: int, boundary: str) -> bool:
    bad_start, bad_end = BOUNDARIES[boundary]
    return (not bad_start(view.data, start) or start in view.edge_set) and (
        not bad_end(view.data, end) or end in view.edge_set
    )


def widen(data: bytes, start: int, end: int, value: bytes) -> tuple[int, int]:
    """Takes in the value's own outer punctuation, such as the bracket of (415) 555-0132."""
    lead = len(value) - len(value.lstrip(_SEPARATORS))
    tail = len(value) - len(value.rstrip(_SEPARATORS))
    if lead and data.endswith(value[:lead], 0, start):
        start -= lead
    return start, end + tail if tail and data.startswith(value[-tail:], end) else end


def national_forms(value: bytes) -> list[bytes]:
    national = split_phone(value.decode())[1].encode()
    return [national, b"0" + national] if len(national) >= DISTINCTIVE else []
