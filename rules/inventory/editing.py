"""The one way to change an entry point. What weakens protection becomes a proposal instead."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import cast

from django.contrib.auth.models import User
from django.db.models import ProtectedError
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from masking.rule import Action
from rules.common import changelog
from rules.common.access import Actor, require
from rules.common.errors import Refused
from rules.common.locking import exclusive
from rules.inventory import permissions
from rules.inventory.changes import FIELD, EntryPointEdit, FieldChange, changes_to, values_of
from rules.inventory.labels import listed
from rules.inventory.models import Classification, DataClass, EntryPoint, Proposal, SourceField
from rules.inventory.models.data_class import BUILTIN, FIXED
from rules.inventory.models.entry_point import DEFAULT_SLUG, RECORD_FIELDS
from rules.releases.policy import NEVER_SENT, SETTINGS
from rules.releases.serving import Serving, serving

# On SQLite a write holds up audit rows, and so replies. These keep it short.
MAX_AT_ONCE = 300
MAX_CHANGES = 10_000


@dataclass
class Outcome:
    applied: list[FieldChange] = field(default_factory=list)
    proposed: list[FieldChange] = field(default_factory=list)


def save(user: Actor, edits: Sequence[EntryPointEdit], reason: str) -> Outcome:
    """All of the edits, or none."""
    outcome = Outcome()
    with exclusive():
        stored = EntryPoint.objects.in_full().in_bulk([edit.slug for edit in edits], field_name="slug")
        codes = set(DataClass.objects.values_list("code", flat=True))
        first_providers = EntryPoint.objects.providers_to_start_with()
        for edit in edits:
            require(user.has_perm(permissions.EDIT if edit.revision else permissions.ADD))
            point = stored.get(edit.slug) or EntryPoint(slug=edit.slug, revision=0, providers=first_providers)
            require_revision(point, edit.revision)
            changes = changes_to(point, edit.values)
            _check(changes, codes)
            check_lists(point, changes)
            direct = [change for change in changes if not change.needs_approval]
            held = [change for change in changes if change.needs_approval]
            if direct or not point.pk:
                write(user, point, direct, reason)
            _propose(user, point, held, reason)
            outcome.applied += direct
            outcome.proposed += held
    return outcome


def require_revision(point: EntryPoint, seen: int) -> None:
    if point.revision != seen:
        raise Refused(
            _("Someone changed %(slug)s while you were looking at it. Open it afresh, and try again.")
            % {"slug": point.slug}
        )


def write(user: Actor, point: EntryPoint, changes: Sequence[FieldChange], reason: str) -> None:
    """Asks nobody. Call it under `exclusive()`, with changes that are approved or need no approval."""
    action = gettext_noop("edited") if point.pk else gettext_noop("added")
    changes = _with_marks_of_removed_tools(point, changes)
    before, after = {c.key: c.before for c in changes}, {c.key: c.after for c in changes}
    columns = after.keys() & {*RECORD_FIELDS, *SETTINGS}
    for name in columns:
        setattr(point, name, after[name])
    point.revision += 1
    point.awaits_providers = False
    point.save()
    fields = {key for key in after if key.startswith(FIELD)}
    if fields:
        _write_fields(point, {key.removeprefix(FIELD): after[key] for key in fields})
    if codes := after.keys() - columns - fields:
        point.classifications.filter(data_class__in=codes).delete()
        Classification.objects.bulk_create(
            Classification(entry_point=point, data_class_id=code, action=after[code])
            for code in codes
            if after[code]
        )
    _supersede(point, [change for change in changes if change.is_setting])
    changelog.record(user, point, action, reason, before, after)


def may_delete(point: EntryPoint, live: Serving) -> bool:
    """Deleting a published entry point and adding it again would lift its blocks with no second person."""
    return live.number is not None and point.slug not in {*live.entry_points, DEFAULT_SLUG}


def delete(user: Actor, point: EntryPoint, reason: str) -> None:
    require(user.has_perm(permissions.DELETE))
    with exclusive():
        if not may_delete(point, serving()):
            raise Refused(_("A published entry point stays on record. Switch it off instead."))
        changelog.record(user, point, gettext_noop("deleted"), reason, values_of(point), None)
        try:
            point.delete()
        except ProtectedError:
            raise Refused(_("Callers belong to this entry point. Switch it off instead.")) from None


def _with_marks_of_removed_tools(point: EntryPoint, changes: Sequence[FieldChange]) -> list[FieldChange]:
    """Otherwise a tool that was allowed again would be output only again, and nobody would have asked."""
    by_key = {change.key: change for change in changes}
    if "tools" in by_key:
        marked = by_key["output_tools"].after if "output_tools" in by_key else point.output_tools
        kept = [name for name in marked if name in by_key["tools"].after]
        if kept != marked:
            by_key["output_tools"] = FieldChange("output_tools", point.output_tools, kept)
    return list(by_key.values())


def _check(changes: Sequence[FieldChange], codes: set[str]) -> None:
    for change in changes:
        if change.key in FIXED:
            raise Refused(_("%(code)s is always refused, so it can't be classified.") % {"code": change.key})
        if change.key in NEVER_SENT and change.after == Action.NOT_ONBOARDED:
            text = _("%(name)s may never reach the model. Choose to replace it or to block it.")
            raise Refused(text % {"name": BUILTIN[change.key]})
        if unknown := sorted(set(change.data_classes) - codes):
            raise Refused(_("There is no data class %(code)s.") % {"code": unknown[0]})


def check_lists(point: EntryPoint, changes: Sequence[FieldChange]) -> None:
    """Refuses changes that would leave no provider, or mark a tool that isn't allowed as output only."""
    after = {change.key: change.after for change in changes}
    if after.get("providers") == []:
        raise Refused(_("Allow at least one provider, or switch the entry point off."), field="providers")
    if stray := sorted({*after.get("output_tools", ())} - {*after.get("tools", point.tools)}):
        text = _("An output-only tool must also be an allowed tool. Allow these first: %(tools)s.")
        raise Refused(text % {"tools": listed(stray)}, field="output_tools")


