"""What a model is asked, in no provider's dialect. Every text in a Prompt has been masked."""

from collections.abc import Sequence
from typing import Any, Literal

from msgspec import Struct


class Controls(Struct, kw_only=True):
    """The part of a request that can hold no text of the caller's, and so needs no scan."""

    model: str
    # Numbers and fixed words, such as `temperature`, under the names that providers know them by.
    options: dict[str, float | str] = {}
    answer_format: Literal["text", "json_object", "json_schema"] | None = None
    tool_choice: Literal["none", "auto", "required"] | None = None
    forced_tool: str = ""  # The one offered tool that the model must call.
    parallel_calls: bool | None = None
    stream: bool = False
    stream_usage: bool = False


class ToolCall(Struct):
    id: str
    name: str
    arguments: str  # One JSON object.

    def __repr__(self) -> str:
        return "<ToolCall>"


class PromptMessage(Struct):
    role: str
    content: str | None
    calls: Sequence[ToolCall] = ()
    result_of: str = ""  # For a tool's result, the ID of its call.


class PromptSchema(Struct):
    """A tool and its parameters, or the shape of a structured answer."""

    name: str
    description: str | None
    schema: dict[str, Any] | None
    strict: bool | None


class Prompt(Struct, kw_only=True):
    controls: Controls
    messages: list[PromptMessage]
    stop: Sequence[str] = ()
    answer_schema: PromptSchema | None = None
    tools: Sequence[PromptSchema] = ()
    acting_tools: Sequence[str] = ()  # The offered tools whose arguments may hold no placeholder.
    placeholders: Sequence[str] = ()
