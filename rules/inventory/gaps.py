"""What stands between the inventory and go-live. Each gap says what to do, and which step does it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto

from django.conf import settings
from django.db.models import TextChoices
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from masking.rule import Action
from rules.inventory import providers
from rules.inventory.cells import Cell, CellState
from rules.inventory.changes import label_of
from rules.inventory.labels import listed
from rules.inventory.models import SignOff
from rules.inventory.models.data_class import REFUSED_BY_PROTOCOL
from rules.inventory.models.entry_point import REQUIRED_FOR_REVIEW
from rules.inventory.overview import Row, overview
from rules.releases.policy import NEVER_SENT, SETTINGS


class GapKind(TextChoices):
    NO_PROVIDER = "no_provider", gettext_lazy("No provider")
    UNCLASSIFIED = "unclassified", gettext_lazy("Unclassified")
    INCOMPLETE = "incomplete", gettext_lazy("Incomplete record")
    CONTRADICTORY = "contradictory", gettext_lazy("Contradiction")
    PENDING = "pending", gettext_lazy("Awaiting approval")
    UNPUBLISHED = "unpublished", gettext_lazy("Not published")
    UNREVIEWED = "unreviewed", gettext_lazy("Not reviewed")
    STALE = "stale", gettext_lazy("Stale review")


class Remedy(Enum):
    """The steps to a sign-off, in order."""

    DESCRIBE = auto()
    CLASSIFY = auto()
    APPROVE = auto()
    PUBLISH = auto()
    SIGN_OFF = auto()


@dataclass(frozen=True)
class Gap:
    slug: str
    point_id: int
    kind: GapKind
    remedy: Remedy
    text: str
    setting: str = ""  # The setting or the data class that it is about, if it is about one.

    @classmethod
    def at(cls, row: Row, kind: GapKind, remedy: Remedy, text: str, setting: str = "") -> "Gap":
        return cls(row.point.slug, row.point.pk, kind, remedy, text, setting)

    @property
    def data_class(self) -> str:
        return "" if self.setting in SETTINGS else self.setting


def open_gaps() -> list[Gap]:
    return [gap for row in overview().rows for gap in gaps_of(row)]


def gaps_of(row: Row) -> list[Gap]:
    review = _review(row) if row.point.enabled else None
    return obstacles_to_review(row) + ([review] if review else [])


def is_reviewed(row: Row) -> bool:
    return _review(row) is None


def obstacles_to_review(row: Row) -> list[Gap]:
    gaps = []
    if row.point.enabled:  # One that is switched off carries nothing.
        found = [*_record(row), *_recipients(row), *filter(None, (_class(row, cell) for cell in row.cells))]
        gaps = [_unless_proposed(row, gap) for gap in found]
    if row.live is None:
        text = _("It is in no live release. Have an approver publish one.")
        gaps.append(Gap.at(row, GapKind.UNPUBLISHED, Remedy.PUBLISH, text))
    elif row.unpublished:
        text = _("Have an approver publish a release, for: %(changes)s.") % {
            "changes": "; ".join(row.unpublished)
        }
        gaps.append(Gap.at(row, GapKind.UNPUBLISHED, Remedy.PUBLISH, text))
    return gaps


def _unless_proposed(row: Row, gap: Gap) -> Gap:
    """Once a change to its setting is proposed, a gap only waits for the second person."""
    if proposal := row.proposals.get(gap.setting):
        text = _("Awaiting approval: %(change)s.") % {"change": proposal.summary}
        return replace(gap, kind=GapKind.PENDING, remedy=Remedy.APPROVE, text=text)
    return gap


def _class(row: Row, cell: Cell) -> Gap | None:
    kind, remedy = GapKind.CONTRADICTORY, Remedy.CLASSIFY
    if cell.code in NEVER_SENT and not cell.detectors:
        text = _("%(name)s may never reach the model, but no live rule detects it. Publish a rule for it.")
    elif cell.is_unclassified:
        kind = GapKind.UNCLASSIFIED
        text = _("%(name)s has no live detector. Add a rule for it, or classify it as not onboarded.")
    elif cell.code in REFUSED_BY_PROTOCOL and cell.source_fields:
        remedy = Remedy.DESCRIBE
        text = _(
            "%(fields)s is listed as %(name)s, which the protocol refuses. If it is pasted in as text, "
            "list the data classes that the text holds instead."
        )
    elif not cell.is_fixed and cell.chosen in (Action.REPLACE, Action.BLOCK) and not cell.detectors:
        text = _(
            "%(name)s is classified as protected, but no live rule detects it, so it leaves as it is. "
            "Add a rule for it, or classify it as not onboarded."
        )
    elif cell.state == CellState.NOT_ONBOARDED and cell.exposed and not cell.source_fields:
        remedy = Remedy.DESCRIBE
        text = _(
            "%(name)s left unprotected, yet no source field lists it. "
            "Protect it, or record where it comes from."
        )
    else:
        return None
    words = {"name": row.names[cell.code], "fields": listed(cell.source_fields)}
    return Gap.at(row, kind, remedy, text % words, cell.code)


def _record(row: Row) -> Iterator[Gap]:
    if missing := [label_of(name) for name in REQUIRED_FOR_REVIEW if not getattr(row.point, name)]:
        text = _("Fill in: %(fields)s.") % {"fields": listed(missing)}
        yield Gap.at(row, GapKind.INCOMPLETE, Remedy.DESCRIBE, text)
    if not row.fields:
        yield Gap.at(row, GapKind.INCOMPLETE, Remedy.DESCRIBE, _("List at least one source field."))


def _recipients(row: Row) -> Iterator[Gap]:
    """Where the policy names models or providers that the settings don't offer."""
    point = row.point
    if providers.is_cut_off(row.approved):
        text = _("None of its providers is configured, so every request fails. Allow one of: %(names)s.")
        text %= {"names": listed(map(providers.with_host, providers.configured()))}
        yield Gap.at(row, GapKind.NO_PROVIDER, Remedy.DESCRIBE, text, "providers")
        return
    served = providers.models_of(point.providers)
    contradictions = [
        (
            "providers",
            [name for name in point.providers if name not in settings.UPSTREAMS],
            _("It allows %(names)s, which UPSTREAMS doesn't hold. Correct one of the two."),
        ),
        (
            "allowed_models",
            [model for model in point.allowed_models if model not in settings.ALLOWED_MODELS],
            _("It allows %(names)s, which ALLOWED_MODELS doesn't hold. Correct one of the two."),
        ),
        (
            "providers",
            [model for model in point.allowed_models if model in {*settings.ALLOWED_MODELS} - served],
            _("It allows %(names)s, which none of its providers serves. Correct one of the two."),
        ),
    ]
    for setting, names, text in contradictions:
        if names:
            yield Gap.at(
                row, GapKind.CONTRADICTORY, Remedy.DESCRIBE, text % {"names": listed(names)}, setting
            )


