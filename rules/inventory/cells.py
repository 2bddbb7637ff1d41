"""One data class at one entry point: what happens to it now, and what is on its way."""

from dataclasses import dataclass

from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _

from masking.rule import CREDENTIAL, Action
from rules.inventory.labels import ACTION_LABELS, describe_value
from rules.inventory.models import DataClass, Proposal
from rules.inventory.models.data_class import REFUSED_BY_PROTOCOL
from rules.releases.policy import NEVER_SENT, UNDECIDED, EntryPolicy


class CellState(TextChoices):
    """What the live release does."""

    REPLACE = Action.REPLACE.value, ACTION_LABELS[Action.REPLACE]
    BLOCK = Action.BLOCK.value, ACTION_LABELS[Action.BLOCK]
    NOT_ONBOARDED = Action.NOT_ONBOARDED.value, ACTION_LABELS[Action.NOT_ONBOARDED]
    REFUSED = "refused", _("Refused by the protocol")
    CLOSED = "closed", _("No traffic")


MEANINGS = {
    CellState.REPLACE: _("The model sees a placeholder."),
    CellState.BLOCK: _("The request is refused with 403, and nothing is sent."),
    CellState.NOT_ONBOARDED: _(
        "The values reach the provider unmasked. “Exposed” counts those that were found."
    ),
    CellState.REFUSED: _("The request is refused with 422. Pasted text is scanned like any other."),
    CellState.CLOSED: _("The entry point is switched off, or not published yet."),
}
# On its own, "not onboarded" reads as "not sent".
_SENT_UNMASKED = _("Not onboarded: sent unmasked")
SHORT_LABELS = {
    CellState.REPLACE: _("Replace"),
    CellState.NOT_ONBOARDED: _SENT_UNMASKED,
    CellState.REFUSED: _("Always refused"),
}


def state_of(code: str, live: EntryPolicy | None, has_detector: bool) -> CellState:
    if live is None or not live.enabled:
        return CellState.CLOSED
    if code in REFUSED_BY_PROTOCOL:
        return CellState.REFUSED
    if not has_detector:
        return CellState.NOT_ONBOARDED
    return CellState.BLOCK if code == CREDENTIAL else CellState(live.actions.get(code, Action.REPLACE))


@dataclass(slots=True)
class Cell:
    data_class: DataClass
    state: CellState
    detectors: int
    chosen: str  # An action, or UNDECIDED. It may not be published yet.
    unpublished: bool
    proposal: Proposal | None
    source_fields: list[str]
    hits: int
    exposed: int

    @property
    def code(self) -> str:
        return self.data_class.code

    @property
    def is_fixed(self) -> bool:
        return self.data_class.is_fixed

    @property
    def is_protected(self) -> bool:
        return self.state in (CellState.REPLACE, CellState.BLOCK)

    @property
    def is_accepted_exposure(self) -> bool:
        """A source field holds it, and two people agreed to send it as it is."""
        return (
            self.state == CellState.NOT_ONBOARDED
            and self.chosen == Action.NOT_ONBOARDED
            and bool(self.source_fields)
        )

    @property
    def is_unclassified(self) -> bool:
        has_choice = not self.is_fixed and self.code not in NEVER_SENT
        return has_choice and not self.detectors and self.chosen == UNDECIDED

    @property
    def label(self) -> str:
        return str(_SENT_UNMASKED if self.state == CellState.NOT_ONBOARDED else self.state.label)

    @property
    def short_label(self) -> str:
        return str(SHORT_LABELS.get(self.state, self.state.label))

    @property
    def chosen_label(self) -> str:
        return describe_value(self.code, self.chosen)
