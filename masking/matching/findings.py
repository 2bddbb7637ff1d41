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
    PUBLIC = "public"  # It is one of the company's public details.
    OVERLAP = "overlap"  # Another finding covers it.


KEPT = frozenset({Reason.MATCHED, Reason.CONTEXT, Reason.TYPO, Reason.REPEATED})


class Candidate(msgspec.Struct, frozen=True, gc=False):
    """What one rule made of one place, before overlaps are settled. Offsets count the bytes of a view."""

    start: int
    end: int
    rule: RuleSpec
    reason: Reason


class Finding(msgspec.Struct, frozen=True, gc=False):
    start: int
    end: int
    rule: RuleSpec


class Verdict(msgspec.Struct, frozen=True, gc=False):
    start: int
    end: int
    rule: RuleSpec
    reason: Reason
    cue: str = ""  # The context word, key or heading that decided it, for or against.

    @property
    def kept(self) -> bool:
        return self.reason in KEPT
