"""What the contracts of both wire formats share."""

from collections.abc import Mapping, Sized
from typing import Annotated, Any, Literal, TypeVar

from msgspec import Meta, Struct

from gateway_project.errors import GatewayError
from gateway_project.pipeline.conversation import MAX_MESSAGES
from masking.matching.known import MAX_KNOWN_LENGTH, MAX_KNOWN_VALUES, KnownValues

T = TypeVar("T")

MAX_TOOLS = 128

# SDKs send a field that they don't use as null or [], which counts as absent. A field of this type alone
# is one that we can't scan. Not tuple[()]: beside a constrained number, msgspec 0.23 crashes on that.
Absent = Annotated[list[None], Meta(max_length=0)] | None
Off = Literal[False] | Absent
OutputLimit = Annotated[int, Meta(ge=1, le=2**31 - 1)]
Effort = Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"]
Verbosity = Literal["low", "medium", "high"]
ToolMode = Literal["none", "auto", "required"]
CallId = Annotated[str, Meta(min_length=1)]
SchemaName = Annotated[str, Meta(pattern=r"^[A-Za-z0-9_-]{1,64}$")]
JsonObject = dict[str, Any]


class Strict(Struct, forbid_unknown_fields=True, kw_only=True):
    pass


class SharedFields(Strict, kw_only=True):
    model: str
    known_values: KnownValues | None = None
    stream: bool | Absent = None
    parallel_tool_calls: bool | Absent = None
    temperature: Annotated[float, Meta(ge=0, le=2)] | Absent = None
    top_p: Annotated[float, Meta(ge=0, le=1)] | Absent = None
    service_tier: Literal["auto", "default", "flex", "scale", "priority", "fast", "ultrafast"] | Absent = None
    # Accepted and dropped: never forwarded, logged or stored.
    user: str | Absent = None
    safety_identifier: str | Absent = None
    prompt_cache_key: str | Absent = None
    metadata: JsonObject | Absent = None
    store: Off = None
    top_logprobs: Literal[0] | Absent = None
    # Refused.
    moderation: Absent = None
    prompt_cache_options: Absent = None
    prompt_cache_retention: Absent = None


NO_MEDIA = "Images, audio and files are refused"
ONLY_FUNCTIONS = "function. Built-in and custom tools are refused, since what they read is never scanned"
EXPECTED_EFFORT = "none, minimal, low, medium, high, xhigh or max"
EXPECTED_NAME = "1 to 64 letters, digits, underscores or hyphens"
EXPECTED = {
    "model": "the name of an allowed model",
    "known_values": f'a list of at most {MAX_KNOWN_VALUES} objects like {{"type": "NAME", "value": ...}}, '
    f"each with a data class code in capitals and a value of at most {MAX_KNOWN_LENGTH} characters",
    "known_values.type": "a data class code in capitals, such as NAME",
    "known_values.value": f"a string of at most {MAX_KNOWN_LENGTH} characters that is not blank",
    "temperature": "a number from 0 to 2",
    "top_p": "a number from 0 to 1",
    "service_tier": "auto, default, flex, scale, priority, fast or ultrafast",
    "metadata": "an object",
    "tools": f"a list of at most {MAX_TOOLS} function tools",
    "tools.type": ONLY_FUNCTIONS,
    "tool_choice": "none, auto, required, or an object that names one offered function",
    "tool_choice.type": ONLY_FUNCTIONS,
    "stream_options": "an object",
    **dict.fromkeys(("stream", "parallel_tool_calls"), "true or false"),
    **dict.fromkeys(("user", "safety_identifier", "prompt_cache_key"), "a string"),
}
INSTEAD = {"store": "The gateway stores nothing, and lets no provider store. Send false, or leave it out."}


def given(value: T | list[None] | None) -> T | None:
    return None if isinstance(value, list) else value


def options_of(fields: Mapping[str, object]) -> dict[str, float | str]:
    return {name: value for name, value in fields.items() if isinstance(value, int | float | str)}


def check_length(messages: Sized, param: str) -> None:
    if len(messages) > MAX_MESSAGES:
        raise GatewayError("request_too_large", param=param)
