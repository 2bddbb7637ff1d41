"""A rule is data. The same struct is read from a pack, stored in a release and compiled."""

from enum import StrEnum

import msgspec

CREDENTIAL = "CREDENTIAL"
LINK = "LINK"


class Action(StrEnum):
    """What an entry point does with a data class."""

    REPLACE = "replace"
    BLOCK = "block"
    NOT_ONBOARDED = "not_onboarded"


class RuleSpec(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    id: str
    version: int = 1
    owner: str = ""
    data_class: str
    description: str = ""

    # Exactly one of these three proposes candidates.
    pattern: str = ""  # RE2. A group named "value" narrows the span.
    terms: tuple[str, ...] = ()
    detector: str = ""

    fragments: tuple[tuple[str, str], ...] = ()  # (name, pattern). The pattern and exceptions use (?&name).
    threshold: float = 0.5  # For a detector.
    ignore_case: bool = False
    boundary: str = "alphanumeric"  # What may not touch the span, since RE2 has no lookaround.
    validator: str = ""
    context_for: tuple[str, ...] = ()
    context_against: tuple[str, ...] = ()
    needs_context: bool = False
    needs_label: bool = False  # Stricter: the cue must be the value's own label, key or heading.
    context_waives_validator: bool = False  # A bad check digit beside a cue is a typo.
    exceptions: tuple[str, ...] = ()  # RE2, each matched against the whole value in any letter case.
    # For a credential: the classes that mask it in place of a refusal, where one of their values covers it.
    yields_to: tuple[str, ...] = ()
    priority: int = 50
    samples: tuple[str, ...] = ()  # Expected values are marked <<like this>>.
