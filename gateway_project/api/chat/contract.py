"""What a chat completion request may hold. Anything that is not named here is refused."""

from typing import Annotated, Any, Literal

from msgspec import Meta

from gateway_project.api import fields
from gateway_project.api.fields import Absent, JsonObject, Off, SharedFields, Strict
from gateway_project.api.parsing import Contract

MAX_STOP_SEQUENCES = 16

Penalty = Annotated[float, Meta(ge=-2, le=2)]


class TextPart(Strict):
    type: Literal["text"]
    text: str
    prompt_cache_breakpoint: Absent = None


class CalledFunction(Strict):
    name: str
    arguments: str
    parsed_arguments: Any = None  # The SDK's copy of the arguments. Dropped.


class ChatToolCall(Strict, kw_only=True):
    type: Literal["function"] = "function"
    id: fields.CallId
    function: CalledFunction
    index: int | None = None  # Left by a stream. Dropped.


class ChatMessage(Strict):
    role: Literal["system", "developer", "user", "assistant", "tool"]
    content: str | list[TextPart] | None = None
    tool_calls: list[ChatToolCall] | None = None
    tool_call_id: str | Absent = None
    # Accepted and dropped. `parsed` is the SDK's copy of the content.
    name: str | Absent = None
    parsed: Any = None
    # Refused.
    annotations: Absent = None
    audio: Absent = None
    function_call: Absent = None
    refusal: Absent = None


class AnswerSchema(Strict):
    name: fields.SchemaName
    schema: JsonObject | None = None
    description: str | None = None
    strict: bool | None = None


class ResponseFormat(Strict):
    type: Literal["text", "json_object", "json_schema"]
    json_schema: AnswerSchema | Absent = None


class OfferedFunction(Strict):
    name: str
    description: str | None = None
    parameters: JsonObject | None = None
    strict: bool | None = None


class ChatTool(Strict):
    type: Literal["function"]
    function: OfferedFunction


class FunctionName(Strict):
    name: fields.SchemaName


class ChatToolChoice(Strict):
    type: Literal["function"]
    function: FunctionName


class ChatStreamOptions(Strict):
    include_usage: bool | Absent = None
    include_obfuscation: Off = None


class ChatRequest(SharedFields, kw_only=True):
    messages: Annotated[list[ChatMessage], Meta(min_length=1)]
    frequency_penalty: Penalty | Absent = None
    presence_penalty: Penalty | Absent = None
    seed: Annotated[int, Meta(ge=-(2**63), le=2**63 - 1)] | Absent = None
    max_tokens: fields.OutputLimit | Absent = None
    max_completion_tokens: fields.OutputLimit | Absent = None
    reasoning_effort: fields.Effort | Absent = None
    verbosity: fields.Verbosity | Absent = None
    stop: str | Annotated[list[str], Meta(max_length=MAX_STOP_SEQUENCES)] | None = None
    response_format: ResponseFormat | Absent = None
    tools: Annotated[list[ChatTool], Meta(max_length=fields.MAX_TOOLS)] | None = None
    tool_choice: fields.ToolMode | ChatToolChoice | Absent = None
    stream_options: ChatStreamOptions | Absent = None
    # Accepted and dropped.
    n: Literal[1] | Absent = None
    logprobs: Off = None
    # Refused.
    audio: Absent = None
    function_call: Absent = None
    functions: Absent = None
    logit_bias: Absent = None
    modalities: Absent = None
    prediction: Absent = None
    web_search_options: Absent = None


_EXPECTED = fields.EXPECTED | {
    "": "a JSON object with 'model' and 'messages'",
    "messages": "a list of one or more objects, each with 'role' and 'content'",
    "messages.role": "system, developer, user, assistant or tool",
    "messages.content": f'a string, or a list of {{"type": "text", "text": ...}} parts. {fields.NO_MEDIA}',
    "messages.content.type": f"text. {fields.NO_MEDIA}",
    "messages.tool_calls": "a list of an assistant's calls, each with 'id' and 'function'",
    "messages.tool_calls.type": fields.ONLY_FUNCTIONS,
    "messages.tool_calls.function": "an object with 'name' and 'arguments'",
    "messages.tool_call_id": "the ID of an earlier call, in a message with the role tool",
    "seed": "a 64-bit integer",
    "reasoning_effort": fields.EXPECTED_EFFORT,
    "verbosity": "low, medium or high",
    "stop": f"a string, or a list of at most {MAX_STOP_SEQUENCES} strings",
    "response_format": "an object with 'type'",
    "response_format.type": "text, json_object or json_schema",
    "response_format.json_schema": "an object with 'name' and 'schema', and only with the type json_schema",
    "tools.function": "an object with 'name'",
    "tool_choice.function": "an object with 'name'",
    "n": "1",
    **dict.fromkeys(("frequency_penalty", "presence_penalty"), "a number from -2 to 2"),
    **dict.fromkeys(("max_tokens", "max_completion_tokens"), "a positive integer"),
    **dict.fromkeys(("response_format.json_schema.name", "tool_choice.function.name"), fields.EXPECTED_NAME),
    **dict.fromkeys(
        ("response_format.json_schema.schema", "tools.function.parameters"), "a JSON Schema object"
    ),
    **dict.fromkeys(
        ("stream_options.include_usage", "response_format.json_schema.strict", "tools.function.strict"),
        "true or false",
    ),
    **dict.fromkeys(
        (
            "messages.content.text",
            "messages.name",
            "messages.tool_calls.id",
            "messages.tool_calls.function.name",
            "messages.tool_calls.function.arguments",
            "response_format.json_schema.description",
            "tools.function.name",
            "tools.function.description",
        ),
        "a string",
    ),
}
_INSTEAD = fields.INSTEAD | dict.fromkeys(
    ("functions", "function_call", "messages.function_call"), "Use 'tools', if the entry point allows them."
)

CHAT_CONTRACT = Contract(ChatRequest, _EXPECTED, _INSTEAD)
