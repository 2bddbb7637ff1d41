"""The specification's ticket, with invented values."""

from typing import Any, NamedTuple

from masking.rule import Action
from rules.inventory.policy import EntryPolicy

VALUES = {"PHONE": "13907316482", "EMAIL": "wei.li@mail.example"}
# Masked whatever the classifications say, so that every entry point has a placeholder to test with.
KNOWN_VALUE = "Quillon-Marsh"


class Ticket(NamedTuple):
    fields: dict[str, Any]
    masked_values: list[str]


def messages(text: str) -> dict[str, Any]:
    return {"messages": [{"role": "user", "content": text}]}


def ticket_for(policy: EntryPolicy) -> Ticket:
    """Holds each value that the entry point replaces, twice."""
    replaced = [v for code, v in VALUES.items() if policy.actions.get(code, Action.REPLACE) == Action.REPLACE]
    listed = "、".join([*replaced, KNOWN_VALUE])
    text = f"为订单 A-20260928-17 起草回访短信：{listed}。请核对：{listed}。"
    known = {"known_values": [{"type": "REHEARSAL", "value": KNOWN_VALUE}]}
    return Ticket(messages(text) | known, [*replaced, KNOWN_VALUE])
