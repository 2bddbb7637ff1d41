"""Encodes a Prompt as the chat completion request that one provider accepts."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec
from django.conf import settings

from gateway_project.errors import GatewayError
from gateway_project.providers.configuration import ProviderSettings
from gateway_project.providers.instruction import instruction
from gateway_project.providers.prompt import Prompt, PromptMessage, PromptSchema, ToolCall
from masking.compact import CompactCodes

_OUTPUT_LIMITS = ("max_completion_tokens", "max_tokens")
# Gemini demands a turn's encrypted reasoning back, which we never keep. This is its documented waiver.
_NO_THOUGHT_SIGNATURE = {"google": {"thought_signature": "skip_thought_signature_validator"}}


@dataclass(slots=True, repr=False)
class ProviderRequest:
    provider: str
    model: str
    body: bytes
    codes: CompactCodes | None  # For a provider that reads compact placeholders.
    has_stop: bool  # Whether a reply that ends normally may have been cut by a stop sequence.


def encode_request(prompt: Prompt, provider: ProviderSettings) -> ProviderRequest:
    fields = _fields(prompt, provider)
    body, codes = msgspec.json.encode(fields), None
    if provider.placeholders == "compact":
        codes = CompactCodes(body.decode())
        # Taken from it, so that the request is not held twice while the model thinks.
        body, codes.shortened = codes.shortened.encode(), ""
    if prompt.stop:
        _check_stop(prompt.stop, prompt.placeholders if codes is None else codes)
    return ProviderRequest(provider.name, prompt.controls.model, body, codes, bool(fields.get("stop")))


def _fields(prompt: Prompt, provider: ProviderSettings) -> dict[str, Any]:
    controls = prompt.controls
    fields: dict[str, Any] = {
        **provider.extra_body,
        "model": provider.models[controls.model],
        "messages": _messages(prompt, provider),
        **controls.options,
    }
    _keep_one_output_limit(fields, controls.options, provider)
    if prompt.stop:
        fields["stop"] = prompt.stop
    if controls.answer_format:
        fields["response_format"] = {"type": controls.answer_format}
    if prompt.answer_schema:
        fields["response_format"]["json_schema"] = _definition(prompt.answer_schema, "schema")
    if prompt.tools:
        fields |= _tool_fields(prompt)
    if controls.stream:
        fields["stream"] = True
    if controls.stream_usage:
        fields["stream_options"] = {"include_usage": True}
    return fields


def _messages(prompt: Prompt, provider: ProviderSettings) -> list[dict[str, Any]]:
    messages = list(map(_message, prompt.messages))
    for message in messages if provider.compat else ():
        if message["role"] == "developer" and "system_role" in provider.compat:
            message["role"] = "system"
        if "tool_calls" in message and "thought_signature" in provider.compat:
            message["tool_calls"][0]["extra_content"] = _NO_THOUGHT_SIGNATURE
    if prompt.placeholders and settings.GATEWAY_PLACEHOLDER_INSTRUCTION:
        ours = instruction(provider.placeholders, prompt.acting_tools)
        # Joined, because some chat templates accept only one system message.
        if system := next((message for message in messages if message["role"] == "system"), None):
            system["content"] += f"\n\n{ours}"
        else:
            messages.insert(0, {"role": "system", "content": ours})
    return messages


def _message(message: PromptMessage) -> dict[str, Any]:
    fields: dict[str, Any] = {"role": message.role, "content": message.content}
    if message.calls:
        fields["tool_calls"] = list(map(chat_tool_call, message.calls))
    if message.result_of:
        fields["tool_call_id"] = message.result_of
    return fields


def chat_tool_call(call: ToolCall) -> dict[str, Any]:
    return {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}}


def _keep_one_output_limit(fields: dict[str, Any], asked: dict[str, Any], provider: ProviderSettings) -> None:
    """Some providers refuse both limits together. The caller's overrides one in the operator's fields."""
    given = [name for name in _OUTPUT_LIMITS if name in fields]
    if not given:
        return
    chosen = [name for name in given if name in asked] or given
    limit = min(fields[name] for name in chosen)
    for name in given:
        del fields[name]
    fields["max_tokens" if "max_tokens" in provider.compat else chosen[0]] = limit


def _tool_fields(prompt: Prompt) -> dict[str, Any]:
    controls = prompt.controls
    tools = [{"type": "function", "function": _definition(tool, "parameters")} for tool in prompt.tools]
    forced = controls.forced_tool and {"type": "function", "function": {"name": controls.forced_tool}}
    choice = forced or controls.tool_choice
    return _given({"tools": tools, "tool_choice": choice, "parallel_tool_calls": controls.parallel_calls})


def _definition(item: PromptSchema, schema_key: str) -> dict[str, Any]:
    return _given(
        {"name": item.name, "description": item.description, schema_key: item.schema, "strict": item.strict}
    )


def _given(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}


def _check_stop(stop: Sequence[str], placeholders: Iterable[str]) -> None:
    """A cut inside a placeholder shows in the reply. One at its very start would leave nothing to see."""
    starts = tuple(filter(None, (sequence.lstrip() for sequence in stop)))
    for placeholder in placeholders:
        # What is left of a compact code shows only from its underscore on.
        unseen = 2 if placeholder.startswith("[") else placeholder.index("_") + 1
        if any(placeholder[:-1].startswith(starts, offset) for offset in range(unseen)):
            message = "A 'stop' sequence would end the reply at the start of a placeholder. Choose another."
            raise GatewayError("invalid_request", message, param="stop")
