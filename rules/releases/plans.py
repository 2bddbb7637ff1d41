"""What a release would hold, before it is checked and stored."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, reduce

from masking.matching.ruleset import Ruleset
from masking.rule import RuleSpec
from rules.common.errors import ReleaseError
from rules.models import DetailsChange, Release, Rule, RuleVersion, ShadowRun
from rules.models.definitions import fingerprint
from rules.releases import release_format
from rules.releases.policy import EntryPolicy


@dataclass(frozen=True)
class Plan:
    base: Release | None
    versions: Mapping[str, RuleVersion]  # Every rule that would be live, by ID.
    entry_points: Mapping[str, EntryPolicy]
    public_details: tuple[str, ...]
    # The approved work that it publishes, retirements included.
    incoming: tuple[RuleVersion, ...] = ()
    details_changes: tuple[DetailsChange, ...] = ()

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

    @property
    def content(self) -> str:
        return release_format.encode(self.rules, self.entry_points, self.public_details)

    @property
    def features(self) -> set[str]:
        definitions = (version.definition for version in self.versions.values())
        return release_format.features_of(definitions, self.entry_points.values())

    @property
    def mark(self) -> str:
        """Differs whenever the page that confirms the plan would list anything else."""
        taken = [[each.pk for each in work] for work in (self.incoming, self.details_changes)]
        base = self.base.number if self.base else 0
        return fingerprint([base, self.numbers, self.entry_points, self.public_details, taken])

    @property
    def changes_nothing(self) -> bool:
        if self.base is None or self.incoming or self.details_changes:
            return False
        with suppress(ReleaseError):
            return (
                release_format.entry_points_of(self.base) == self.entry_points
                and release_format.public_details_of(self.base) == self.public_details
                and release_format.rules_of(self.base) == self.rules
            )
        return False

    def compile(self) -> Ruleset:
        return release_format.compile_rules(self.rules, self.public_details)


def live_versions() -> dict[str, RuleVersion]:
    versions = RuleVersion.objects.filter(pk__in=Rule.objects.values("live")).select_related("rule")
    return {version.rule.slug: version for version in versions}


def public_details_in(release: Release | None, changes: Iterable[DetailsChange] = ()) -> tuple[str, ...]:
    """Its list, after the changes. A damaged release counts as having none, which only masks more."""
    details: tuple[str, ...] = ()
    with suppress(ReleaseError):
        details = release_format.public_details_of(release) if release else ()
    return reduce(lambda listed, change: change.applied_to(listed), changes, details)


def plan_with(
    base: Release | None,
    incoming: Iterable[RuleVersion],
    entry_points: Mapping[str, EntryPolicy],
    details_changes: Iterable[DetailsChange] = (),
) -> Plan:
    incoming, details_changes = tuple(incoming), tuple(details_changes)
    versions = live_versions() | {version.rule.slug: version for version in incoming}
    kept = {slug: version for slug, version in versions.items() if not version.retires}
    return Plan(base, kept, entry_points, public_details_in(base, details_changes), incoming, details_changes)


def settle(versions: Iterable[RuleVersion]) -> None:
    """These no longer wait for a release, or run in shadow."""
    keys = [version.pk for version in versions]
    RuleVersion.objects.filter(pk__in=keys).update(awaits_release=False)
    ShadowRun.objects.filter(version__in=keys).update(running=False, requested=False)
