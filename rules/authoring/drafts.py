"""Writing drafts. The form and the import both end here."""

from collections import defaultdict
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.utils import timezone
from django.utils.translation import gettext as _

from masking.rule import RuleSpec
from rules.authoring import erasure, history
from rules.common import changelog
from rules.common.access import ADD, Actor, may_edit, require, require_owner
from rules.common.errors import Refused
from rules.common.locking import exclusive
from rules.inventory.models import DataClass
from rules.models import Evaluation, Origin, Rule, RuleVersion, Sample, ShadowRun, State
from rules.models.definitions import abridged, definition_of


@dataclass(frozen=True, repr=False)
class Content:
    rule: RuleSpec  # With the synthetic samples.
    authorised: Sequence[str] = ()
    # For a data class that doesn't exist yet.
    class_name: str = ""
    chinese_class_name: str = ""

    @property
    def samples(self) -> list[history.SampleKey]:
        origins: dict[str, str] = dict.fromkeys(self.rule.samples, Origin.SYNTHETIC)
        origins |= dict.fromkeys(self.authorised, Origin.AUTHORISED)
        return [(origin, text) for text, origin in origins.items()]


DraftEdit = tuple[Content, RuleVersion | None]
_Authors = RuleVersion.authors.through
_Samples = RuleVersion.samples.through


def may_save(user: Actor | None, base: RuleVersion | None) -> bool:
    return user is None or (may_edit(user, base.rule) if base else user.has_perm(ADD))


def save(user: Actor | None, content: Content, base: RuleVersion | None) -> RuleVersion:
    """Saves content that rules.validation has passed. No user means an operator at the command line.

    `base` is the version as its editor saw it. A draft is changed in place, any other version gets a
    new draft after it, and none means a new rule.
    """
    return save_all(user, [(content, base)])[0]


def save_all(user: Actor | None, edits: Sequence[DraftEdit], reason: str = "") -> list[RuleVersion]:
    """All or nothing. In bulk, because on SQLite audit rows wait for this transaction."""
    require(all(may_save(user, base) for _content, base in edits))
    with exclusive():
        _add_classes(user, [content for content, _base in edits])
        rules = _add_rules(user, [content.rule for content, base in edits if base is None])
        bases = [base for _content, base in edits if base]
        _expect_unchanged(bases)
        before = _logged(bases)
        versions = []
        for content, base in edits:
            version = _draft_after(base) if base else RuleVersion(rule=rules[content.rule.id], number=1)
            version.definition = definition_of(content.rule)
            version.edited_at, version.from_package, version.results = timezone.now(), False, {}
            if base and not base.rule.live_id and version.headline != _headline(base.rule):
                Rule.objects.filter(pk=base.rule_id, live=None).update(**version.headline)
            versions.append(version)
        RuleVersion.objects.bulk_create(
            versions,
            update_conflicts=True,
            unique_fields=["pk"],
            update_fields=["definition", "edited_at", "from_package", "results"],
        )
        drafted = dict(zip(versions, edits, strict=True))
        _add_authors(user, drafted)
        _set_samples(drafted)
        Evaluation.objects.filter(version__in=versions).delete()
        ShadowRun.objects.filter(version__in=versions).delete()
        after = _logged(versions)
        changelog.record_all(
            changelog.entry(user, version, "draft saved", reason, before.get(base), after[version])
            for version, (_content, base) in drafted.items()
        )
    return versions


def discard(user: Actor, version: RuleVersion, reason: str) -> None:
    """A rule that never got beyond this draft goes with it."""
    rule = version.rule
    require_owner(user, rule)
    with exclusive():
        if not rule.versions.filter(pk=version.pk, state=State.DRAFT).exists():
            raise Refused(_("Only a draft can be discarded."))
        changelog.record(user, version, "draft discarded", reason, _logged([version])[version])
        version.delete()
        erasure.drop_unused(rule.samples.all())
        if not rule.versions.exists():
            rule.delete()


def _add_classes(user: Actor | None, contents: list[Content]) -> None:
    by_code = {content.rule.data_class: content for content in contents}
    for code in sorted(by_code.keys() - DataClass.objects.values_list("code", flat=True)):
        names = {"name": by_code[code].class_name or code, "chinese_name": by_code[code].chinese_class_name}
        data_class = DataClass(code=code, **names)
        try:
            data_class.full_clean()
        except ValidationError as error:
            raise Refused(*(f"{code}: {message}" for message in error.messages), field="new_class") from None
        data_class.save()
        changelog.record(user, data_class, "added", after={"code": code, **names})


def _add_rules(user: Actor | None, contents: list[RuleSpec]) -> dict[str, Rule]:
    if Rule.objects.filter(slug__in=[content.id for content in contents]).exists():
        raise Refused(_("Another rule has this ID. Choose a different one."), field="id")
    named = dict(User.objects.filter(username__in={c.owner for c in contents}).values_list("username", "pk"))
    rules = Rule.objects.bulk_create(
        Rule(
            slug=content.id,
            owner_id=user.pk if user else named.get(content.owner),
            data_class_id=content.data_class,
            description=content.description,
        )
        for content in contents
    )
    return {rule.slug: rule for rule in rules}


def _expect_unchanged(bases: list[RuleVersion]) -> None:
    stored = RuleVersion.objects.filter(pk__in=[base.pk for base in bases])
    if set(stored.values_list("pk", "state", "edited_at")) != {(b.pk, b.state, b.edited_at) for b in bases}:
        raise Refused(_("Someone changed this version while you were editing. Open it again in a new tab."))


def _headline(rule: Rule) -> dict[str, str]:
    return {"data_class": rule.data_class_id, "description": rule.description}


def _draft_after(base: RuleVersion) -> RuleVersion:
    if base.state == State.DRAFT:
        return copy(base)
    return RuleVersion(rule=base.rule, number=history.open_number(base.rule))


def _add_authors(user: Actor | None, drafted: dict[RuleVersion, DraftEdit]) -> None:
    # Work that nobody has approved keeps its authors when it is copied, or they could approve the copy.
    copies = {
        base.pk: v.pk for v, (_content, base) in drafted.items() if base and base.state != State.APPROVED
    }
    inherited = _Authors.objects.filter(ruleversion__in=list(copies)).values_list("ruleversion", "user")
    pairs = [(copies[base], author) for base, author in inherited] + [
        (v.pk, user.pk) for v in drafted if user
    ]
    links = (_Authors(ruleversion_id=version, user_id=author) for version, author in pairs)
    _Authors.objects.bulk_create(links, ignore_conflicts=True)


def _set_samples(drafted: dict[RuleVersion, DraftEdit]) -> None:
    rows = history.sample_rows(
        {version.rule: content.samples for version, (content, _base) in drafted.items()}
    )
    _Samples.objects.filter(ruleversion__in=list(drafted)).delete()
    _Samples.objects.bulk_create(
        _Samples(ruleversion_id=version.pk, sample_id=row.pk)
        for version in drafted
        for row in rows[version.rule]
    )
    erasure.drop_unused(Sample.objects.filter(rule__in=list(rows)))


def _logged(versions: list[RuleVersion]) -> dict[RuleVersion | None, dict[str, Any]]:
    """Samples stand in the log as their numbers."""
    samples = defaultdict(list)
    links = _Samples.objects.filter(ruleversion__in=versions).order_by("sample")
    for version, sample in links.values_list("ruleversion", "sample"):
        samples[version].append(sample)
    return {version: abridged(version.definition) | {"samples": samples[version.pk]} for version in versions}
