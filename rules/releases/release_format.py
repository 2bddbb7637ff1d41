"""How a release is stored. Every later version of the gateway must open every format listed here.

A release opens whole or not at all: an unknown field could be a restriction, so it is an error. The fields of
format 1 are always written, so a default that changes later can't change a stored release. A newer field is
written only where it is used, so nodes that don't know it can read every other release. Samples are left out,
so that they can be deleted.
"""

import hashlib
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any, Generic, Literal, TypeVar

import msgspec

from masking.detectors.registry import DETECTORS
from masking.errors import RuleError
from masking.matching.boundaries import BOUNDARIES
from masking.matching.ruleset import Ruleset
from masking.matching.validators import VALIDATORS
from masking.rule import CREDENTIAL, Action, RuleSpec
from rules.common.errors import NewerRelease, ReleaseError
from rules.models import Release
from rules.models.definitions import Definition, definition_of, without_unused
from rules.releases.policy import EntryPolicy

FORMAT: Literal[2] = 2  # Format 1 had no public details, and its readers passed over unknown settings.
_FIRST_SETTINGS = {"slug", "enabled", "may_reveal", "allowed_models", "checks_ticket", "actions"}
# The fields of a rule that name a piece of the engine.
_NAMED: dict[str, Iterable[str]] = {"detector": DETECTORS, "boundary": BOUNDARIES, "validator": VALIDATORS}

Rules = TypeVar("Rules")


class _Stored(msgspec.Struct, Generic[Rules], forbid_unknown_fields=True, omit_defaults=True):
    format: Literal[1, 2]
    rules: Rules
    entry_points: dict[str, EntryPolicy]
    public_details: tuple[str, ...] = ()


def digest_of(content: str) -> str:
    return hashlib.sha256(content.encode()).hexdigest()


def encode(
    rules: Iterable[RuleSpec], entry_points: Mapping[str, EntryPolicy], public_details: Iterable[str] = ()
) -> str:
    stored = [definition_of(rule) | {"id": rule.id, "version": rule.version} for rule in rules]
    policies: Any = {slug: _settings_of(policy) for slug, policy in entry_points.items()}
    return msgspec.json.encode(
        _Stored(FORMAT, stored, policies, tuple(public_details)), order="sorted"
    ).decode()


def _settings_of(policy: EntryPolicy) -> dict[str, Any]:
    defaults = msgspec.structs.asdict(EntryPolicy(slug=""))
    return without_unused(msgspec.structs.asdict(policy), defaults, always=_FIRST_SETTINGS)


def features_of(definitions: Iterable[Definition], policies: Iterable[EntryPolicy] = ()) -> set[str]:
    """What a node must understand in order to serve these rules and policies."""
    features = {f"format {FORMAT}"}
    for definition in definitions:
        features |= {f"field {name}" for name in definition}
        features |= {f"{kind} {definition[kind]}" for kind in _NAMED if definition.get(kind)}
    for policy in policies:
        features |= {f"setting {name}" for name in _settings_of(policy)}
        features |= {f"action {action}" for action in policy.actions.values()}
    return features


def readable_features() -> set[str]:
    names = _NAMED | {
        "format": map(str, range(1, FORMAT + 1)),
        "field": RuleSpec.__struct_fields__,
        "setting": EntryPolicy.__struct_fields__,
        "action": Action,
    }
    return {f"{kind} {name}" for kind, known in names.items() for name in known}


def _decode(release: Release, shape: type[_Stored[Rules]]) -> _Stored[Rules]:
    if digest_of(release.content) != release.digest:
        raise ReleaseError(f"Release {release.number} doesn't match its digest.")
    try:
        return msgspec.json.decode(release.content, type=shape)
    except msgspec.DecodeError as error:
        kind = NewerRelease if isinstance(error, msgspec.ValidationError) else ReleaseError
        raise kind(f"Release {release.number} has a format that this version can't read.") from None


def rules_of(release: Release) -> tuple[RuleSpec, ...]:
    return _decode(release, _Stored[tuple[RuleSpec, ...]]).rules


def entry_points_of(release: Release) -> dict[str, EntryPolicy]:
    return _decode(release, _Stored[msgspec.Raw]).entry_points


def public_details_of(release: Release) -> tuple[str, ...]:
    return _decode(release, _Stored[msgspec.Raw]).public_details


@lru_cache(maxsize=1)  # The worker that publishes a release doesn't compile it again to serve it.
def compile_rules(rules: tuple[RuleSpec, ...], public_details: tuple[str, ...]) -> Ruleset:
    if not any(rule.data_class == CREDENTIAL for rule in rules):
        raise ReleaseError("The release has no credential rules.")
    try:
        return Ruleset(rules, public_details)
    except RuleError as error:
        raise ReleaseError(f"The release doesn't compile. {error}") from error
