"""How a version does on its own samples, and what it does to everyone else's."""

import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TypedDict

import msgspec
from django.utils.translation import gettext as _

from masking.evaluate import Counts, SampleResult, Scorer, read_labelled, run_sample, total
from masking.matching.ruleset import Ruleset
from masking.packs.samples import parse_sample
from masking.rule import RuleSpec
from rules.common import changelog
from rules.common.access import Actor, require_owner
from rules.common.errors import Refused
from rules.common.locking import exclusive
from rules.models import Evaluation, Rule, RuleVersion, Sample
from rules.releases import live, plans
from rules.releases.trial import with_version

MAX_OTHERS_KEPT = 200
Masks = list[tuple[int, int, str]]  # Start, end and data class.


class StoredResult(TypedDict):
    """One sample's outcome, as offsets into its text."""

    passed: bool
    found: list[tuple[int, int]]  # By the sample's own rule.
    before: Masks  # By all the live rules.
    after: Masks  # By all the rules, with this version.


@dataclass
class EvaluationReport:
    version: RuleVersion
    scores: list[Evaluation] = field(default_factory=list)
    results: dict[str, StoredResult] = field(default_factory=dict)  # By sample ID.
    problems: list[str] = field(default_factory=list)

    def store(self) -> None:
        self.version.results = self.results
        self.version.save(update_fields=["results"])
        self.version.evaluations.exclude(kind=Evaluation.Kind.FILE).delete()
        for score in self.scores:
            self.version.evaluations.add(score, bulk=False)


def evaluate(version: RuleVersion) -> EvaluationReport:
    """Runs outside any transaction. The caller stores the report if the version is still the same."""
    before = _rules_alone(live.current().ruleset)
    after = with_version(before, version)
    report = EvaluationReport(version)
    if not version.retires:
        _check_own(report, before, after)
    _check_others(report, before, after)
    return report


def _rules_alone(ruleset: Ruleset) -> Ruleset:
    """Samples test the rules. One that happens to use a public detail must not start to fail."""
    return Ruleset(ruleset.rules) if ruleset.public_details else ruleset


def try_draft(version: RuleVersion) -> None:
    """Shows an owner how the draft does, ahead of submitting it."""
    report = evaluate(version)
    with exclusive():
        if version.is_unchanged():
            report.store()


def _check_own(report: EvaluationReport, before: Ruleset, after: Ruleset) -> None:
    rule = report.version.engine_rule()
    samples = list(report.version.samples.filter(deleted_at=None))
    texts = [sample.text for sample in samples]
    alone, alone_score = _run(Evaluation.Kind.ALONE, Ruleset([rule]), rule, texts)
    together, together_score = _run(Evaluation.Kind.TOGETHER, after, rule, texts)
    report.scores += alone_score, together_score
    for sample, own, shared in zip(samples, alone, together, strict=True):
        report.results[str(sample.pk)] = _result(shared if own.passed else own, before, after)
    if not any(result.expected for result in alone):
        report.problems.append(_("Add a sample with a value that the rule must find, marked <<like this>>."))
    if all(result.expected for result in alone):
        report.problems.append(_("Add a sample with nothing marked: a look-alike that must be left alone."))
    if failing := sum(not result["passed"] for result in report.results.values()):
        report.problems.append(_("Samples that fail: %(count)s. Fix the rule or them.") % {"count": failing})


def _check_others(report: EvaluationReport, before: Ruleset, after: Ruleset) -> None:
    slug = report.version.rule.slug
    rules = {rule.id: rule for rule in before.rules}
    changed = [rule for rule in (*before.rules, *after.rules) if rule.id == slug]
    broken, others = set(), {}
    for pk, rule, marked in _touched(changed, rules, Rule.objects.values_list("live", flat=True)):
        if str(pk) in report.results:
            continue
        outcome = run_sample(after, rule, marked)
        result = _result(outcome, before, after)
        # A rule may leave its own old samples behind, but the approver sees what becomes of them.
        result["passed"] = rule.id == slug or outcome.passed or not run_sample(before, rule, marked).passed
        if not result["passed"]:
            broken.add(rule.id)
        if not result["passed"] or result["before"] != result["after"]:
            others[str(pk)] = result
    report.results |= sorted(others.items(), key=lambda item: item[1]["passed"])[:MAX_OTHERS_KEPT]
    if broken:
        report.problems.append(_("It breaks samples of other rules: %(rules)s.") % {"rules": _listed(broken)})


