"""The one way to change an entry point. What weakens protection becomes a proposal instead."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import cast

from django.contrib.auth.models import User
from django.db.models import ProtectedError
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from rules.common import changelog, events
from rules.common.access import Actor, require_permission
from rules.common.errors import Refused
from rules.common.locking import exclusive
from rules.inventory import permissions
from rules.inventory.changes import FIELD, EntryPointEdit, FieldChange, changes_to, faults, values_of
from rules.inventory.labels import ClassNames
from rules.inventory.models import Classification, DataClass, EntryPoint, Proposal, SourceField
from rules.inventory.models.entry_point import DEFAULT_SLUG, RECORD_FIELDS
from rules.models import Change
from rules.releases.policy import SETTINGS
from rules.releases.serving import Serving, serving

# On SQLite a write holds up audit rows, and so replies. These keep it short.
MAX_AT_ONCE = 300
MAX_CHANGES = 10_000

LOGGED_AS = {
    Proposal.Status.APPROVED: gettext_noop("approved"),
    Proposal.Status.REJECTED: gettext_noop("rejected"),
    Proposal.Status.WITHDRAWN: gettext_noop("withdrawn"),
}


@dataclass
class Outcome:
    added: list[str] = field(default_factory=list)  # New entry points and data classes.
    applied: list[FieldChange] = field(default_factory=list)
    proposed: list[FieldChange] = field(default_factory=list)
    withdrawn: list[Proposal] = field(default_factory=list)


class Batch:
    """The writes of one action. Its entries go into the change log together, which is far quicker."""

    def __init__(self, user: Actor) -> None:
        self.user = user
        self.entries: list[Change] = []

    def log(self, point: EntryPoint, action: str, reason: str, changes: Sequence[FieldChange]) -> None:
        before, after = {c.key: c.before for c in changes}, {c.key: c.after for c in changes}
        self.entries.append(changelog.entry(self.user, point, action, reason, before, after))


@contextmanager
def batch(user: Actor) -> Iterator[Batch]:
    """A transaction under the governance lock. The change log's refusal of a credential undoes all of it."""
    with exclusive():
        yield (opened := Batch(user))
        changelog.record_all(opened.entries)


def save(user: Actor, edits: Sequence[EntryPointEdit], reason: str) -> Outcome:
    """Saves all of the edits, or none. Asking for the value on record withdraws a proposal to change it."""
    outcome, made = Outcome(), []
    with batch(user) as writes:
        stored = EntryPoint.objects.in_full().in_bulk([edit.slug for edit in edits], field_name="slug")
        names, first_providers = DataClass.names(), EntryPoint.objects.providers_to_start_with()
        pending = Proposal.objects.pending_by_setting(stored.values())
        for edit in edits:
            require_permission(user, permissions.EDIT if edit.revision else permissions.ADD)
            point = stored.get(edit.slug) or EntryPoint(slug=edit.slug, revision=0, providers=first_providers)
            require_revision(point, edit.revision)
            changes = changes_to(point, edit.values)
            require_valid(point, changes, names)
            waiting, unchanged = pending.get(point.pk, {}), edit.values.keys() - {c.key for c in changes}
            outcome.withdrawn += [proposal for key, proposal in waiting.items() if key in unchanged]
            direct = [change for change in changes if not change.needs_approval]
            held = [change for change in changes if change.needs_approval]
            if not point.pk:
                outcome.added.append(point.slug)
            if direct or not point.pk:
                write(writes, point, direct, reason)
            made += _propose(writes, point, held, reason)
            outcome.applied += direct
            outcome.proposed += held
        close(writes, outcome.withdrawn, Proposal.Status.WITHDRAWN, reason)
        announce(events.Kind.AWAITS_APPROVAL, made, user, permissions.DECIDE)
    return outcome


def change_of(proposal: Proposal) -> FieldChange:
    return FieldChange(proposal.setting, proposal.before, proposal.after)


def require_revision(point: EntryPoint, seen: int) -> None:
    if point.revision != seen:
        raise Refused(changed_meanwhile(point))


