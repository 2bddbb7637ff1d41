"""A chat completion or its chunks, built from our own fields alone."""

from typing import Any

from gateway_project.api.event_stream import encode_event
from gateway_project.audit.record import RequestRecord
from gateway_project.errors import GatewayError
from gateway_project.pipeline.wire import Ending
from gateway_project.providers.body import chat_tool_call
from gateway_project.providers.token_usage import TokenUsage

DONE = b"data: [DONE]\n\n"


class ChatWriter:
    def __init__(self, record: RequestRecord) -> None:
        self._record = record
        self._opened = False

    def whole(self, ending: Ending) -> dict[str, Any]:
        message: dict[str, Any] = {"role": "assistant", "content": ending.text}
        if ending.calls:
            message |= {"content": ending.text or None, "tool_calls": list(map(chat_tool_call, ending.calls))}
        choice = {"index": 0, "message": message, "finish_reason": _finish_reason(ending)}
        reply = self._envelope("chat.completion", [choice])
        if usage := _usage(ending.usage):
            reply["usage"] = usage
        return reply

    def text_events(self, text: str) -> bytes:
        delta = {"content": text} if self._opened else {"role": "assistant", "content": text}
        self._opened = True
        return self._chunk(delta)

    def last_events(self, ending: Ending) -> bytes:
        events = [self.text_events(ending.text)] if ending.text else []
        for index, call in enumerate(ending.calls):
            events.append(self._chunk({"tool_calls": [{"index": index, **chat_tool_call(call)}]}))
        events.append(self._chunk({}, _finish_reason(ending)))
        if usage := _usage(ending.usage):
            events.append(encode_event(self._envelope("chat.completion.chunk", []) | {"usage": usage}))
        return b"".join([*events, DONE])

    def error_events(self, error: GatewayError) -> bytes:
        return encode_event(error.body())

    def _chunk(self, delta: dict[str, Any], finish_reason: str | None = None) -> bytes:
        choice = {"index": 0, "delta": delta, "finish_reason": finish_reason}
        return encode_event(self._envelope("chat.completion.chunk", [choice]))

    def _envelope(self, kind: str, choices: list[Any]) -> dict[str, Any]:
        return {
            "id": f"chatcmpl-{self._record.request_id}",
            "object": kind,
            "created": int(self._record.time),
            "model": self._record.model,
            "choices": choices,
        }


def _finish_reason(ending: Ending) -> str:
    return "tool_calls" if ending.calls else ending.finish_reason


def _usage(usage: TokenUsage | None) -> dict[str, Any]:
    if usage is None:
        return {}
    counts = {
        "prompt_tokens": usage.prompt,
        "completion_tokens": usage.completion,
        "total_tokens": usage.total,
    }
    fields: dict[str, Any] = {name: count for name, count in counts.items() if count is not None}
    if usage.cached is not None:
        fields["prompt_tokens_details"] = {"cached_tokens": usage.cached}
    if usage.reasoning is not None:
        fields["completion_tokens_details"] = {"reasoning_tokens": usage.reasoning}
    return fields
