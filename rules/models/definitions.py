"""A definition is the part of a rule that decides what it finds, as JSON."""

import hashlib
from typing import Any

import msgspec

from masking.rule import RuleSpec

Definition = dict[str, Any]

PATTERN_FIELDS = {"pattern", "fragments", "exceptions"}
_KEPT_ELSEWHERE = {"id", "version", "owner", "samples"}
_LOGGED_TERMS = 50


def definition_of(rule: RuleSpec) -> Definition:
    return {
        name: list(value) if isinstance(value, tuple) else value
        for name, value in msgspec.structs.asdict(rule).items()
        if name not in _KEPT_ELSEWHERE
    }


DEFAULTS = definition_of(RuleSpec(id="", data_class=""))


def fingerprint(value: object) -> str:
    return hashlib.sha256(msgspec.json.encode(value, order="sorted")).hexdigest()


def abridged(definition: Definition) -> Definition:
    """For the change log, where a long term list stands as its size and digest."""
    terms = definition["terms"]
    if len(terms) <= _LOGGED_TERMS:
        return definition
    return definition | {"terms": {"count": len(terms), "sha256": fingerprint(terms)}}
