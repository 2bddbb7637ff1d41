"""Whether people have done their part: the inventory, and the rules' owners and samples."""

from collections import defaultdict
from collections.abc import Iterable

from django.conf import settings
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from gateway_project.audit.sealing import verification
from gateway_project.golive.report import Result, check
from gateway_project.signin.policy import weakly_protected
from masking.evaluate import run_sample
from rules.inventory.gaps import GapKind, open_gaps
from rules.models import Rule, Sample
from rules.releases.live import LiveRelease

REVIEW = (GapKind.UNREVIEWED, GapKind.STALE)


def live_samples(**rule_filter: str) -> Iterable[tuple[str, int, str]]:
    """Rule ID, version and marked text. Authorised samples are among them, so the text is never reported."""
    versions = Rule.objects.filter(**rule_filter).values("live")
    kept = Sample.objects.filter(versions__in=versions, deleted_at=None)
    return kept.values_list("rule__slug", "versions__number", "text")


@check(
    "entry-points-classified",
    gettext_lazy("Every entry point is described and classified, as the live release serves it"),
    gettext_lazy("Close each gap in the admin, under Inventory, and have an approver publish a release."),
)
def entry_points_classified(release: LiveRelease, result: Result) -> None:
    for gap in open_gaps():
        if gap.kind not in REVIEW:
            result.fail(f"{gap.slug}: {gap.text}")
    switched_on = [slug for slug, policy in release.entry_points.items() if policy.enabled]
    result.note(_("Entry points that are switched on: %(slugs)s."), slugs=", ".join(switched_on) or "0")


@check(
    "entry-points-reviewed",
    gettext_lazy("Every entry point has a current sign-off"),
    gettext_lazy("Have someone in the Compliance group sign each one off, under Inventory."),
)
def entry_points_reviewed(release: LiveRelease, result: Result) -> None:
    for gap in open_gaps():
        if gap.kind in REVIEW:
            result.fail(f"{gap.slug}: {gap.text}")


@check(
    "rules-owned",
    gettext_lazy("Every live rule has an owner"),
    gettext_lazy("Give each of these rules an owner whose account is active, under Rules."),
)
def rules_owned(release: LiveRelease, result: Result) -> None:
    stored = {rule.slug: rule for rule in Rule.objects.select_related("owner")}
    by_package = 0
    for served in release.ruleset.rules:
        rule = stored.get(served.id)
        if rule is None or not rule.owner_name:
            result.fail(_("%(rule)s has no owner."), rule=served.id)
        elif rule.owner is None:
            by_package += 1
        elif not rule.owner.is_active:
            result.fail(_("%(rule)s: its owner's account is switched off."), rule=served.id)
    text = _("Live rules: %(all)s. Built in, and owned by the package: %(n)s.")
    result.note(text, all=len(release.ruleset.rules), n=by_package)


@check(
    "strong-sign-in",
    gettext_lazy("Everyone who can approve, make keys or manage users has single sign-on or a second factor"),
    gettext_lazy("Have each of them open Second factor at the top of the admin, or take their role away."),
)
def strong_sign_in(release: LiveRelease, result: Result) -> None:
    for user in weakly_protected():
        result.fail(_("%(name)s signs in with a password alone."), name=user.username)


@check(
    "audit-intact",
    gettext_lazy("The audit and the change log match their seals"),
    gettext_lazy("Run `manage.py verify_audit`, and find out who could write to the database."),
)
def audit_intact(release: LiveRelease, result: Result) -> None:
    for problem in verification.problems():
        result.fail(problem)
    if settings.SECRET_KEY_IS_GENERATED and settings.AUDIT_SEAL_KEY == settings.SECRET_KEY:
        result.note(_("The seal key is in the data folder. Set AUDIT_SEAL_KEY, and keep it somewhere else."))


# Cheap enough to repeat whenever a stored run is shown.
QUICK = [entry_points_classified, entry_points_reviewed, rules_owned, strong_sign_in]


@check(
    "samples-pass",
    gettext_lazy("Every live rule has positive and negative samples, and they pass"),
    gettext_lazy("Make a new version of each of these rules, with samples that pass, and publish it."),
)
def samples_pass(release: LiveRelease, result: Result) -> None:
    samples = defaultdict(list)
    for slug, version, marked in live_samples():
        samples[slug, version].append(marked)
    for rule in release.ruleset.rules:
        outcomes = [run_sample(release.ruleset, rule, marked) for marked in samples[rule.id, rule.version]]
        if not any(outcome.expected for outcome in outcomes):
            result.fail(_("%(rule)s has no positive sample."), rule=rule.id)
        if all(outcome.expected for outcome in outcomes):
            result.fail(_("%(rule)s has no negative sample."), rule=rule.id)
        if failing := sum(not outcome.passed for outcome in outcomes):
            result.fail(_("%(rule)s: samples that fail: %(n)s."), rule=rule.id, n=failing)
    result.note(_("Samples run on the live release: %(n)s."), n=sum(map(len, samples.values())))
