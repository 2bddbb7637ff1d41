"""Finds a value wherever it stands on its own, in any letter case and however it is spaced or hyphenated."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from masking.boundaries import BOUNDARIES
from masking.findings import Candidate, Reason
from masking.known import KnownValue, known_rule
from masking.lexicon import Lexicon, any_case
from masking.matchers import MATCHED
from masking.normalize import View
from masking.phones import split_phone
from masking.rule import Rule

_SEPARATORS = b" \t\r\n-.,()"
_IS_KEPT = bytes(byte not in _SEPARATORS for byte in range(256))
_WORDS = re.compile(rb"[^ \t\r\n.,()-]+").findall
_DISTINCTIVE = 7  # From this many bytes on, a value is the same value however it is split.
_SPELLINGS = 4  # Values that differ only in their separators.
_HAS_DIGIT_OR_AT = re.compile(rb"[0-9@]").search

Values = dict[bytes, Rule]


def _occurrences(view: View, values: Values) -> Iterator[tuple[int, int, bytes]]:
    """Yields (start, end, value) for each place where the letters and digits of a value stand in order."""
    forms: dict[bytes, list[bytes]] = {}
    for value in values:
        if squeezed := value.translate(None, _SEPARATORS):
            for form in any_case(squeezed):
                forms.setdefault(form, []).append(value)
    if not forms:
        return
    data, offsets = view.data, None
    for form, start, end in Lexicon(forms).find(data.translate(None, _SEPARATORS).lower()):
        if offsets is None:
            offsets = np.frombuffer(data.translate(_IS_KEPT), np.bool_).nonzero()[0].data
        for value in forms[form][:_SPELLINGS]:
            yield offsets[start], offsets[end - 1] + 1, value


def _same_words(value: bytes, found: bytes) -> bool:
    """`Li Wei` is also `liwei`, but `Ann` is not `an n`."""
    if len(value) >= _DISTINCTIVE or not value.isascii():
        return True
    words = _WORDS(found.lower())
    return words == _WORDS(value.lower()) or (len(words) == 1 and not _HAS_DIGIT_OR_AT(value))


def _stands_alone(view: View, start: int, end: int, boundary: str) -> bool:
    bad_start, bad_end = BOUNDARIES[boundary]
    return (not bad_start(view.data, start) or start in view.edge_set) and (
        not bad_end(view.data, end) or end in view.edge_set
    )


def _widen(data: bytes, start: int, end: int, value: bytes) -> tuple[int, int]:
    """Takes in the value's own outer punctuation, such as the bracket of (415) 555-0132."""
    lead = len(value) - len(value.lstrip(_SEPARATORS))
    tail = len(value) - len(value.rstrip(_SEPARATORS))
    if lead and data.endswith(value[:lead], 0, start):
        start -= lead
    return start, end + tail if tail and data.startswith(value[-tail:], end) else end


def _national(value: bytes) -> list[bytes]:
    national = split_phone(value.decode())[1].encode()
    return [national, b"0" + national] if len(national) >= _DISTINCTIVE else []


def _known_in(view: View, known: Sequence[KnownValue], spellings: Sequence[bytes]) -> list[Candidate]:
    values: Values = {}
    for entry, value in zip(known, spellings, strict=True):
        rule = known_rule(entry.type)
        for spelling in (value, *(_national(value) if entry.type == "PHONE" else ())):
            values.setdefault(spelling, rule)
    found = []
    for start, end, value in _occurrences(view, values):
        # A long number or an address is given away even by a longer string that holds it.
        anywhere = len(value) >= _DISTINCTIVE and _HAS_DIGIT_OR_AT(value)
        if _same_words(value, view.data[start:end]) and (anywhere or _stands_alone(view, start, end, "word")):
            found.append((*_widen(view.data, start, end, value), values[value], MATCHED))
    return found


def find_known(view: View, listed: View, known: Sequence[KnownValue]) -> list[Candidate]:
    """`listed` is the view of the known values themselves."""
    found = _known_in(view, known, listed.forms())
    if view.is_literal and listed.is_literal:
        return found
    # What was read as an escape or a digit may be part of a name: C:\Users\tom, 王五一二三….
    literal = View([(message,) for message in view.messages], literal=True)
    more = _known_in(literal, known, View([(entry.value,) for entry in known], literal=True).forms())
    spans = view.data_spans(*literal.source_spans([c[0] for c in more], [c[1] for c in more]))
    return found + [
        (start, end, c[2], c[3]) for (start, end), c in zip(spans, more, strict=True) if start < end
    ]


def find_repeats(view: View, candidates: Sequence[Candidate]) -> list[Candidate]:
    """Other occurrences of the candidates' values, where their own rules did not fire."""
    data = view.data
    values: Values = {}
    for start, end, rule, reason in candidates:
        if reason is MATCHED and _finds_its_own(rule):
            continue
        value = data[start:end]
        if value not in values and (end - start > 4 or len(value.decode()) > 1):
            values[value] = rule
            if rule.data_class == "PHONE" and not value.isdigit():
                values.update({number: rule for number in _national(value) if number not in values})
    reached: dict[bytes, int] = {}  # A value such as 1111 1111 overlaps itself.
    seen = {candidate[1]: candidate[0] for candidate in candidates}
    found = []
    for start, end, value in _occurrences(view, values):
        if seen.get(end, end) > start >= reached.get(value, 0) and _repeats(
            view, start, end, value, values[value]
        ):
            reached[value] = end
            found.append((*_widen(data, start, end, value), values[value], Reason.REPEATED))
    return found


def _finds_its_own(rule: Rule) -> bool:
    """Whether the rule fires on a value wherever it stands. A phone also has its national form."""
    depends_on_place = (
        rule.detector or rule.context_against or "<value>" in rule.pattern or rule.boundary == "code"
    )
    return not depends_on_place and rule.data_class != "PHONE"


def _repeats(view: View, start: int, end: int, value: bytes, rule: Rule) -> bool:
    found = view.data[start:end]
    if rule.data_class == "IP":
        return found == value and _stands_alone(view, start, end, "code")
    # The name Will is not the word will.
    if rule.detector and value.isalpha() and found not in (value, value.upper(), value.capitalize()):
        return False
    return _same_words(value, found) and _stands_alone(view, start, end, "alphanumeric")
