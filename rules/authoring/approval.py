"""Draft -> submitted -> approved or rejected, with a second person in the middle."""

from typing import cast

from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from masking.rule import CREDENTIAL
from rules.authoring import evaluation, history
from rules.common import changelog, events
from rules.common.access import (
    APPROVE,
    Actor,
    may_edit,
    require,
    require_owner,
    require_permission,
    require_second_person,
)
from rules.common.errors import Refused
from rules.common.locking import exclusive
from rules.models import Rule, RuleVersion, State
from rules.releases import plans


def submit(user: Actor, version: RuleVersion, reason: str) -> None:
    require_owner(user, version.rule)
    _expect(version, State.DRAFT)
    report = evaluation.evaluate(version)
    with exclusive():
        _expect_unchanged(version)
        report.store()
        if not report.problems:
            _freeze(user, version, reason)
    if report.problems:
        raise Refused(*report.problems)


def retire(user: Actor, rule: Rule, reason: str) -> RuleVersion:
    """Submits a version that takes the rule out of the next release."""
    require_owner(user, rule)
    if rule.live is None:
        raise Refused(_("This rule isn't live, so there is nothing to retire."))
    others = Rule.objects.filter(data_class=CREDENTIAL, live__isnull=False).exclude(pk=rule.pk)
    if not others.exists():
        raise Refused(_("A release must have at least one credential rule, and this is the last."))
    version = RuleVersion(rule=rule, number=0, definition=rule.live.definition, retires=True)
    report = evaluation.evaluate(version)
    if report.problems:
        raise Refused(*report.problems)
    with exclusive():
        version.number = history.open_number(rule)
        version.save()
        report.store()
        _freeze(user, version, reason)
    return version


def approve(user: Actor, version: RuleVersion, digest: str, reason: str = "") -> None:
    """`digest` is that of the content which the approver was shown."""
    require_permission(user, APPROVE)
    _expect(version, State.SUBMITTED)
    report = evaluation.evaluate(version)  # The live rules may have changed since it was submitted.
    with exclusive():
        _expect_unchanged(version)
        require_second_person(user, version.author_ids())
        if not digest == version.digest == version.content_digest():
            raise Refused(_("This version isn't what was submitted, so it can't be approved."))
        if report.problems:
            raise Refused(*report.problems)
        report.store()
        plans.settle(version.rule.versions.filter(awaits_release=True))
        version.approved_digest, version.awaits_release = digest, True
        _decide(user, version, State.APPROVED, "approved", reason)


def reject(user: Actor, version: RuleVersion, reason: str) -> None:
    """An approver rejects, or the owner withdraws, at any time before the version is published."""
    require(user.has_perm(APPROVE) or may_edit(user, version.rule))
    with exclusive():
        undecided = RuleVersion.objects.filter(Q(state=State.SUBMITTED) | Q(awaits_release=True))
        if not undecided.filter(pk=version.pk).exists():
            raise _moved_on()
        plans.settle([version])
        version.refresh_from_db()
        authors = version.author_ids()
        if user.pk in authors or not user.has_perm(APPROVE):
            _decide(user, version, State.WITHDRAWN, "withdrawn", reason)
        else:
            _decide(user, version, State.REJECTED, "rejected", reason)
            events.announce(events.Kind.REJECTED, version, user, user_ids=[*authors, version.rule.owner_id])


def _freeze(user: Actor, version: RuleVersion, reason: str) -> None:
    version.authors.add(cast("int", user.pk))
    version.state, version.reason, version.digest = State.SUBMITTED, reason, version.content_digest()
    version.save()
    after = {"state": State.SUBMITTED, "digest": version.digest, "retires": version.retires}
    changelog.record(user, version, "submitted", reason, {"state": State.DRAFT}, after)
    events.announce(events.Kind.AWAITS_APPROVAL, version, user, permission=APPROVE)


def _decide(user: Actor, version: RuleVersion, state: State, action: str, reason: str) -> None:
    before = {"state": version.state}
    version.state, version.decision = state, reason
    version.decided_by_id, version.decided_at = user.pk, timezone.now()
    version.save()
    changelog.record(user, version, action, reason, before, {"state": state, "digest": version.digest})


def _expect(version: RuleVersion, state: State) -> None:
    version.refresh_from_db()
    if version.state != state:
        raise _moved_on()


def _expect_unchanged(version: RuleVersion) -> None:
    if not version.is_unchanged():
        raise _moved_on()


def _moved_on() -> Refused:
    return Refused(_("This version has moved on since you opened it. Go back and look at it again."))