def changed_meanwhile(point: EntryPoint) -> str:
    text = _("Someone changed %(slug)s while you were looking at it. Open it afresh, and try again.")
    return text % {"slug": point.slug}


def require_valid(point: EntryPoint, changes: Sequence[FieldChange], names: ClassNames) -> None:
    for key, message in faults(point, changes, names):
        raise Refused(message, field=key)


def write(writes: Batch, point: EntryPoint, changes: Sequence[FieldChange], reason: str) -> None:
    """Stores changes that are approved or need no approval. The caller checks that."""
    action = gettext_noop("edited") if point.pk else gettext_noop("added")
    typed_slug = (
        [] if point.pk else [FieldChange("slug", "", point.slug)]
    )  # So that the change log checks it.
    changes = _unmarking_removed_tools(point, changes)
    after = {change.key: change.after for change in changes}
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
    writes.log(point, action, reason, [*typed_slug, *changes])


def close(writes: Batch, proposals: Sequence[Proposal], status: Proposal.Status, reason: str) -> None:
    """Ends pending proposals. The caller checks that the user may."""
    Proposal.objects.filter(pk__in=[proposal.pk for proposal in proposals]).update(
        status=status,
        decision_reason=reason,
        decided_by=writes.user.pk,
        decided_at=timezone.now(),
        rejection_unread=status == Proposal.Status.REJECTED,
    )
    for proposal in proposals:
        proposal.status = status
        writes.log(proposal.entry_point, LOGGED_AS[status], reason, [change_of(proposal)])


def announce(kind: events.Kind, proposals: Sequence[Proposal], user: Actor, permission: str = "") -> None:
    """One event for all that one action touched, so that an import doesn't send hundreds of messages."""
    if proposals:
        first = proposals[0]
        listing = f"{reverse('admin:inventory_proposal_changelist')}?status__exact={first.status}"
        proposers = {proposal.proposed_by_id for proposal in proposals} - {user.pk}
        url = listing if len(proposals) > 1 else ""
        events.announce(kind, first, user, permission=permission, user_ids=proposers, url=url)


def may_delete(point: EntryPoint, live: Serving) -> bool:
    """Deleting a published entry point and adding it again would lift its blocks with no second person."""
    return live.number is not None and point.slug not in {*live.entry_points, DEFAULT_SLUG}


def delete(user: Actor, point: EntryPoint, reason: str) -> None:
    require_permission(user, permissions.DELETE)
    with exclusive():
        if not may_delete(point, serving()):
            raise Refused(_("A published entry point stays on record. Switch it off instead."))
        changelog.record(user, point, gettext_noop("deleted"), reason, values_of(point), None)
        try:
            point.delete()
        except ProtectedError:
            raise Refused(_("Callers belong to this entry point. Switch it off instead.")) from None


def _unmarking_removed_tools(point: EntryPoint, changes: Sequence[FieldChange]) -> list[FieldChange]:
    """Otherwise a tool that was allowed again would be output only again, though nobody asked for that."""
    by_key = {change.key: change for change in changes}
    if "tools" in by_key:
        marked = by_key["output_tools"].after if "output_tools" in by_key else point.output_tools
        kept = [name for name in marked if name in by_key["tools"].after]
        if kept != marked:
            by_key["output_tools"] = FieldChange("output_tools", point.output_tools, kept)
    return list(by_key.values())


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


def _propose(writes: Batch, point: EntryPoint, changes: Sequence[FieldChange], reason: str) -> list[Proposal]:
    if not changes:
        return []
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
            proposed_by=cast(User, writes.user),
        )
        for change in fresh
    )
    if fresh:
        writes.log(point, gettext_noop("proposed"), reason, fresh)
    return proposals


def _supersede(point: EntryPoint, changes: Sequence[FieldChange]) -> None:
    """A proposal is about one step, from one value. It lapses when that setting moves."""
    if changes:
        keys = [change.key for change in changes]
        overtaken = Proposal.objects.pending().filter(entry_point=point, setting__in=keys)
        overtaken.update(status=Proposal.Status.SUPERSEDED, decided_at=timezone.now())
