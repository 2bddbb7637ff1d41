"""What reaches the provider from one entry point, for an auditor who doesn't know the gateway's terms."""

from collections.abc import Sequence
from dataclasses import dataclass

from masking.rule import Action
from rules.inventory import providers
from rules.inventory.cells import Cell, CellState
from rules.inventory.labels import listed
from rules.inventory.models import Proposal
from rules.inventory.overview import Row


@dataclass
class Disclosure:
    """All of it describes the live release."""

    unmasked: list[tuple[Cell, Proposal | None]]  # Each with the decision that leaves it so, if there is one.
    replaced: str
    blocked: str
    providers: str
    tools: str
    output_tools: str


def disclosures(rows: Sequence[Row]) -> list[Disclosure | None]:
    """One for each row, in one query. An entry point that carries no traffic has None."""
    approved = Proposal.objects.filter(
        entry_point__in=[row.point.pk for row in rows],
        status=Proposal.Status.APPROVED,
        after=Action.NOT_ONBOARDED.value,
    )
    in_order = approved.select_related("proposed_by", "decided_by").order_by("decided_at", "pk")
    decisions = {(proposal.entry_point_id, proposal.setting): proposal for proposal in in_order}
    return [_disclosure(row, decisions) for row in rows]


def _disclosure(row: Row, decisions: dict[tuple[int, str], Proposal]) -> Disclosure | None:
    live = row.live
    if live is None or not live.enabled:
        return None

    def named(state: CellState) -> str:
        return listed(row.names[cell.code] for cell in row.cells if cell.state == state)

    def decision(code: str) -> Proposal | None:
        return decisions.get((row.point.pk, code)) if live.actions.get(code) == Action.NOT_ONBOARDED else None

    return Disclosure(
        unmasked=[(cell, decision(cell.code)) for cell in row.cells if cell.state == CellState.NOT_ONBOARDED],
        replaced=named(CellState.REPLACE),
        blocked=named(CellState.BLOCK),
        providers=listed(map(providers.with_host, live.providers)),
        tools=listed(live.tools),
        output_tools=listed(live.output_tools),
    )
