"""Keeps the database's built-in rules in step with the installed package."""

import gc
import time
from contextlib import suppress

from msgspec.structs import replace

from masking.packs.loader import builtin_rules
from masking.rule import RuleSpec
from rules.authoring import evaluation, history, publishing
from rules.authoring.drafts import Content
from rules.common import changelog
from rules.common.errors import NewerRelease, ReleaseError
from rules.common.locking import exclusive
from rules.inventory.models import DataClass
from rules.inventory.snapshot import adopt_first_providers, install_defaults
from rules.models import Evaluation, Release, Rule, RuleVersion, Sample, State
from rules.models.definitions import abridged, definition_of, fingerprint
from rules.releases import nodes, plans, release_format

REASON = "Built-in rules of the installed package"
_REMOVED = "removed"  # The package digest of a rule that the package no longer ships.


def install() -> None:
    """Acts only on rules that the package has changed since the last call, so a rollback outlasts a restart.

    It publishes nothing else: approved versions and new classifications still wait for an approver. While a
    running node could not read the new rules it does nothing, and `Upgrade` tries again.
    """
    install_defaults()
    package = _package()
    if _is_live_release_newer():
        return
    if not _outdated(package):
        with exclusive():
            _publish([])
    elif not nodes.lacking(_features(package)):
        _install(package)
        # A server installs in its own process. Running every sample has filled the patterns' caches.
        release_format.compile_rules.cache_clear()
        gc.collect()


class Upgrade:
    """A worker's part in a rolling upgrade. Its background job calls `refresh` as often as it likes."""

    def __init__(self) -> None:
        self._due_at = 0.0
        self._is_finished = False
        self._package = fingerprint(sorted(map(_digest, builtin_rules())))

    def refresh(self) -> None:
        """Says that this worker runs, and installs its built-in rules once it has to wait no longer."""
        if time.monotonic() < self._due_at:
            return
        # Never again once it is done, or an old worker would take back the rules of the next upgrade.
        self._is_finished = self._is_finished or not _outdated(_package()) or _is_live_release_newer()
        nodes.report(self._package, waits_with=() if self._is_finished else _features(_package()))
        self._due_at = time.monotonic() + nodes.REPORT_SECONDS
        if not self._is_finished and not nodes.running().exclude(package=self._package).exists():
            install()


def _package() -> dict[str, RuleSpec]:
    return {rule.id: rule for rule in builtin_rules()}


def _features(package: dict[str, RuleSpec]) -> set[str]:
    return release_format.features_of(map(definition_of, package.values()))


def _is_live_release_newer() -> bool:
    """An old node that restarts after an upgrade must not replace what it can't read."""
    with suppress(ReleaseError, Release.DoesNotExist):
        try:
            release_format.rules_of(Release.objects.latest("number"))
        except NewerRelease:
            return True
    return False


def _install(package: dict[str, RuleSpec]) -> None:
    bare = (replace(package[slug], owner="", samples=()) for slug in sorted(package))
    ruleset = release_format.compile_rules(tuple(bare), ())
    scores = {slug: evaluation.of_package(package[slug], ruleset) for slug in _outdated(package) & {*package}}
    with exclusive():
        known = Rule.objects.in_bulk(field_name="slug")
        versions = []
        for slug in sorted(_outdated(package)):
            if slug not in package:
                versions += _withdraw(known[slug])
            else:
                versions.append(_ship(package[slug], known.get(slug), scores.get(slug)))
        _publish([version for version in versions if version.state == State.APPROVED])


def _publish(incoming: list[RuleVersion]) -> None:
    adopted = adopt_first_providers()
    if incoming or adopted:
        base = Release.objects.first()
        plan = plans.plan_with(base, incoming, {**publishing.classifications_of(base), **adopted})
        plan.compile()
        publishing.store(plan, None, REASON)


def _digest(rule: RuleSpec) -> str:
    return fingerprint([definition_of(rule), rule.owner, rule.samples])


def _outdated(package: dict[str, RuleSpec]) -> set[str]:
    stored = Rule.objects.exclude(package_digest__in=["", _REMOVED]).values_list("slug", "package_digest")
    return {slug for slug, _ in set(stored) ^ {(slug, _digest(rule)) for slug, rule in package.items()}}


def _is_edited(rule: Rule) -> bool:
    approved = rule.versions.filter(state=State.APPROVED).order_by("-number")
    deciding = approved.filter(awaits_release=True).first() or rule.live or approved.first()
    return deciding is not None and not deciding.from_package


def _ship(shipped: RuleSpec, known: Rule | None, score: Evaluation | None) -> RuleVersion:
    rule = known or Rule(slug=shipped.id, data_class_id=shipped.data_class, description=shipped.description)
    rule.package_digest, rule.package_owner = _digest(shipped), shipped.owner
    DataClass.objects.get_or_create(code=shipped.data_class, defaults={"name": shipped.data_class})
    rule.save()
    if known:
        rule.versions.filter(state=State.DRAFT, from_package=True).delete()
    number = max(history.next_number(rule), shipped.version) if known else shipped.version
    samples = history.sample_rows({rule: Content(shipped).samples})[rule]
    version = RuleVersion(rule=rule, number=number, definition=definition_of(shipped))
    if known and _is_edited(known):
        _add(version, samples, "offered as a draft")
    else:
        _add(_approved(version, samples), samples, "upgraded" if known else "installed")
    if score:
        score.version = version
        score.save()
    return version


def _withdraw(rule: Rule) -> list[RuleVersion]:
    """An edited rule is its owner's to keep."""
    rule.package_digest = _REMOVED
    rule.save()
    if rule.live is None or _is_edited(rule):
        return []
    version = RuleVersion(
        rule=rule, number=history.next_number(rule), definition=rule.live.definition, retires=True
    )
    _add(_approved(version, []), [], "retired")
    return [version]


def _approved(version: RuleVersion, samples: list[Sample]) -> RuleVersion:
    plans.settle(version.rule.versions.filter(awaits_release=True))
    version.state = State.APPROVED
    version.digest = version.approved_digest = version.content_digest(sample.seal for sample in samples)
    return version


def _add(version: RuleVersion, samples: list[Sample], action: str) -> None:
    version.from_package, version.reason = True, REASON
    version.save()
    version.samples.add(*samples)
    before = abridged(version.rule.live.definition) if version.rule.live else None
    # Nobody typed the package's rules, so they need no check for credentials.
    changelog.append([changelog.entry(None, version, action, REASON, before, abridged(version.definition))])
