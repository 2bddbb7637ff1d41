"""What a scan reports. Offsets count the characters of the original text, and the end is exclusive."""

from enum import StrEnum

import msgspec

from masking.rule import RuleSpec


class Reason(StrEnum):
    # Why a candidate was kept.
    MATCHED = "matched"
    CONTEXT = "context"  # It needed a context word, and had one.
    TYPO = "typo"  # The validator failed, and a context word waived that.
    REPEATED = "repeated"  # The same value was found elsewhere.
    # Why it was dropped.
    BOUNDARY = "boundary"
    VALIDATOR = "validator"
    NO_CONTEXT = "no_context"
    CONTEXT_AGAINST = "context_against"
    EXCEPTION = "exception"
    OVERLAP = "overlap"  # Another finding covers it.


KEPT = frozenset({Reason.MATCHED, Reason.CONTEXT, Reason.TYPO, Reason.REPEATED})

# In the bytes of a view.
Candidate = tuple[int, int, RuleSpec, Reason]


class Finding(msgspec.Struct, frozen=True, gc=False):
    start: int
    end: int
    rule: RuleSpec


class Verdict(msgspec.Struct, frozen=True, gc=False):
    start: int
    end: int
    rule: RuleSpec
    reason: Reason

    @property
    def kept(self) -> bool:
        return self.reason in KEPT
