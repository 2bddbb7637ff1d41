"""What a request may hold. Anything that is not named here is refused."""

from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from gateway_project.api.chat.explain import explain
from gateway_project.errors import GatewayError
from masking.matching.known import KnownValues

MAX_BODY_BYTES = 1024 * 1024
MAX_MESSAGES = 1000

# An OpenAI field that we can't scan. SDKs send these as null or [], which counts as absent.
# Not tuple[()]: beside a constrained number, msgspec 0.23 crashes on that.
Absent = Annotated[list[None], Meta(max_length=0)] | None
Penalty = Annotated[float, Meta(ge=-2, le=2)]
OutputLimit = Annotated[int, Meta(ge=1, le=2**31 - 1)]


class Strict(Struct, forbid_unknown_fields=True):
    pass


class TextPart(Strict):
    type: Literal["text"]
    text: str
    prompt_cache_breakpoint: Absent = None


class Message(Strict):
    role: Literal["system", "developer", "user", "assistant"]
    content: str | Annotated[list[TextPart], Meta(min_length=1)]
    annotations: Absent = None
    audio: Absent = None
    function_call: Absent = None
    name: Absent = None
    parsed: Absent = None
    refusal: Absent = None
    tool_call_id: Absent = None
    tool_calls: Absent = None

    def parts(self) -> list[str]:
        return [self.content] if isinstance(self.content, str) else [part.text for part in self.content]


class ResponseFormat(Strict):
    type: Literal["text", "json_object"]
    json_schema: Absent = None


class StreamOptions(Strict):
    include_usage: bool | Absent = None
    include_obfuscation: Absent = None


class Forwarded(Strict):
    """The fields that go upstream as the caller sent them. None of them can hold text."""

    temperature: Annotated[float, Meta(ge=0, le=2)] | Absent = None
    top_p: Annotated[float, Meta(ge=0, le=1)] | Absent = None
    frequency_penalty: Penalty | Absent = None
    presence_penalty: Penalty | Absent = None
    seed: Annotated[int, Meta(ge=-(2**63), le=2**63 - 1)] | Absent = None
    max_tokens: OutputLimit | Absent = None
    max_completion_tokens: OutputLimit | Absent = None
    reasoning_effort: Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"] | Absent = None
    response_format: ResponseFormat | Absent = None


class ChatRequest(Forwarded, kw_only=True):
    model: str
    messages: Annotated[list[Message], Meta(min_length=1)]
    known_values: KnownValues | None = None
    n: Literal[1] | Absent = None
    stream: bool | Absent = None
    stream_options: StreamOptions | Absent = None
    audio: Absent = None
    function_call: Absent = None
    functions: Absent = None
    logit_bias: Absent = None
    logprobs: Absent = None
    metadata: Absent = None
    modalities: Absent = None
    moderation: Absent = None
    parallel_tool_calls: Absent = None
    prediction: Absent = None
    prompt_cache_key: Absent = None
    prompt_cache_options: Absent = None
    prompt_cache_retention: Absent = None
    safety_identifier: Absent = None
    service_tier: Absent = None
    stop: Absent = None
    store: Absent = None
    tool_choice: Absent = None
    tools: Absent = None
    top_logprobs: Absent = None
    user: Absent = None
    verbosity: Absent = None
    web_search_options: Absent = None


_decode = msgspec.json.Decoder(ChatRequest).decode


def parse_request(body: bytes) -> ChatRequest:
    try:
        request = _decode(body)
    except msgspec.ValidationError as error:
        raise (explain(str(error)) if _is_json(body) else GatewayError("invalid_json")) from None
    except (msgspec.DecodeError, UnicodeDecodeError):
        raise GatewayError("invalid_json") from None
    if len(request.messages) > MAX_MESSAGES:
        raise GatewayError("request_too_large", param="messages")
    return request


def _is_json(body: bytes) -> bool:
    """Validation stops at the first bad field, which may come before a syntax error."""
    try:
        msgspec.json.decode(body, type=msgspec.Raw)
    except (msgspec.DecodeError, RecursionError):
        return False
    return True
