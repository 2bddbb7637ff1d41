"""The release that a worker serves, compiled and held in memory."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from django.db.models import F, Func, Subquery

from masking.matching.known import KNOWN_PREFIX
from masking.matching.ruleset import Ruleset
from masking.rule import RuleSpec
from rules.common.errors import ReleaseError
from rules.models import Release, ShadowRun
from rules.releases import release_format
from rules.releases.policy import EntryPolicy
from rules.releases.trial import Trial


@dataclass(frozen=True, eq=False, repr=False)
class LiveRelease:
    number: int
    ruleset: Ruleset
    entry_points: Mapping[str, EntryPolicy]
    digest: str = ""
    rules: Mapping[str, RuleSpec] = field(default_factory=dict)  # By ID.
    shadows: tuple[Trial, ...] = ()
    shadow_mark: tuple[int | None, ...] = ()

    def rule(self, rule_id: str) -> RuleSpec:
        """What a hit was counted under. A known value's rule is in no release, and has version 0."""
        return self.rules.get(rule_id) or RuleSpec(
            id=rule_id, version=0, data_class=rule_id.removeprefix(KNOWN_PREFIX)
        )


_latest: LiveRelease | None = None


def current() -> LiveRelease:
    """For screens and commands. It shares the endpoint's compiled rules when both are in one process."""
    return refresh(_latest)


def refresh(previous: LiveRelease | None) -> LiveRelease:
    """Returns `previous` itself, after one query, when nothing has changed."""
    global _latest
    running = ShadowRun.objects.filter(running=True)
    # Run IDs only grow, so any start or stop changes the count or the highest.
    marks = [Subquery(running.values(mark=Func(F("pk"), function=name))) for name in ("COUNT", "MAX")]
    head = Release.objects.values_list("number", "digest", *marks).first()
    if head is None:
        raise ReleaseError("No release has been published. Run `manage.py migrate`.")
    number, digest, shadow_mark = head[0], head[1], tuple(head[2:])

    if previous is None or (previous.number, previous.digest) != (number, digest):
        previous = _open(Release.objects.get(number=number))
    if previous.shadow_mark != shadow_mark:
        runs = running.select_related("version__rule").order_by("pk")
        shadows = tuple(Trial(run.pk, run.version, previous.ruleset) for run in runs)
        previous = replace(previous, shadows=shadows, shadow_mark=shadow_mark)
    _latest = previous
    return previous


def _open(release: Release) -> LiveRelease:
    ruleset = release_format.compile_rules(
        release_format.rules_of(release), release_format.public_details_of(release)
    )
    return LiveRelease(
        number=release.number,
        ruleset=ruleset,
        entry_points=release_format.entry_points_of(release),
        digest=release.digest,
        rules={rule.id: rule for rule in ruleset.rules},
    )
