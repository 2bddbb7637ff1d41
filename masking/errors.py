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


class Blocked(MaskingError):
    def __init__(self, rule_id: str, version: int, data_class: str) -> None:
        super().__init__(rule_id)
        self.rule_id = rule_id
        self.version = version
        self.data_class = data_class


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
