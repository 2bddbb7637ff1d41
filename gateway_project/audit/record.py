"""What the gateway remembers of a request. No field may hold text, a value or a placeholder."""

import secrets
import time

import msgspec
from django.conf import settings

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
    key_id: int | None = None  # The primary key of the API key, if the caller used one.
    subject_hash: str = ""
    ticket_hash: str = ""
    release: int = 0
    model: str = ""
    providers: list[str] = []  # Those that were called, in order.
    tools: list[str] = []  # The function tools that were offered to the model.
    rules: list[RuleHit] = []
    permission: str = "none"  # "masked" or "reveal", once the caller has been let in.
    # Whether a raw value left in the answer. While a stream runs, whether one may.
    revealed: bool = False
    restored: dict[str, int] = {}  # How many distinct raw values left, by data class.
    upstream_called: bool = False
    streamed: bool = False
    status: int = 0
    error: str = ""
    prompt_tokens: int | None = None  # None unless the provider reported it.
    completion_tokens: int | None = None
    detection_ms: float = 0.0
    upstream_ms: float = 0.0
    total_ms: float = 0.0
    in_progress: bool = False  # Set by the writer, between a stream's commit and its amendment.


def abandoned_before() -> float:
    """A stream that began before this time and has not ended never will: its worker was killed."""
    return time.time() - float(settings.UPSTREAM_DEADLINE_SECONDS) - 60


def new_request_id() -> str:
    """32 hex digits that start with the time, so that the index on them only grows at its end."""
    return f"{time.time_ns() // 1_000_000:012x}{secrets.token_hex(10)}"
