"""What a Responses request may hold. Anything that is not named here is refused."""

from typing import Annotated, Any, Literal

from msgspec import Meta

from gateway_project.api import fields
from gateway_project.api.fields import Absent, JsonObject, Off, SharedFields, Strict
from gateway_project.api.parsing import Contract

ReasoningSummary = Literal["auto", "concise", "detailed"]


class ContentPart(Strict):
    type: Literal["input_text", "output_text"]
    text: str
    parsed: Any = None  # The SDK's copy of the text. Dropped.
    annotations: Absent = None
    logprobs: Absent = None
    prompt_cache_breakpoint: Absent = None


class InputItem(Strict, kw_only=True):
    """One struct for every type of item, because a message may leave its type out."""

    type: Literal["message", "function_call", "function_call_output", "reasoning"] = "message"
    role: Literal["system", "developer", "user", "assistant"] | None = None
    content: str | list[ContentPart] | None = None
    call_id: fields.CallId | None = None
    name: str | None = None
    arguments: str | None = None
    output: str | list[ContentPart] | None = None
    # Accepted and dropped: what a replayed output item carries.
    id: str | None = None
    status: Literal["in_progress", "completed", "incomplete"] | None = None
    phase: Literal["commentary", "final_answer"] | None = None
    parsed_arguments: Any = None
    summary: Any = None
    encrypted_content: str | None = None
    # Refused.
    caller: Absent = None
    namespace: Absent = None


class TextFormat(Strict):
    type: Literal["text", "json_object", "json_schema"]
    name: fields.SchemaName | None = None
    schema: JsonObject | None = None
    description: str | None = None
    strict: bool | None = None


class TextOptions(Strict):
    format: TextFormat | None = None
    verbosity: fields.Verbosity | None = None


class ReasoningOptions(Strict):
    effort: fields.Effort | None = None
    # Accepted and dropped, since reasoning never reaches a caller.
    summary: ReasoningSummary | None = None
    generate_summary: ReasoningSummary | None = None


class ResponsesTool(Strict):
    type: Literal["function"]
    name: str
    description: str | None = None
    parameters: JsonObject | None = None
    strict: bool | None = None


class ResponsesToolChoice(Strict):
    type: Literal["function"]
    name: fields.SchemaName


class ResponsesStreamOptions(Strict):
    include_obfuscation: Off = None


class ResponsesRequest(SharedFields, kw_only=True):
    input: str | Annotated[list[InputItem], Meta(min_length=1)]
    instructions: str | Absent = None
    max_output_tokens: fields.OutputLimit | Absent = None
    reasoning: ReasoningOptions | Absent = None
    text: TextOptions | Absent = None
    tools: Annotated[list[ResponsesTool], Meta(max_length=fields.MAX_TOOLS)] | None = None
    tool_choice: fields.ToolMode | ResponsesToolChoice | Absent = None
    # Accepted and dropped.
    background: Off = None
    include: list[Literal["reasoning.encrypted_content"]] | None = None
    stream_options: ResponsesStreamOptions | Absent = None
    truncation: Literal["disabled"] | Absent = None
    # Refused.
    access_programs: Absent = None
    background_options: Absent = None
    context_management: Absent = None
    conversation: Absent = None
    image: Absent = None
    max_tool_calls: Absent = None
    previous_response_id: Absent = None
    prompt: Absent = None
    storage_routing: Absent = None


_PARTS = f'a string, or a list of {{"type": "input_text", "text": ...}} parts. {fields.NO_MEDIA}'
_EXPECTED = fields.EXPECTED | {
    "": "a JSON object with 'model' and 'input'",
    "input": "a string, or a list of one or more messages and items",
    "input.type": "message, function_call or function_call_output. The gateway stores nothing for an item to "
    "refer to, so set your client's 'store' to false, and it will send each earlier item whole",
    "input.role": "system, developer, user or assistant",
    "max_output_tokens": "a positive integer",
    "reasoning.effort": fields.EXPECTED_EFFORT,
    "text.verbosity": "low, medium or high",
    "text.format": "an object with 'type', and with a schema only if that is json_schema",
    "text.format.type": "text, json_object or json_schema",
    **dict.fromkeys(("reasoning", "text"), "an object"),
    **dict.fromkeys(("input.content", "input.output"), _PARTS),
    **dict.fromkeys(
        ("input.content.type", "input.output.type"), f"input_text or output_text. {fields.NO_MEDIA}"
    ),
    **dict.fromkeys(("text.format.name", "tool_choice.name"), fields.EXPECTED_NAME),
    **dict.fromkeys(("text.format.schema", "tools.parameters"), "a JSON Schema object"),
    **dict.fromkeys(("text.format.strict", "tools.strict"), "true or false"),
    **dict.fromkeys(
        (
            "instructions",
            "input.content.text",
            "input.output.text",
            "input.call_id",
            "input.name",
            "input.arguments",
            "text.format.description",
            "tools.name",
            "tools.description",
        ),
        "a string",
    ),
}
_STATELESS = "The gateway stores nothing. Send the earlier messages and output items again in 'input'."
_INSTEAD = fields.INSTEAD | {
    "previous_response_id": _STATELESS,
    "conversation": _STATELESS,
    "background": "The gateway stores no response to fetch later. Wait for the reply, or stream it.",
    "prompt": "A prompt that the provider stores can't be scanned. Send its text as 'instructions'.",
    "truncation": "The gateway never drops input. Send 'disabled', and shorten a long history yourself.",
}

RESPONSES_CONTRACT = Contract(ResponsesRequest, _EXPECTED, _INSTEAD)
