"""How a release is stored. Every later version of the gateway must open every format listed here.

Rules are written with all their fields, so a default that changes later can't change a stored release.
Samples are left out, so that they can be deleted.
"""

import hashlib
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Generic, Literal, TypeVar

import msgspec

from masking.errors import RuleError
from masking.matching.ruleset import Ruleset
from masking.rule import CREDENTIAL, RuleSpec
from rules.common.errors import ReleaseError
from rules.models import Release
from rules.models.definitions import definition_of
from rules.releases.policy import EntryPolicy

Rules = TypeVar("Rules")


class _Content(msgspec.Struct, Generic[Rules]):
    format: Literal[1]
    rules: Rules
    entry_points: dict[str, EntryPolicy]


def digest_of(content: str) -> str:
    return hashlib.sha256(content.encode()).hexdigest()


def encode(rules: Iterable[RuleSpec], entry_points: Mapping[str, EntryPolicy]) -> str:
    stored = [definition_of(rule) | {"id": rule.id, "version": rule.version} for rule in rules]
    return msgspec.json.encode(_Content(1, stored, dict(entry_points)), order="sorted").decode()


def _decode(release: Release, shape: type[_Content[Rules]]) -> _Content[Rules]:
    if digest_of(release.content) != release.digest:
        raise ReleaseError(f"Release {release.number} doesn't match its digest.")
    try:
        return msgspec.json.decode(release.content, type=shape)
    except msgspec.DecodeError:
        raise ReleaseError(f"Release {release.number} has a format that this version can't read.") from None


def rules_of(release: Release) -> tuple[RuleSpec, ...]:
    return _decode(release, _Content[tuple[RuleSpec, ...]]).rules


def entry_points_of(release: Release) -> dict[str, EntryPolicy]:
    return _decode(release, _Content[msgspec.Raw]).entry_points


@lru_cache(maxsize=1)  # The worker that publishes a release doesn't compile it again to serve it.
def compile_rules(rules: tuple[RuleSpec, ...]) -> Ruleset:
    if not any(rule.data_class == CREDENTIAL for rule in rules):
        raise ReleaseError("The release has no credential rules.")
    try:
        return Ruleset(rules)
    except RuleError as error:
        raise ReleaseError(f"The release doesn't compile. {error}") from error
