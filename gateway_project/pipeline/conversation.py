"""A request in no wire format. Each format turns its body into one, and the pipeline knows nothing else.

Only the scan turns a Conversation into a Prompt for the model, so a new format or field can't skip it.
"""

from collections.abc import Sequence
from typing import Any

from msgspec import Struct

from gateway_project.providers.prompt import Controls
from masking.matching.known import KnownValue

MAX_BODY_BYTES = 1024 * 1024
MAX_MESSAGES = 1000


class _Raw(Struct):
    """Holds what the caller wrote, and so shows nothing of itself."""

    def __repr__(self) -> str:
        return f"<{type(self).__name__}>"


class CallerText(_Raw, eq=False):
    """One text to scan. `param` names its field in the caller's body, for errors."""

    parts: list[str]
    param: str
    message: int | None = None  # For a message's content, its index in the caller's own list.


class PastCall(_Raw):
    """A tool call from an earlier turn."""

    id: str
    name: str
    arguments: CallerText
    param: str


class CallerMessage(_Raw):
    role: str  # "system", "developer", "user", "assistant" or "tool".
    text: CallerText | None
    calls: Sequence[PastCall] = ()
    result_of: str = ""  # For a tool's result, the ID of its call.


class CallerSchema(_Raw):
    """A tool and its parameters, or the shape of a structured answer."""

    name: str
    description: str | None
    schema: dict[str, Any] | None
    strict: bool | None
    param: str


class Conversation(_Raw):
    controls: Controls
    messages: list[CallerMessage]
    known_values: Sequence[KnownValue] = ()
    stop: Sequence[CallerText] = ()
    answer_schema: CallerSchema | None = None
    tools: Sequence[CallerSchema] = ()

    @property
    def schemas(self) -> Sequence[CallerSchema]:
        return [self.answer_schema, *self.tools] if self.answer_schema else self.tools
