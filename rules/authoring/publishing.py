"""Publishing and rolling back, and the one place that writes a release."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import timedelta
from typing import Any

from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from masking.rule import CREDENTIAL
from rules.authoring import evaluation
from rules.common import changelog, events
from rules.common.access import PUBLISH, Actor, require_permission
from rules.common.errors import Refused, ReleaseError
from rules.common.locking import exclusive
from rules.common.pages.binding import changed_meanwhile
from rules.inventory.models import DataClass
from rules.inventory.snapshot import snapshot
from rules.models import DetailsChange, Release, Rollback, Rule, RuleVersion, Sample, State
from rules.releases import nodes, plans, release_format
from rules.releases.plans import Plan
from rules.releases.policy import EntryPolicy

UNDO_WINDOW = timedelta(days=1)
_EVERYONE_CONCERNED = "rules.view_release"


def approved_details_changes() -> QuerySet[DetailsChange]:
    return DetailsChange.objects.filter(awaits_release=True).order_by("decided_at", "pk")


def next_release() -> Plan:
    waiting = RuleVersion.objects.filter(awaits_release=True).select_related("rule").order_by("pk")
    return plans.plan_with(Release.objects.first(), waiting, snapshot(), approved_details_changes())


def rollback_to(target: Release) -> Plan:
    base = Release.objects.first()
    candidates = RuleVersion.objects.filter(state=State.APPROVED).values_list("pk", "rule__slug", "number")
    wanted = _versions_in(target)
    keys = [pk for pk, slug, number in candidates if wanted.get(slug) == number]
    versions = {v.rule.slug: v for v in RuleVersion.objects.filter(pk__in=keys).select_related("rule")}
    return Plan(base, versions, classifications_of(base), plans.public_details_in(target))


def _versions_in(release: Release) -> Mapping[str, int]:
    """The digest covers the content and not the index, so the index only stands in for damaged content."""
    try:
        return {rule.id: rule.version for rule in release_format.rules_of(release)}
    except ReleaseError:
        return release.versions if isinstance(release.versions, dict) else {}


def publish(user: Actor | None, reason: str, seen: str | None = None) -> Release:
    """Publishes all approved work and the inventory. With nothing new, returns the live release.

    `seen` is the mark of the plan that the approver was shown.
    """
    if user:
        require_permission(user, PUBLISH)
    nodes.require_newest()

    def confirm(plan: Plan) -> None:
        if seen not in (None, plan.mark):
            raise Refused(changed_meanwhile())

    return _release(next_release, confirm, user, reason)


def may_undo_alone(target: Release) -> bool:
    """One approver may undo the newest release for a day. Undoing that in turn starts no new day."""
    newest_first = Release.objects.values_list("number", "restores", "published_at")
    if newest_first[0][0] != target.number + 1:
        return False
    confirmed = set(Rollback.objects.filter(state=State.APPROVED).values_list("base", flat=True))
    origins = (time for number, restores, time in newest_first if not restores or number - 1 in confirmed)
    return timezone.now() - next(origins) < UNDO_WINDOW


def roll_back(user: Actor, target: Release, reason: str) -> Release:
    """Undoes the newest release, on one approver's word."""
    require_permission(user, PUBLISH)

    def confirm() -> None:
        if not may_undo_alone(target):
            raise Refused(
                _("This goes back further than one approver may alone. Open the page again to ask.")
            )

    return restore(user, target, reason, confirm)


def restore(user: Actor, target: Release, reason: str, confirm: Callable[[], None]) -> Release:
    """`confirm` runs under the lock, just before the release is written, and may refuse."""
    return _release(lambda: rollback_to(target), lambda _plan: confirm(), user, reason, target.number)


def _release(
    draw_up: Callable[[], Plan],
    confirm: Callable[[Plan], None],
    user: Actor | None,
    reason: str,
    restores: int | None = None,
) -> Release:
    """Checks without the lock, and starts again if someone else got in first."""
    while True:
        inputs, plan = _inputs(), draw_up()
        if plan.base and plan.changes_nothing:
            return plan.base
        _check(plan)
        with exclusive():
            if _inputs() == inputs:
                confirm(plan)
                return store(plan, user, reason, restores)


def classifications_of(release: Release | None) -> Mapping[str, EntryPolicy]:
    """What a rollback or an upgrade carries over. The inventory stands in if the release can't be read."""
    if release:
        with suppress(ReleaseError):
            return release_format.entry_points_of(release)
        nodes.require_newest()
    return snapshot()


def store(plan: Plan, user: Actor | None, reason: str, restores: int | None = None) -> Release:
    """Call it under `exclusive()`, with a plan that compiles and whose base is still live."""
    nodes.require_readable(plan.features)
    content = plan.content
    release = Release.objects.create(
        number=plan.base.number + 1 if plan.base else 1,
        published_by_id=user.pk if user else None,
        reason=reason,
        restores=restores,
        versions=plan.numbers,
        changes=plan.changes,
        content=content,
        digest=release_format.digest_of(content),
    )
    Rule.objects.filter(slug__in=plan.changes.keys() - plan.versions.keys()).update(live=None)
    arriving = {slug: plan.versions[slug] for slug in plan.changes.keys() & plan.versions.keys()}
    # Someone may have deleted a class while only a draft or an old version named it.
    codes = {version.definition["data_class"] for version in arriving.values()}
    DataClass.objects.bulk_create([DataClass(code, code) for code in codes], ignore_conflicts=True)
    for slug, version in arriving.items():
        Rule.objects.filter(slug=slug).update(live=version, **version.headline)
    plans.settle(plan.incoming)
    DetailsChange.objects.filter(pk__in=[c.pk for c in plan.details_changes]).update(awaits_release=False)
    _tell(plan, release, user)
    return release


def _tell(plan: Plan, release: Release, user: Actor | None) -> None:
    before: dict[str, Any] = {slug: pair[0] for slug, pair in plan.changes.items()}
    after: dict[str, Any] = {slug: pair[1] for slug, pair in plan.changes.items()}
    was_public, is_public = set(plans.public_details_in(plan.base)), set(plan.public_details)
    drops_a_rule = None in after.values()
    if was_public != is_public:
        before["public details"], after["public details"] = len(was_public), len(is_public)
    changelog.record(
        user, release, "rolled back" if release.restores else "published", release.reason, before, after
    )
    if release.restores or (user and drops_a_rule) or is_public - was_public:
        events.announce(events.Kind.WEAKENED, release, user, permission=_EVERYONE_CONCERNED)


def _inputs() -> object:
    """All that a plan depends on."""
    waiting = set(RuleVersion.objects.filter(awaits_release=True).values_list("pk"))
    details_changes = list(approved_details_changes().values_list("pk"))
    return Release.objects.values_list("number").first(), waiting, details_changes, snapshot()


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
