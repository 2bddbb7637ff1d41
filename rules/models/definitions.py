"""A definition is the part of a rule that decides what it finds, as JSON."""

import hashlib
from typing import Any

import msgspec

from masking.rule import RuleSpec

Definition = dict[str, Any]

PATTERN_FIELDS = {"pattern", "fragments", "exceptions"}
_KEPT_ELSEWHERE = {"id", "version", "owner", "samples"}
# The fields of the first version. Never add to them.
_FIRST_FIELDS = {
    "data_class",
    "description",
    "pattern",
    "terms",
    "detector",
    "threshold",
    "ignore_case",
    "boundary",
    "validator",
    "context_for",
    "context_against",
    "needs_context",
    "context_waives_validator",
    "exceptions",
    "priority",
}
_LOGGED_TERMS = 50


def _all_fields(rule: RuleSpec) -> Definition:
    fields = msgspec.structs.asdict(rule)
    return {name: _with_lists(value) for name, value in fields.items() if name not in _KEPT_ELSEWHERE}


def _with_lists(value: object) -> object:
    """As JSON gives it back, so that a stored definition equals a fresh one."""
    return [_with_lists(part) for part in value] if isinstance(value, tuple) else value


DEFAULTS = _all_fields(RuleSpec(id="", data_class=""))


def definition_of(rule: RuleSpec) -> Definition:
    return without_unused(_all_fields(rule), DEFAULTS, always=_FIRST_FIELDS)


def without_unused(values: dict[str, Any], defaults: dict[str, Any], always: set[str]) -> dict[str, Any]:
    """Leaves out newer fields while they have their defaults, so adding a field changes no stored digest."""
    return {name: value for name, value in values.items() if name in always or value != defaults[name]}


def fingerprint(value: object) -> str:
    return hashlib.sha256(msgspec.json.encode(value, order="sorted")).hexdigest()


def abridged(definition: Definition) -> Definition:
    """For the change log, where a long term list stands as its size and digest."""
    terms = definition["terms"]
    if len(terms) <= _LOGGED_TERMS:
        return definition
    return definition | {"terms": {"count": len(terms), "sha256": fingerprint(terms)}}
