"""What stands between the inventory and go-live. Each text says what to do."""

from collections.abc import Iterator
from dataclasses import dataclass

from django.conf import settings
from django.db.models import TextChoices
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from masking.rule import Action
from rules.inventory.cells import Cell, CellState
from rules.inventory.changes import label_of
from rules.inventory.models.data_class import REFUSED_BY_PROTOCOL
from rules.inventory.models.entry_point import REQUIRED_FOR_REVIEW
from rules.inventory.overview import Row, overview


class GapKind(TextChoices):
    UNCLASSIFIED = "unclassified", gettext_lazy("Unclassified")
    INCOMPLETE = "incomplete", gettext_lazy("Incomplete record")
    CONTRADICTORY = "contradictory", gettext_lazy("Contradiction")
    UNPUBLISHED = "unpublished", gettext_lazy("Not published")
    UNREVIEWED = "unreviewed", gettext_lazy("Not reviewed")
    STALE = "stale", gettext_lazy("Stale review")


@dataclass(frozen=True)
class Gap:
    slug: str
    kind: GapKind
    text: str
    data_class: str = ""


def open_gaps() -> list[Gap]:
    return [gap for row in overview().rows for gap in gaps_of(row)]


def gaps_of(row: Row) -> list[Gap]:
    review = [Gap(row.point.slug, kind, text) for kind, text in _review(row)] if row.point.enabled else []
    return obstacles_to_review(row) + review


def is_reviewed(row: Row) -> bool:
    return not any(_review(row))


def obstacles_to_review(row: Row) -> list[Gap]:
    slug, gaps = row.point.slug, []
    if row.point.enabled:  # One that is switched off carries nothing.
        gaps += [Gap(slug, kind, text, cell.code) for cell in row.cells for kind, text in _class(cell)]
        gaps += [Gap(slug, kind, text) for kind, text in _record(row)]
    if row.live is None:
        gaps.append(
            Gap(slug, GapKind.UNPUBLISHED, _("It is in no live release. Have an approver publish one."))
        )
    elif row.unpublished:
        text = _("Have an approver publish a release, for: %(changes)s.")
        gaps.append(Gap(slug, GapKind.UNPUBLISHED, text % {"changes": "; ".join(row.unpublished)}))
    return gaps


def _class(cell: Cell) -> Iterator[tuple[GapKind, str]]:
    kind, text = GapKind.CONTRADICTORY, ""
    if cell.is_unclassified:
        kind = GapKind.UNCLASSIFIED
        text = _("%(code)s has no live detector. Add a rule for it, or classify it as not onboarded.")
    elif cell.code in REFUSED_BY_PROTOCOL:
        if cell.source_fields:
            text = _(
                "%(fields)s is listed as %(code)s, which the protocol refuses. If it is pasted in as text, "
                "list the data classes that the text holds instead."
            )
    elif cell.chosen in (Action.REPLACE, Action.BLOCK) and not cell.detectors:
        text = _(
            "%(code)s is classified as protected, but no live rule detects it, so it leaves as it is. "
            "Add a rule for it, or classify it as not onboarded."
        )
    elif cell.state == CellState.NOT_ONBOARDED and cell.exposed and not cell.source_fields:
        text = _(
            "%(code)s left unprotected, yet no source field lists it. "
            "Protect it, or record where it comes from."
        )
    if text:
        yield kind, text % {"code": cell.code, "fields": ", ".join(cell.source_fields)}


def _record(row: Row) -> Iterator[tuple[GapKind, str]]:
    if missing := [label_of(name) for name in REQUIRED_FOR_REVIEW if not getattr(row.point, name)]:
        yield GapKind.INCOMPLETE, _("Fill in: %(fields)s.") % {"fields": ", ".join(missing)}
    if not row.fields:
        yield GapKind.INCOMPLETE, _("List at least one source field.")
    if unknown := [model for model in row.point.allowed_models if model not in settings.ALLOWED_MODELS]:
        text = _("It allows %(models)s, which ALLOWED_MODELS doesn't hold. Correct one of the two.")
        yield GapKind.CONTRADICTORY, text % {"models": ", ".join(unknown)}


def _review(row: Row) -> Iterator[tuple[GapKind, str]]:
    sign_off = row.sign_off
    if sign_off is None:
        yield GapKind.UNREVIEWED, _("Nobody has reviewed it. Have a reviewer sign it off.")
    elif sign_off.revision != row.point.revision:
        yield GapKind.STALE, _("It was edited after its sign-off. Review it again.")
    elif sign_off.valid_until < timezone.localdate():
        yield (
            GapKind.STALE,
            _("Its sign-off expired after %(day)s. Review it again.") % {"day": sign_off.valid_until},
        )
    elif lost := [c.code for c in row.cells if c.code in sign_off.protected and not c.is_protected]:
        text = _("Protected at its sign-off, and no longer: %(codes)s. Review it again.")
        yield GapKind.STALE, text % {"codes": ", ".join(lost)}
    elif idle := [
        c.code for c in row.cells if c.code in sign_off.undetected and c.detectors and not c.is_protected
    ]:
        text = _("Detectable since its sign-off, but still not onboarded: %(codes)s. Review it again.")
        yield GapKind.STALE, text % {"codes": ", ".join(idle)}
