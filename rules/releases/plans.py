"""What a release would hold, before it is checked and stored."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

from masking.matching.ruleset import Ruleset
from masking.rule import RuleSpec
from rules.models import Release, Rule, RuleVersion, ShadowRun
from rules.releases import release_format
from rules.releases.policy import EntryPolicy


@dataclass(frozen=True)
class Plan:
    base: Release | None
    versions: Mapping[str, RuleVersion]  # Every rule that would be live, by ID.
    entry_points: Mapping[str, EntryPolicy]
    incoming: tuple[RuleVersion, ...] = ()  # Approved versions that it publishes, retirements included.

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {slug: self.versions[slug].number for slug in sorted(self.versions)}

    @cached_property
    def changes(self) -> dict[str, list[int | None]]:
        # Not from the base, which may be damaged.
        before = dict(Rule.objects.exclude(live=None).values_list("slug", "live__number"))
        pairs = {slug: [before.get(slug), self.numbers.get(slug)] for slug in sorted(before | self.numbers)}
        return {slug: pair for slug, pair in pairs.items() if pair[0] != pair[1]}

    @cached_property
    def rules(self) -> tuple[RuleSpec, ...]:
        return tuple(self.versions[slug].engine_rule() for slug in self.numbers)

    @cached_property
    def content(self) -> str:
        return release_format.encode(self.rules, self.entry_points)

    @property
    def changes_nothing(self) -> bool:
        stored = (self.base.content, self.base.digest) if self.base else None
        return stored == (self.content, release_format.digest_of(self.content))

    def compile(self) -> Ruleset:
        return release_format.compile_rules(self.rules)


def live_versions() -> dict[str, RuleVersion]:
    versions = RuleVersion.objects.filter(pk__in=Rule.objects.values("live")).select_related("rule")
    return {version.rule.slug: version for version in versions}


def plan_with(
    base: Release | None, incoming: Iterable[RuleVersion], entry_points: Mapping[str, EntryPolicy]
) -> Plan:
    incoming = tuple(incoming)
    versions = live_versions() | {version.rule.slug: version for version in incoming}
    return Plan(base, {slug: v for slug, v in versions.items() if not v.retires}, entry_points, incoming)


def settle(versions: Iterable[RuleVersion]) -> None:
    """These no longer wait for a release, or run in shadow."""
    keys = [version.pk for version in versions]
    RuleVersion.objects.filter(pk__in=keys).update(awaits_release=False)
    ShadowRun.objects.filter(version__in=keys).update(running=False)
