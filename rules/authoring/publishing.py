"""Publishing and rolling back."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from contextlib import suppress

from django.db.models import F
from django.utils.translation import gettext as _

from masking.rule import CREDENTIAL
from rules.authoring import evaluation
from rules.common import changelog
from rules.common.access import PUBLISH, Actor, require
from rules.common.errors import Refused, ReleaseError
from rules.common.locking import exclusive
from rules.inventory.models import DataClass
from rules.inventory.snapshot import snapshot
from rules.models import Release, Rule, RuleVersion, Sample, State
from rules.releases import plans, release_format
from rules.releases.plans import Plan
from rules.releases.policy import EntryPolicy


def next_release() -> Plan:
    waiting = RuleVersion.objects.filter(awaits_release=True).select_related("rule").order_by("pk")
    return plans.plan_with(Release.objects.first(), waiting, snapshot())


def rollback_to(target: Release) -> Plan:
    base = Release.objects.first()
    candidates = RuleVersion.objects.filter(state=State.APPROVED).values_list("pk", "rule__slug", "number")
    wanted = _versions_in(target)
    keys = [pk for pk, slug, number in candidates if wanted.get(slug) == number]
    versions = {v.rule.slug: v for v in RuleVersion.objects.filter(pk__in=keys).select_related("rule")}
    return Plan(base, versions, classifications_of(base))


def _versions_in(release: Release) -> Mapping[str, int]:
    """The digest covers the content and not the index, so the index only stands in for damaged content."""
    try:
        return {rule.id: rule.version for rule in release_format.rules_of(release)}
    except ReleaseError:
        return release.versions if isinstance(release.versions, dict) else {}


def publish(user: Actor | None, reason: str) -> Release:
    """Publishes every approved version and the inventory. With nothing new, returns the live release."""
    require(user is None or user.has_perm(PUBLISH))
    return _release(next_release, user, reason)


def roll_back(user: Actor, target: Release, reason: str) -> Release:
    require(user.has_perm(PUBLISH))
    return _release(lambda: rollback_to(target), user, reason, restores=target.number)


def _release(
    draw_up: Callable[[], Plan], user: Actor | None, reason: str, restores: int | None = None
) -> Release:
    """Checks without the lock, and starts again if someone else got in first."""
    while True:
        inputs, plan = _inputs(), draw_up()
        if plan.base and plan.changes_nothing and not plan.incoming:
            return plan.base
        _check(plan)
        with exclusive():
            if _inputs() == inputs:
                return store(plan, user, reason, restores)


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
    plans.settle(plan.incoming)
    before, after = ({slug: pair[side] for slug, pair in plan.changes.items()} for side in (0, 1))
    changelog.record(user, release, "rolled back" if restores else "published", reason, before, after)
    return release


def _inputs() -> object:
    """All that a plan depends on."""
    waiting = set(RuleVersion.objects.filter(awaits_release=True).values_list("pk"))
    return Release.objects.values_list("number").first(), waiting, snapshot()


def _check(plan: Plan) -> None:
    _check_approvals([*plan.versions.values(), *plan.incoming])
    if not any(rule.data_class == CREDENTIAL for rule in plan.rules):
        raise Refused(_("A release must have at least one credential rule, and this one would have none."))
    try:
        ruleset = plan.compile()
    except ReleaseError as error:
        raise Refused(_("These rules don't compile."), error.__cause__) from error
    # Each was checked when it was approved, but not against the others.
    if problems := evaluation.conflicts(plan, ruleset):
        raise Refused(*problems, _("Reject one of the approved versions, then publish the rest."))


def _check_approvals(versions: list[RuleVersion]) -> None:
    seals: defaultdict[int, list[str]] = defaultdict(list)
    samples = Sample.objects.filter(versions__in=versions).annotate(version=F("versions"))
    for sample in samples.iterator(500):
        seals[sample.version].append(sample.current_seal())
    for version in versions:
        digest = version.content_digest(seals[version.pk])
        if version.state != State.APPROVED or version.approved_digest != digest:
            message = _("%(version)s is not what was approved. Submit a new version of it.")
            raise Refused(message % {"version": version})
