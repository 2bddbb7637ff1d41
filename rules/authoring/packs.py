"""Rule packs out and in. An import only ever makes drafts."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

from django.utils.translation import gettext as _
from msgspec.structs import replace

from masking.errors import RuleError
from masking.packs.loader import builtin_rules, dump_pack, parse_pack
from masking.rule import RuleSpec
from rules.authoring import drafts, history, validation, wording
from rules.authoring.diffs import Difference, differences
from rules.authoring.drafts import Content
from rules.common.access import Actor
from rules.common.credentials import Guard
from rules.common.errors import Refused
from rules.common.locking import exclusive_in_bulk
from rules.inventory.models import DataClass
from rules.models import Origin, Rule, RuleVersion, Sample, State
from rules.models.definitions import definition_of

MAX_BYTES = 8 * 2**20
MAX_RULES = 2000
MAX_SAMPLES = 30_000
REASON = "Imported"


@dataclass(frozen=True)
class Step:
    """One draft that an import would write."""

    content: Content
    base: RuleVersion | None
    differences: list[Difference]
    warnings: list[str]


def live_rules() -> list[RuleSpec]:
    """With their owners and synthetic samples. Authorised samples never leave."""
    rules = Rule.objects.exclude(live=None).select_related("live__rule", "owner")
    texts = _texts([rule.live for rule in rules if rule.live])
    return [
        replace(
            rule.live.engine_rule(),
            owner=rule.owner_name,
            samples=tuple(texts[rule.live.pk, Origin.SYNTHETIC]),
        )
        for rule in rules
        if rule.live
    ]


def export() -> str:
    return dump_pack(live_rules())


def decode(data: bytes) -> str:
    if len(data) > MAX_BYTES:
        raise Refused(_("The file is over %(limit)d MB. Split it.") % {"limit": MAX_BYTES >> 20})
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise Refused(_("A rule pack is TOML in UTF-8. Save the file in that encoding.")) from None


def preview(user: Actor | None, text: str) -> list[Step]:
    """The drafts that the pack would make, or Refused with its problems. Writes nothing."""
    incoming = _parse(text)
    versions = RuleVersion.objects.filter(rule__slug__in=[rule.id for rule in incoming])
    by_rule = defaultdict(list)
    for version in versions.select_related("rule").defer("definition", "results").order_by("number"):
        by_rule[version.rule.slug].append(version)
    keys = [history.starting_point(versions).pk for versions in by_rule.values()]
    bases = {v.rule.slug: v for v in RuleVersion.objects.filter(pk__in=keys).select_related("rule")}
    texts = _texts(list(bases.values()))
    shipped = {text for rule in builtin_rules() for text in rule.samples}
    guard = Guard()
    served = {rule.id: _comparable(rule) for rule in live_rules()}

    classes = DataClass.names()

    steps, problems = [], []
    for rule in incoming:
        base = bases.get(rule.id)
        synthetic, authorised = (texts[base.pk if base else 0, origin] for origin in Origin)
        before = _comparable(replace(base.engine_rule(), samples=tuple(synthetic))) if base else None
        after = _comparable(rule)
        if after == served.get(rule.id) or (
            after == before and base and (base.is_open or base.awaits_release)
        ):
            continue
        content = Content(rule, authorised)
        found = _obstacle(user, base) or [
            f"{wording.FIELDS.get(field, field)}: {message}"
            for field, message in validation.problems(content, guard, shipped.union(synthetic, authorised))
        ]
        problems += [f"{rule.id}: {problem}" for problem in found]
        if len(problems) >= validation.MAX_PROBLEMS:
            break
        steps.append(
            Step(
                content, base, list(differences(before, after, classes)), list(_warnings(rule, base, classes))
            )
        )
    if problems:
        raise Refused(*problems)
    return steps


def apply(user: Actor | None, steps: list[Step], reason: str = "") -> list[RuleVersion]:
    with exclusive_in_bulk():
        return drafts.save_all(user, [(step.content, step.base) for step in steps], reason or REASON)


def _parse(text: str) -> list[RuleSpec]:
    try:
        rules = parse_pack(text)
    except RuleError as error:
        raise Refused(
            _("The file can't be imported."), ": ".join(filter(None, [error.rule_id, wording.advice(error)]))
        ) from None
    if not 0 < len(rules) <= MAX_RULES:
        raise Refused(_("A pack holds 1 to %(limit)s [[rules]] tables.") % {"limit": MAX_RULES})
    if sum(len(rule.samples) for rule in rules) > MAX_SAMPLES:
        raise Refused(_("A pack holds at most %(limit)s samples. Split it.") % {"limit": MAX_SAMPLES})
    return rules


def _obstacle(user: Actor | None, base: RuleVersion | None) -> list[str]:
    if not drafts.may_save(user, base):
        return [_("Only its owner can change it.")]
    if base and base.state == State.SUBMITTED:
        return [_("A version of it is waiting for approval. Withdraw that first.")]
    return []


def _warnings(rule: RuleSpec, base: RuleVersion | None, classes: Collection[str]) -> Iterator[str]:
    if base and base.state == State.DRAFT:
        yield _("It replaces the open draft %(version)s.") % {"version": base}
    elif base and rule.version < base.number:
        message = _("The file has v%(theirs)s, and v%(ours)s is newer. It may undo a colleague's changes.")
        yield message % {"theirs": rule.version, "ours": base.number}
    if rule.data_class not in classes:
        yield _("It adds the data class %(code)s. Check the spelling.") % {"code": rule.data_class}


def _comparable(rule: RuleSpec) -> dict[str, Any]:
    return definition_of(rule) | {"samples": sorted(set(rule.samples))}


def _texts(versions: list[RuleVersion]) -> defaultdict[tuple[int, str], list[str]]:
    texts = defaultdict(list)
    samples = Sample.objects.filter(versions__in=versions, deleted_at=None)
    for version, origin, text in samples.values_list("versions", "origin", "text"):
        texts[version, origin].append(text)
    return texts