def conflicts(plan: plans.Plan, after: Ruleset) -> list[str]:
    """Samples that passed for each approved version, and fail with all of them together."""
    if not plan.incoming or not plan.base:
        return []
    after = _rules_alone(after)
    incoming = {version.rule.slug for version in plan.incoming}
    served = [version.engine_rule() for version in plans.live_versions().values()]
    changed = [rule for rule in (*served, *plan.rules) if rule.id in incoming]
    touched = _touched(changed, {rule.id: rule for rule in plan.rules}, plan.versions.values())
    failing = [(rule, marked) for _pk, rule, marked in touched if not run_sample(after, rule, marked).passed]
    before = Ruleset(served if failing else ())
    broken = {r.id for r, marked in failing if r.id in incoming or run_sample(before, r, marked).passed}
    message = _("Together, the approved versions break samples of %(rules)s.")
    return [message % {"rules": _listed(broken)}] if broken else []


def of_package(rule: RuleSpec, ruleset: Ruleset) -> Evaluation:
    return _run(Evaluation.Kind.TOGETHER, ruleset, rule, rule.samples)[1]


def on_file(user: Actor, version: RuleVersion, lines: Iterable[bytes]) -> Evaluation:
    """Scores the version's data class on labelled JSON Lines, beside the live rules. Keeps only counts."""
    require_owner(user, version.rule)
    data_class = version.definition["data_class"]
    scorer = Scorer(with_version(live.current().ruleset, version), {data_class})
    started = time.thread_time()
    for _number, record in read_labelled(lines):
        scorer.add(record)
    counts = scorer.by_type[data_class]
    if not scorer.texts:
        raise Refused(_("The file has no lines."))
    score = _score(Evaluation.Kind.FILE, scorer.texts, counts, started)
    with exclusive():
        if not version.is_unchanged():
            raise Refused(_("The version changed while the file was read. Upload it again."))
        version.evaluations.filter(kind=Evaluation.Kind.FILE).delete()
        version.evaluations.add(score, bulk=False)
        changelog.record(user, version, "measured on a file", after=msgspec.structs.asdict(counts))
    return score


def _touched(
    changed: list[RuleSpec], rules: dict[str, RuleSpec], versions: Iterable[RuleVersion | int]
) -> Iterator[tuple[int, RuleSpec, str]]:
    """Only a sample in which a changed rule finds something, before or after, can have a new result."""
    probe = Ruleset(changed)
    samples = Sample.objects.filter(versions__in=versions, deleted_at=None)
    for pk, slug, marked in samples.values_list("pk", "rule__slug", "text"):
        if slug in rules and probe.find(parse_sample(marked)[0]):
            yield pk, rules[slug], marked


def _run(
    kind: str, ruleset: Ruleset, rule: RuleSpec, texts: Sequence[str]
) -> tuple[list[SampleResult], Evaluation]:
    started = time.thread_time()
    results = [run_sample(ruleset, rule, text) for text in texts]
    return results, _score(kind, len(texts), total(results), started)


def _score(kind: str, texts: int, counts: Counts, started: float) -> Evaluation:
    return Evaluation(
        kind=kind,
        texts=texts,
        precision=counts.precision,
        recall=counts.recall,
        milliseconds=(time.thread_time() - started) * 1000,
        **msgspec.structs.asdict(counts),
    )


def _result(outcome: SampleResult, before: Ruleset, after: Ruleset) -> StoredResult:
    was, now = (
        [(f.start, f.end, f.rule.data_class) for f in rs.find(outcome.text)] for rs in (before, after)
    )
    return {"passed": outcome.passed, "found": outcome.found, "before": was, "after": now}


def _listed(slugs: set[str]) -> str:
    return ", ".join(sorted(slugs)[:10]) + ("…" if len(slugs) > 10 else "")
