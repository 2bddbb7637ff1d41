"""What the pipeline needs from a wire format: a way in, and a way out."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol

from gateway_project.audit.record import RequestRecord
from gateway_project.errors import GatewayError
from gateway_project.pipeline.conversation import Conversation
from gateway_project.providers.prompt import ToolCall
from gateway_project.providers.token_usage import TokenUsage


class Ending(NamedTuple):
    """What is known only once the model's reply is complete and verified."""

    text: str  # What had been held back: for a whole reply, all of it.
    calls: Sequence[ToolCall]
    finish_reason: str  # "stop", "length" or "content_filter".
    usage: TokenUsage | None

    def __repr__(self) -> str:
        return "<Ending>"


class ReplyWriter(Protocol):
    """Writes one reply, from our own fields alone."""

    def whole(self, ending: Ending) -> dict[str, Any]: ...

    def text_events(self, text: str) -> bytes:
        """The first call also opens the stream, and its text may be empty."""

    def last_events(self, ending: Ending) -> bytes: ...

    def error_events(self, error: GatewayError) -> bytes: ...


class WireFormat(NamedTuple):
    read: Callable[[bytes], Conversation]
    writer: Callable[[RequestRecord], ReplyWriter]
