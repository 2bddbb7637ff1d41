"""From a chat completion request to a Conversation."""

from gateway_project.api.chat.contract import (
    CHAT_CONTRACT,
    ChatMessage,
    ChatRequest,
    ChatTool,
    ChatToolChoice,
)
from gateway_project.api.fields import check_length, given, options_of
from gateway_project.errors import GatewayError
from gateway_project.pipeline.conversation import (
    CallerMessage,
    CallerSchema,
    CallerText,
    Conversation,
    PastCall,
)
from gateway_project.providers.prompt import Controls


def read_chat(body: bytes) -> Conversation:
    request = CHAT_CONTRACT.parse(body)
    check_length(request.messages, "messages")
    return Conversation(
        controls=_controls(request),
        messages=[_message(message, index) for index, message in enumerate(request.messages)],
        known_values=request.known_values or (),
        stop=_stop(request.stop) if request.stop else (),
        answer_schema=_answer_schema(request),
        tools=[_tool(tool, index) for index, tool in enumerate(request.tools or ())],
    )


def _controls(request: ChatRequest) -> Controls:
    stream_options, response_format = given(request.stream_options), given(request.response_format)
    stream_usage = bool(stream_options and stream_options.include_usage)
    if stream_usage and not request.stream:
        raise GatewayError(
            "invalid_request", "'stream_options' needs 'stream': true.", param="stream_options"
        )
    options = {
        "temperature": request.temperature,
        "top_p": request.top_p,
        "frequency_penalty": request.frequency_penalty,
        "presence_penalty": request.presence_penalty,
        "seed": request.seed,
        "max_tokens": request.max_tokens,
        "max_completion_tokens": request.max_completion_tokens,
        "reasoning_effort": request.reasoning_effort,
        "verbosity": request.verbosity,
        "service_tier": request.service_tier,
    }
    choice = request.tool_choice
    return Controls(
        model=request.model,
        options=options_of(options),
        answer_format=response_format.type if response_format else None,
        tool_choice=choice if isinstance(choice, str) else None,
        forced_tool=choice.function.name if isinstance(choice, ChatToolChoice) else "",
        parallel_calls=given(request.parallel_tool_calls),
        stream=request.stream is True,
        stream_usage=stream_usage,
    )


def _message(message: ChatMessage, index: int) -> CallerMessage:
    param, content = f"messages[{index}]", message.content
    text = None
    if isinstance(content, str):
        text = CallerText([content], f"{param}.content", index)
    elif content:
        text = CallerText([part.text for part in content], f"{param}.content", index)
    elif not message.tool_calls:
        raise CHAT_CONTRACT.invalid(f"{param}.content")
    if message.tool_calls and message.role != "assistant":
        raise CHAT_CONTRACT.invalid(f"{param}.tool_calls")
    if bool(message.tool_call_id) != (message.role == "tool"):
        raise CHAT_CONTRACT.invalid(f"{param}.tool_call_id")

    calls = []
    for number, call in enumerate(message.tool_calls or ()):
        call_param = f"{param}.tool_calls[{number}]"
        arguments = CallerText([call.function.arguments], f"{call_param}.function.arguments")
        calls.append(PastCall(call.id, call.function.name, arguments, call_param))
    return CallerMessage(message.role, text, calls, given(message.tool_call_id) or "")


def _stop(stop: str | list[str]) -> list[CallerText]:
    if isinstance(stop, str):
        return [CallerText([stop], "stop")]
    return [CallerText([sequence], f"stop[{index}]") for index, sequence in enumerate(stop)]


def _answer_schema(request: ChatRequest) -> CallerSchema | None:
    response_format, param = given(request.response_format), "response_format.json_schema"
    if response_format is None:
        return None
    item = given(response_format.json_schema)
    if (item is not None) != (response_format.type == "json_schema"):
        raise CHAT_CONTRACT.invalid(param)
    return CallerSchema(item.name, item.description, item.schema, item.strict, param) if item else None


def _tool(tool: ChatTool, index: int) -> CallerSchema:
    function = tool.function
    return CallerSchema(
        function.name, function.description, function.parameters, function.strict, f"tools[{index}]"
    )