def _review(row: Row) -> Gap | None:
    if row.sign_off is None:
        text = _("Nobody has reviewed it. Have a reviewer sign it off.")
        return Gap.at(row, GapKind.UNREVIEWED, Remedy.SIGN_OFF, text)
    cause = _why_stale(row, row.sign_off)
    return Gap.at(row, GapKind.STALE, Remedy.SIGN_OFF, cause) if cause else None


def _why_stale(row: Row, sign_off: SignOff) -> str:
    if sign_off.revision != row.point.revision:
        return _("It was edited after its sign-off. Review it again.")
    if sign_off.valid_until < timezone.localdate():
        return _("Its sign-off expired after %(day)s. Review it again.") % {"day": sign_off.valid_until}
    hosts = providers.hosts(sign_off.providers)
    if moved := [name for name, host in hosts.items() if host != sign_off.providers[name]]:
        text = _(
            "Since its sign-off, a provider's name has come to mean another host: %(names)s. Review it again."
        )
        return text % {"names": listed(map(providers.with_host, moved))}
    unprotected = [cell for cell in row.cells if not cell.is_protected]
    if lost := [row.names[cell.code] for cell in unprotected if cell.code in sign_off.protected]:
        return _("Protected at its sign-off, and no longer: %(names)s. Review it again.") % {
            "names": listed(lost)
        }
    if idle := [row.names[c.code] for c in unprotected if c.code in sign_off.undetected and c.detectors]:
        text = _("Detectable since its sign-off, but still not onboarded: %(names)s. Review it again.")
        return text % {"names": listed(idle)}
    return ""
