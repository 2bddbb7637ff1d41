"""What a release would hold, and the one place that writes a release."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from masking.matching.ruleset import Ruleset
from masking.rule import RuleSpec
from rules.common import changelog
from rules.common.access import Actor
from rules.common.errors import ReleaseError
from rules.inventory.models import DataClass
from rules.inventory.snapshot import snapshot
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


def classifications_of(release: Release | None) -> Mapping[str, EntryPolicy]:
    """What a rollback or an upgrade carries over. The inventory stands in if the release can't be read."""
    if release:
        with suppress(ReleaseError):
            return release_format.entry_points_of(release)
    return snapshot()


def store(plan: Plan, user: Actor | None, reason: str, restores: int | None = None) -> Release:
    """Call it under `exclusive()`, with a plan that compiles and whose base is still live."""
    release = Release.objects.create(
        number=plan.base.number + 1 if plan.base else 1,
        published_by_id=user.pk if user else None,
        reason=reason,
        restores=restores,
        versions=plan.numbers,
        changes=plan.changes,
        content=plan.content,
        digest=release_format.digest_of(plan.content),
    )
    Rule.objects.filter(slug__in=plan.changes.keys() - plan.versions.keys()).update(live=None)
    arriving = {slug: plan.versions[slug] for slug in plan.changes.keys() & plan.versions.keys()}
    # Someone may have deleted a class while only a draft or an old version named it.
    codes = {version.definition["data_class"] for version in arriving.values()}
    DataClass.objects.bulk_create([DataClass(code, code) for code in codes], ignore_conflicts=True)
    for slug, version in arriving.items():
        Rule.objects.filter(slug=slug).update(live=version, **version.headline)
    settle(plan.incoming)
    before, after = ({slug: pair[side] for slug, pair in plan.changes.items()} for side in (0, 1))
    changelog.record(user, release, "rolled back" if restores else "published", reason, before, after)
    return release


def settle(versions: Iterable[RuleVersion]) -> None:
    """These no longer wait for a release, or run in shadow."""
    keys = [version.pk for version in versions]
    RuleVersion.objects.filter(pk__in=keys).update(awaits_release=False)
    ShadowRun.objects.filter(version__in=keys).update(running=False)
