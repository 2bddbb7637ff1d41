"""A rule's line of versions, and the sample rows that they share."""

from collections.abc import Iterable, Mapping, Sequence

from django.db.models import Max
from django.utils.translation import gettext as _

from rules.common.errors import Refused
from rules.models import Rule, RuleVersion, Sample, State

SampleKey = tuple[str, str]  # Origin and text.


def starting_point(versions: Iterable[RuleVersion]) -> RuleVersion:
    """Of one rule's versions: the one that people are working on, or else the live one, or else the last."""
    return max(
        versions,
        key=lambda v: (
            v.is_open and not v.from_package,
            v.awaits_release,
            v.rule.live_id == v.pk,
            not v.retires,
            v.number,
        ),
    )


def open_number(rule: Rule) -> int:
    """The number for a person's new version. People work on one version of a rule at a time."""
    if other := rule.versions.filter(state__in=[State.DRAFT, State.SUBMITTED], from_package=False).first():
        message = _("%(version)s is still open. Edit, discard or withdraw it first.")
        raise Refused(message % {"version": other})
    return next_number(rule)


def next_number(rule: Rule) -> int:
    return (rule.versions.aggregate(last=Max("number"))["last"] or 0) + 1


def sample_rows(wanted: Mapping[Rule, Sequence[SampleKey]]) -> dict[Rule, list[Sample]]:
    """Reuses each rule's rows, and adds those that are missing."""
    stored = Sample.objects.filter(rule__in=list(wanted), deleted_at=None)
    rows = {(row.rule_id, row.origin, row.text): row for row in stored}
    new = {
        (rule.pk, origin, text): Sample.sealed(rule_id=rule.pk, origin=origin, text=text)
        for rule, keys in wanted.items()
        for origin, text in keys
        if (rule.pk, origin, text) not in rows
    }
    Sample.objects.bulk_create(new.values())
    rows |= new
    return {rule: [rows[rule.pk, *key] for key in keys] for rule, keys in wanted.items()}
