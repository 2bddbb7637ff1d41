"""A ticket with invented values, and nothing else that an installation's own rules might block."""

from typing import Any, NamedTuple

from masking.rule import Action
from rules.releases.policy import EntryPolicy

VALUES = {"PHONE": "13907316482", "EMAIL": "wei.li@mail.example"}
# Masked whatever the classifications say, so that every entry point has a placeholder to test with.
KNOWN_VALUE = "rehearsal-marker"


class Ticket(NamedTuple):
    fields: dict[str, Any]
    masked_values: list[str]


def messages(text: str) -> dict[str, Any]:
    return {"messages": [{"role": "user", "content": text}]}


def ticket_for(policy: EntryPolicy) -> Ticket:
    """Holds each value that the entry point replaces, twice."""
    replaced = [v for code, v in VALUES.items() if policy.actions.get(code, Action.REPLACE) == Action.REPLACE]
    listed = "、".join([*replaced, KNOWN_VALUE])
    text = f"请起草回访短信：{listed}。请核对：{listed}。"
    known = {"known_values": [{"type": "OTHER", "value": KNOWN_VALUE}]}
    return Ticket(messages(text) | known, [*replaced, KNOWN_VALUE])
