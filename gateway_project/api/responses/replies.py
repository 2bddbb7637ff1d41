"""A response or its events, built from our own fields alone. Nothing of the request is echoed."""

from typing import Any

from gateway_project.api.event_stream import encode_event
from gateway_project.audit.record import RequestRecord
from gateway_project.errors import GatewayError
from gateway_project.pipeline.wire import Ending
from gateway_project.providers.prompt import ToolCall
from gateway_project.providers.token_usage import TokenUsage

Fields = dict[str, Any]

_INCOMPLETE_REASONS = {"length": "max_output_tokens", "content_filter": "content_filter"}


class ResponsesWriter:
    def __init__(self, record: RequestRecord) -> None:
        self._record = record
        self._message_id = f"msg_{record.request_id}"
        self._in_text = {"item_id": self._message_id, "output_index": 0, "content_index": 0}
        self._events_written = 0
        self._sent: list[str] = []  # The last events repeat the whole text.

    def whole(self, ending: Ending) -> Fields:
        status = _status(ending)
        output = list(map(_call_item, ending.calls))
        if ending.text or not output:
            output.insert(0, self._message([_text_part(ending.text)], status))
        reason = _INCOMPLETE_REASONS.get(ending.finish_reason)
        details = {"reason": reason} if reason else None
        return self._response(status, output=output, incomplete_details=details, usage=_usage(ending.usage))

    def text_events(self, text: str) -> bytes:
        events = b""
        if not self._events_written:
            events += self._event("response.created", response=self._response("in_progress"))
            events += self._event("response.in_progress", response=self._response("in_progress"))
        return events + self._add_text(text) if text else events

    def last_events(self, ending: Ending) -> bytes:
        events = [self._add_text(ending.text)] if ending.text or not (self._sent or ending.calls) else []
        response = self.whole(ending._replace(text="".join(self._sent)))
        for index, item in enumerate(response["output"]):
            events.append(
                self._end_text(item) if item["type"] == "message" else self._call_events(item, index)
            )
            events.append(self._event("response.output_item.done", output_index=index, item=item))
        return b"".join([*events, self._event(f"response.{response['status']}", response=response)])

    def error_events(self, error: GatewayError) -> bytes:
        # The format puts the code beside the type, and OpenAI's SDKs raise only for an `error` object.
        event = self._event("error", code=error.code, message=error.message, param=None, **error.body())
        failure = {"code": "server_error", "message": error.message}
        return event + self._event("response.failed", response=self._response("failed", error=failure))

    def _add_text(self, text: str) -> bytes:
        events = b""
        if not self._sent:
            item = self._message([], "in_progress")
            events += self._event("response.output_item.added", output_index=0, item=item)
            events += self._event("response.content_part.added", **self._in_text, part=_text_part(""))
        self._sent.append(text)
        return events + self._event("response.output_text.delta", **self._in_text, delta=text, logprobs=[])

    def _end_text(self, message: Fields) -> bytes:
        (part,) = message["content"]
        done = self._event("response.output_text.done", **self._in_text, text=part["text"], logprobs=[])
        return done + self._event("response.content_part.done", **self._in_text, part=part)

    def _call_events(self, item: Fields, index: int) -> bytes:
        place, arguments = {"item_id": item["id"], "output_index": index}, item["arguments"]
        begun = item | {"arguments": "", "status": "in_progress"}
        return (
            self._event("response.output_item.added", output_index=index, item=begun)
            + self._event("response.function_call_arguments.delta", **place, delta=arguments)
            + self._event(
                "response.function_call_arguments.done", **place, name=item["name"], arguments=arguments
            )
        )

    def _event(self, kind: str, **fields: Any) -> bytes:
        self._events_written += 1
        return encode_event({"type": kind, "sequence_number": self._events_written - 1, **fields}, kind)

    def _message(self, content: list[Fields], status: str) -> Fields:
        return {
            "id": self._message_id,
            "type": "message",
            "role": "assistant",
            "status": status,
            "content": content,
        }

    def _response(self, status: str, **fields: Any) -> Fields:
        return {
            "id": f"resp_{self._record.request_id}",
            "object": "response",
            "created_at": int(self._record.time),
            "model": self._record.model,
            "status": status,
            "output": [],
            "error": None,
            "incomplete_details": None,
            "usage": None,
            "store": False,
            # Clients demand these three. They are the format's defaults, whatever the request said.
            "tools": [],
            "tool_choice": "auto",
            "parallel_tool_calls": True,
            **fields,
        }


def _status(ending: Ending) -> str:
    return "incomplete" if ending.finish_reason in _INCOMPLETE_REASONS else "completed"


def _text_part(text: str) -> Fields:
    return {"type": "output_text", "text": text, "annotations": []}


def _call_item(call: ToolCall) -> Fields:
    return {
        "id": f"fc_{call.id.removeprefix('call_')}",
        "type": "function_call",
        "status": "completed",
        "call_id": call.id,
        "name": call.name,
        "arguments": call.arguments,
    }


def _usage(usage: TokenUsage | None) -> Fields | None:
    """This format has no way to leave one count out, so a detail that the provider didn't give is 0."""
    if usage is None or usage.prompt is None or usage.completion is None:
        return None
    return {
        "input_tokens": usage.prompt,
        "input_tokens_details": {"cached_tokens": usage.cached or 0, "cache_write_tokens": 0},
        "output_tokens": usage.completion,
        "output_tokens_details": {"reasoning_tokens": usage.reasoning or 0},
        "total_tokens": usage.total or usage.prompt + usage.completion,
    }
