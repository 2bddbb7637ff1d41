"""From a Responses request to a Conversation."""

from typing import TypeVar

from gateway_project.api.fields import check_length, given, options_of
from gateway_project.api.responses.contract import (
    RESPONSES_CONTRACT,
    ContentPart,
    InputItem,
    ResponsesRequest,
    ResponsesToolChoice,
    TextFormat,
    TextOptions,
)
from gateway_project.pipeline.conversation import (
    CallerMessage,
    CallerSchema,
    CallerText,
    Conversation,
    PastCall,
)
from gateway_project.providers.prompt import Controls

T = TypeVar("T")

# The field that holds each type of item's text. In another type it would be lost, so it is refused there.
_TEXT_FIELDS = {"message": "content", "function_call": "arguments", "function_call_output": "output"}


def read_responses(body: bytes) -> Conversation:
    request = RESPONSES_CONTRACT.parse(body)
    text = given(request.text) or TextOptions()
    if isinstance(request.input, str):
        messages = [CallerMessage("user", CallerText([request.input], "input", 0))]
    else:
        messages = _messages(request.input)
    if instructions := given(request.instructions):
        messages.insert(0, CallerMessage("system", CallerText([instructions], "instructions")))
    return Conversation(
        controls=_controls(request, text),
        messages=messages,
        known_values=request.known_values or (),
        answer_schema=_answer_schema(text.format) if text.format else None,
        tools=[
            CallerSchema(tool.name, tool.description, tool.parameters, tool.strict, f"tools[{index}]")
            for index, tool in enumerate(request.tools or ())
        ],
    )


def _controls(request: ResponsesRequest, text: TextOptions) -> Controls:
    reasoning, choice = given(request.reasoning), request.tool_choice
    options = {
        "temperature": request.temperature,
        "top_p": request.top_p,
        "max_completion_tokens": request.max_output_tokens,
        "reasoning_effort": reasoning.effort if reasoning else None,
        "verbosity": text.verbosity,
        "service_tier": request.service_tier,
    }
    return Controls(
        model=request.model,
        options=options_of(options),
        answer_format=text.format.type if text.format else None,
        tool_choice=choice if isinstance(choice, str) else None,
        forced_tool=choice.name if isinstance(choice, ResponsesToolChoice) else "",
        parallel_calls=given(request.parallel_tool_calls),
        stream=request.stream is True,
        stream_usage=request.stream is True,  # The last event of this format holds the usage.
    )


def _messages(items: list[InputItem]) -> list[CallerMessage]:
    check_length(items, "input")
    messages: list[CallerMessage] = []
    for index, item in enumerate(items):
        param = f"input[{index}]"
        for owner, name in _TEXT_FIELDS.items():
            if getattr(item, name) and item.type != owner:
                raise RESPONSES_CONTRACT.unsupported(f"{param}.{name}")
        if item.type == "message":
            role = _required(item.role, f"{param}.role")
            messages.append(CallerMessage(role, _text(item.content, f"{param}.content", index)))
        elif item.type == "function_call_output":
            call_id = _required(item.call_id, f"{param}.call_id")
            messages.append(
                CallerMessage("tool", _text(item.output, f"{param}.output", index), result_of=call_id)
            )
        elif item.type == "function_call":
            # The calls of one turn are separate items here, after the turn's text if it has any.
            if not messages or messages[-1].role != "assistant":
                messages.append(CallerMessage("assistant", None))
            messages[-1].calls = [*messages[-1].calls, _call(item, param)]
    if not messages:
        raise RESPONSES_CONTRACT.invalid("input")
    return messages


def _call(item: InputItem, param: str) -> PastCall:
    arguments = CallerText([_required(item.arguments, f"{param}.arguments")], f"{param}.arguments")
    call_id, name = _required(item.call_id, f"{param}.call_id"), _required(item.name, f"{param}.name")
    return PastCall(call_id, name, arguments, param)


def _text(content: str | list[ContentPart] | None, param: str, index: int) -> CallerText:
    content = _required(content, param)
    parts = [content] if isinstance(content, str) else [part.text for part in content]
    return CallerText(parts or [""], param, index)


def _answer_schema(item: TextFormat) -> CallerSchema | None:
    if item.type == "json_schema":
        name = _required(item.name, "text.format.name")
        return CallerSchema(name, item.description, item.schema, item.strict, "text.format")
    if item.schema:
        raise RESPONSES_CONTRACT.invalid("text.format")
    return None


def _required(value: T | None, param: str) -> T:
    if value is None:
        raise RESPONSES_CONTRACT.invalid(param)
    return value
