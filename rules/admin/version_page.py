"""What a version's page shows: its diff, its samples' results, and what the viewer can do next."""

from dataclasses import dataclass
from typing import Any

from django.db.models import Q

from masking.errors import RuleError
from masking.packs.samples import parse_sample
from rules.authoring.diffs import Difference, differences
from rules.authoring.evaluation import StoredResult
from rules.authoring.patterns.describe import describe
from rules.authoring.patterns.ordinary import false_alarms
from rules.common import access
from rules.common.access import Actor
from rules.inventory.models import DataClass
from rules.models import RuleVersion, Sample, ShadowRun, State


@dataclass(frozen=True, repr=False)
class SampleRow:
    sample: Sample
    result: StoredResult | None
    text: str  # Empty if it is deleted, or the viewer may not read it.
    expected: list[tuple[int, int]]
    may_erase: bool

    @property
    def failed(self) -> bool:
        return self.result is not None and not self.result["passed"]

    @property
    def changed(self) -> bool:
        return self.result is not None and self.result["before"] != self.result["after"]


def baseline_of(version: RuleVersion) -> RuleVersion | None:
    """What a version is compared with: the live one until it is published, and then the one before it."""
    if version.is_open or version.awaits_release:
        return version.rule.live
    return (
        version.rule.versions.filter(state=State.APPROVED, number__lt=version.number)
        .order_by("-number")
        .first()
    )


def changes(baseline: RuleVersion | None, version: RuleVersion) -> list[Difference]:
    before, after = (each.definition if each and not each.retires else None for each in (baseline, version))
    return list(differences(before, after, DataClass.names()))


def context(user: Actor, version: RuleVersion) -> dict[str, Any]:
    rule, baseline = version.rule, baseline_of(version)
    pending = version.is_open or version.awaits_release
    pattern = "" if version.retires else version.definition["pattern"]

    own = set(version.samples.values_list("pk", flat=True))
    former = set(baseline.samples.values_list("pk", flat=True)) if baseline and not version.retires else set()
    wanted = Sample.objects.filter(Q(pk__in=own | former) | Q(pk__in=list(version.results)))
    names = DataClass.names()
    rows = [_row(user, sample, version, names) for sample in wanted.select_related("rule", "deleted_by")]
    samples = sorted((row for row in rows if row.sample.pk in own), key=lambda row: not row.failed)
    authors = list(version.authors.order_by("username"))
    is_author = any(author.pk == user.pk for author in authors)
    may_edit, is_approver = access.may_edit(user, rule), user.has_perm(access.APPROVE)
    failed = {row.sample.pk for row in rows if row.failed and not row.sample.deleted_at}
    kinds = {bool(row.expected) for row in samples if row.text}
    return {
        "version": version,
        "pending": pending,
        "baseline": baseline,
        "differences": changes(baseline, version),
        "definition": changes(None, version) if baseline else [],
        "in_words": describe(pattern),
        "false_alarms": _false_alarms(version) if pattern and pending else [],
        "samples": samples,
        "dropped": [row for row in rows if row.sample.pk in former - own and not row.sample.deleted_at],
        "changed": sorted(
            (r for r in rows if r.changed or (r.failed and r.sample.pk not in own)),
            key=lambda r: not r.failed,
        ),
        "failing": bool(failed),
        "breaks_others": bool(failed - own),
        "incomplete": len(kinds) < 2,
        "evaluations": version.evaluations.all(),
        "shadow": ShadowRun.objects.filter(version=version).first(),
        "authors": authors,
        "is_author": is_author,
        "may_edit": may_edit,
        "may_approve": is_approver and not is_author and version.state == State.SUBMITTED,
        "may_reject": (is_approver or may_edit) and pending and version.state != State.DRAFT,
        "may_start_shadow": pending and is_approver and not is_author,
    }


def _false_alarms(version: RuleVersion) -> list[tuple[str, list[tuple[int, int]]]]:
    try:
        return false_alarms(version.engine_rule())
    except RuleError:  # The page must still open, so that the version can be edited or rejected.
        return []


def _row(user: Actor, sample: Sample, version: RuleVersion, class_names: dict[str, str]) -> SampleRow:
    text, expected = parse_sample(sample.text if access.may_read(user, sample.rule, sample) else "")
    may_erase = not sample.deleted_at and access.may_erase(user, sample.rule)
    if result := version.results.get(str(sample.pk)):
        result = result | {
            side: [(start, end, class_names.get(code, code)) for start, end, code in result[side]]
            for side in ("before", "after")
        }
    return SampleRow(sample, result, text, expected, may_erase)
