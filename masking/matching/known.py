"""Values that the caller already knows from its own records."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Annotated

import msgspec

from masking.matching.findings import Candidate, Reason
from masking.matching.handles import handles_of
from masking.matching.occurrences import (
    DISTINCTIVE,
    HAS_DIGIT_OR_AT,
    Occurrences,
    national_forms,
    same_words,
    stands_alone,
    widen,
)
from masking.placeholders import DATA_CLASS
from masking.rule import RuleSpec
from masking.text.view import View

MAX_KNOWN_VALUES = 200
MAX_KNOWN_LENGTH = 500
KNOWN_PREFIX = "known-values."
KNOWN_PRIORITY = 1 << 31

# The dot of 阿依古丽·买买提 is typed in several ways, or left out.
_NAME_DOTS = (*(dot.encode() for dot in "·•・‧"), b"")
_NAME_DOT = re.compile(b"|".join(filter(None, _NAME_DOTS)))


class KnownValue(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    type: Annotated[str, msgspec.Meta(pattern=rf"\A{DATA_CLASS.pattern}\Z")]
    value: Annotated[str, msgspec.Meta(min_length=1, max_length=MAX_KNOWN_LENGTH)]

    def __repr__(self) -> str:
        return f"<KnownValue {self.type}>"


KnownValues = Annotated[list[KnownValue], msgspec.Meta(max_length=MAX_KNOWN_VALUES)]


@lru_cache(maxsize=64)
def known_rule(data_class: str) -> RuleSpec:
    """What findings of a known value are reported under."""
    return RuleSpec(
        id=KNOWN_PREFIX + data_class, data_class=data_class, ignore_case=True, priority=KNOWN_PRIORITY
    )


def find_known(view: View, listed: View, known: Sequence[KnownValue]) -> list[Candidate]:
    """`listed` is the view of the known values themselves."""
    values: dict[bytes, RuleSpec] = {}
    for entry, value in zip(known, listed.forms(), strict=True):
        rule = known_rule(entry.type)
        national = national_forms(value) if entry.type == "PHONE" else ()
        dotted = [_NAME_DOT.sub(dot, value) for dot in _NAME_DOTS] if _NAME_DOT.search(value) else ()
        for spelling in (value, *national, *dotted):
            values.setdefault(spelling, rule)
    found = []
    for start, end, value in Occurrences(values).find(view.data):
        # A long number or an address is given away even by a longer string that holds it.
        anywhere = len(value) >= DISTINCTIVE and HAS_DIGIT_OR_AT(value)
        if same_words(value, view.data[start:end]) and (anywhere or stands_alone(view, start, end, "word")):
            found.append(Candidate(*widen(view.data, start, end, value), values[value], Reason.MATCHED))
    names = {value: rule for value, rule in values.items() if rule.data_class == "NAME"}
    return found + handles_of(view, names)
