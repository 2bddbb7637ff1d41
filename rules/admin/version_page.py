"""What a version's page shows: its diff, its samples' results, and what the viewer can do next."""

from dataclasses import dataclass
from typing import Any

from django.db.models import Q

from masking.packs.samples import parse_sample
from rules.authoring.diffs import differences
from rules.authoring.evaluation import StoredResult
from rules.common import access
from rules.common.access import Actor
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


def context(user: Actor, version: RuleVersion) -> dict[str, Any]:
    rule = version.rule
    pending = version.is_open or version.awaits_release
    earlier = rule.versions.filter(state=State.APPROVED, number__lt=version.number).order_by("-number")
    baseline = rule.live if pending else earlier.first()
    before = baseline.definition if baseline and not baseline.retires else None

    own = set(version.samples.values_list("pk", flat=True))
    former = set(baseline.samples.values_list("pk", flat=True)) if baseline and not version.retires else set()
    wanted = Sample.objects.filter(Q(pk__in=own | former) | Q(pk__in=list(version.results)))
    rows = [_row(user, sample, version) for sample in wanted.select_related("rule", "deleted_by")]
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
        "differences": list(differences(before, None if version.retires else version.definition)),
        "definition": list(differences(None, version.definition)) if before and not version.retires else [],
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
        "may_shadow": pending and access.may_shadow(user, rule),
    }


def _row(user: Actor, sample: Sample, version: RuleVersion) -> SampleRow:
    text, expected = parse_sample(sample.text if access.may_read(user, sample.rule, sample) else "")
    may_erase = not sample.deleted_at and access.may_erase(user, sample.rule)
    return SampleRow(sample, version.results.get(str(sample.pk)), text, expected, may_erase)
