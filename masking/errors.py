"""The engine's exceptions. None of them ever holds text from a request or a reply.

MaskingError
├── RuleError           a rule can't be compiled
├── ScanError           a text can't be scanned
├── Blocked             a text holds a value that must not leave
└── PlaceholderError    a reply can't be verified
    ├── UnknownPlaceholder
    ├── DamagedPlaceholder
    ├── TruncatedPlaceholder
    └── RestoredTooLarge
"""

from collections.abc import Sequence

import msgspec

from masking.rule import RuleSpec


class MaskingError(Exception):
    pass


class RuleError(MaskingError):
    """`reason` is a stable code, and `message` says how to fix `field`."""

    def __init__(self, field: str, reason: str, message: str, rule_id: str = "") -> None:
        super().__init__(f"{rule_id}: {message}" if rule_id else message)
        self.field = field
        self.reason = reason
        self.message = message
        self.rule_id = rule_id


class ScanError(MaskingError):
    pass


class BlockedFinding(msgspec.Struct, frozen=True, gc=False):
    """Where a value that must not leave stands, in the characters of a message as the caller sent it."""

    rule: RuleSpec
    message: int  # An index. The known values are counted on after the messages.
    start: int
    end: int


class Blocked(MaskingError):
    """`findings` has one entry for each value, the most specific rule first. That rule names the refusal."""

    def __init__(self, findings: Sequence[BlockedFinding]) -> None:
        rule = findings[0].rule
        super().__init__(rule.id)
        self.findings = list(findings)
        self.rule_id = rule.id
        self.version = rule.version
        self.data_class = rule.data_class


class PlaceholderError(MaskingError):
    pass


class UnknownPlaceholder(PlaceholderError):
    """Well formed, but not issued for this request."""


class DamagedPlaceholder(PlaceholderError):
    """In our namespace, but not well formed."""


class TruncatedPlaceholder(PlaceholderError):
    """The output limit cut the reply inside a placeholder."""


class RestoredTooLarge(PlaceholderError):
    """The reply repeats a long value until it is past the size limit."""
