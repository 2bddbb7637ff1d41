"""Values that the caller already knows from its own records."""

from functools import lru_cache
from typing import Annotated

import msgspec

from masking.rule import Rule
from masking.tokens import DATA_CLASS

MAX_KNOWN_VALUES = 200
MAX_KNOWN_LENGTH = 500
KNOWN_PREFIX = "known-values."
KNOWN_PRIORITY = 1 << 31


class KnownValue(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    type: Annotated[str, msgspec.Meta(pattern=rf"\A{DATA_CLASS.pattern}\Z")]
    value: Annotated[str, msgspec.Meta(min_length=1, max_length=MAX_KNOWN_LENGTH)]

    def __repr__(self) -> str:
        return f"<KnownValue {self.type}>"


KnownValues = Annotated[list[KnownValue], msgspec.Meta(max_length=MAX_KNOWN_VALUES)]


@lru_cache(maxsize=64)
def known_rule(data_class: str) -> Rule:
    """What findings of a known value are reported under."""
    return Rule(
        id=KNOWN_PREFIX + data_class, data_class=data_class, ignore_case=True, priority=KNOWN_PRIORITY
    )
