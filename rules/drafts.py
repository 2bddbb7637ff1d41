"""Writing drafts. The form and the import both end here."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from django.contrib.auth.models import User
from django.db.models import Max
from django.utils import timezone
from django.utils.translation import gettext as _

from masking.rule import Rule as EngineRule
from rules import changelog, erasure
from rules.access import ADD, ASSIGN, EDIT, Actor, may_edit, require
from rules.definitions import abridged, definition_of
from rules.errors import Refused
from rules.inventory.models import DataClass
from rules.locking import exclusive
from rules.models import Origin, Rule, RuleVersion, Sample, ShadowRun, State


@dataclass(frozen=True, repr=False)
class Content:
    rule: EngineRule  # With the synthetic samples.
    authorised: Sequence[str] = ()
    class_name: str = ""  # For a data class that doesn't exist yet.

    @property
    def samples(self) -> list[tuple[str, str]]:
        origins: dict[str, str] = dict.fromkeys(self.rule.samples, Origin.SYNTHETIC)
        origins |= dict.fromkeys(self.authorised, Origin.AUTHORISED)
        return [(origin, text) for text, origin in origins.items()]


def may_save(user: Actor | None, base: RuleVersion | None) -> bool:
    return user is None or (may_edit(user, base.rule) if base else user.has_perm(ADD))


def save(user: Actor | None, content: Content, base: RuleVersion | None, reason: str = "") -> RuleVersion:
    """Saves content that rules.validation has passed.

    `base` is the version as its editor saw it. A draft is changed in place, any other version gets a
    new draft after it, and none means a new rule. No user means an operator at the command line.
    """
    require(may_save(user, base))
    with exclusive():
        _ensure_class(user, content)
        version = _draft_after(base) if base else _first_draft(user, content.rule)
        before = _logged(base) if base else None
        version.definition = definition_of(content.rule)
        version.edited_at, version.from_package, version.results = timezone.now(), False, {}
        version.save()
        if base and base.state != State.APPROVED:
            # Nobody has approved their work yet, so copying it doesn't make them a second person.
            version.authors.add(*base.authors.all())
        if user:
            version.authors.add(user.pk)
        version.samples.set(sample_rows(version.rule, content.samples))
        erasure.drop_unused(version.rule.samples.all())
        version.evaluations.all().delete()
        ShadowRun.objects.filter(version=version).delete()
        Rule.objects.filter(pk=version.rule_id, live=None).update(
            data_class=content.rule.data_class, description=content.rule.description
        )
        changelog.record(user, version, "draft saved", reason, before, _logged(version))
    return version


def discard(user: Actor, version: RuleVersion, reason: str) -> None:
    """A rule that never got beyond this draft goes with it."""
    rule = version.rule
    require(may_edit(user, rule))
    with exclusive():
        if not rule.versions.filter(pk=version.pk, state=State.DRAFT).exists():
            raise Refused(_("Only a draft can be discarded."))
        changelog.record(user, version, "draft discarded", reason, _logged(version))
        version.delete()
        erasure.drop_unused(rule.samples.all())
        if not rule.versions.exists():
            rule.delete()


def assign(user: Actor, rules: Iterable[Rule], owner: User, reason: str) -> None:
    require(user.has_perm(ASSIGN))
    if not owner.has_perm(EDIT):
        raise Refused(_("Choose someone who is in the group Rule owner."), field="owner")
    with exclusive():
        for rule in rules:
            before, rule.owner = rule.owner_name, owner
            rule.save(update_fields=["owner"])
            changelog.record(
                user, rule, "owner changed", reason, {"owner": before}, {"owner": rule.owner_name}
            )


def starting_point(versions: Iterable[RuleVersion]) -> RuleVersion:
    """Of one rule's versions: the one that people are working on, or else the live one, or else the last."""
    return max(
        versions,
        key=lambda v: (v.is_open and not v.from_package, v.awaits_release, v.rule.live_id == v.pk, v.number),
    )


def open_number(rule: Rule) -> int:
    """The number for a person's new version. People work on one version of a rule at a time."""
    if other := rule.versions.filter(state__in=[State.DRAFT, State.SUBMITTED], from_package=False).first():
        message = _("%(version)s is still open. Edit, discard or withdraw it first.")
        raise Refused(message % {"version": other})
    return next_number(rule)


def next_number(rule: Rule) -> int:
    return (rule.versions.aggregate(last=Max("number"))["last"] or 0) + 1


def sample_rows(rule: Rule, samples: Sequence[tuple[str, str]]) -> list[Sample]:
    rows = {(row.origin, row.text): row for row in rule.samples.filter(deleted_at=None)}
    new = {key: Sample.sealed(rule=rule, origin=key[0], text=key[1]) for key in samples if key not in rows}
    Sample.objects.bulk_create(new.values())
    rows |= new
    return [rows[key] for key in samples]


def _ensure_class(user: Actor | None, content: Content) -> None:
    code = content.rule.data_class
    data_class, is_new = DataClass.objects.get_or_create(
        code=code, defaults={"name": content.class_name or code}
    )
    if is_new:
        changelog.record(user, data_class, "added", after={"code": code, "name": data_class.name})


def _first_draft(user: Actor | None, content: EngineRule) -> RuleVersion:
    if Rule.objects.filter(slug=content.id).exists():
        raise Refused(_("Another rule has this ID. Choose a different one."), field="id")
    owner = user or User.objects.filter(username=content.owner).first()
    rule = Rule.objects.create(
        slug=content.id, owner_id=owner.pk if owner else None, data_class_id=content.data_class
    )
    return RuleVersion(rule=rule, number=1)


def _draft_after(base: RuleVersion) -> RuleVersion:
    if not base.is_unchanged():
        raise Refused(_("Someone changed this version while you were editing. Open it again in a new tab."))
    if base.state == State.DRAFT:
        return RuleVersion.objects.get(pk=base.pk)
    return RuleVersion(rule=base.rule, number=open_number(base.rule))


def _logged(version: RuleVersion) -> dict[str, Any]:
    return abridged(version.definition) | {"samples": list(version.samples.values_list("pk", flat=True))}
