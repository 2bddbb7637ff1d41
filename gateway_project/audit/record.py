"""What the gateway remembers of a request. No field may hold text, a value or a placeholder."""

import secrets
import time

import msgspec

CREDENTIAL_DETECTED = "credential_detected"
AUDIT_UNAVAILABLE = "audit_unavailable"


class RuleHit(msgspec.Struct, frozen=True, array_like=True, gc=False):
    rule_id: str
    version: int
    data_class: str
    action: str  # A masking.rule.Action.
    count: int


class RequestRecord(msgspec.Struct, gc=False):
    request_id: str
    time: float
    tenant: str = ""
    caller: str = ""
    entry_point: str = ""
    subject_hash: str = ""
    ticket_hash: str = ""
    release: int = 0
    model: str = ""
    rules: list[RuleHit] = []
    permission: str = "none"  # "masked" or "reveal", once the caller has been let in.
    revealed: bool = False  # Whether an answer with raw values left.
    upstream_called: bool = False
    streamed: bool = False
    status: int = 0
    error: str = ""
    detection_ms: float = 0.0
    upstream_ms: float = 0.0
    total_ms: float = 0.0
    in_progress: bool = False  # Set by the writer, between a stream's commit and its amendment.


def new_request_id() -> str:
    """32 hex digits that start with the time, so that the index on them only grows at its end."""
    return f"{time.time_ns() // 1_000_000:012x}{secrets.token_hex(10)}"