def _write_fields(point: EntryPoint, wanted: dict[str, dict | None]) -> None:
    point.source_fields.filter(path__in=wanted).delete()
    kept = {path: value for path, value in wanted.items() if value}
    rows = SourceField.objects.bulk_create(
        SourceField(entry_point=point, path=path, description=value["description"])
        for path, value in kept.items()
    )
    link = SourceField.data_classes.through
    link.objects.bulk_create(
        link(sourcefield_id=row.pk, dataclass_id=code)
        for row in rows
        for code in kept[row.path]["data_classes"]
    )


def _propose(user: Actor, point: EntryPoint, changes: Sequence[FieldChange], reason: str) -> None:
    if not changes:
        return
    waiting = dict(Proposal.objects.pending().filter(entry_point=point).values_list("setting", "after"))
    fresh = [change for change in changes if waiting.get(change.key) != change.after]
    _supersede(point, fresh)
    proposals = Proposal.objects.bulk_create(
        Proposal(
            entry_point=point,
            setting=change.key,
            before=change.before,
            after=change.after,
            reason=reason,
            proposed_by=cast(User, user),
        )
        for change in fresh
    )
    log(user, proposals, gettext_noop("proposed"), reason)


def _supersede(point: EntryPoint, changes: Sequence[FieldChange]) -> None:
    """A proposal is about one step, from one value. It lapses when that setting moves."""
    if changes:
        keys = [change.key for change in changes]
        overtaken = Proposal.objects.pending().filter(entry_point=point, setting__in=keys)
        overtaken.update(status=Proposal.Status.SUPERSEDED, decided_at=timezone.now())


def log(user: Actor, proposals: Sequence[Proposal], action: str, reason: str) -> None:
    """One entry for proposals about one entry point."""
    if proposals:
        before, after = {p.setting: p.before for p in proposals}, {p.setting: p.after for p in proposals}
        changelog.record(user, proposals[0].entry_point, action, reason, before, after)
