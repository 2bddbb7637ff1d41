"""What the caller receives, built from our own fields alone."""

from typing import Any

import msgspec

from gateway_project.audit.record import RequestRecord
from gateway_project.pipeline.verify import VerifiedReply

DONE = b"data: [DONE]\n\n"


def completion(record: RequestRecord, draft: VerifiedReply, text: str) -> dict[str, Any]:
    message = {"role": "assistant", "content": text}
    choice = {"index": 0, "message": message, "finish_reason": draft.finish_reason}
    reply = _envelope(record, "chat.completion", [choice])
    if draft.usage:
        reply["usage"] = draft.usage
    return reply


def chunk(record: RequestRecord, delta: dict[str, str], finish_reason: str | None = None) -> bytes:
    choice = {"index": 0, "delta": delta, "finish_reason": finish_reason}
    return event(_envelope(record, "chat.completion.chunk", [choice]))


def usage_chunk(record: RequestRecord, draft: VerifiedReply) -> bytes:
    return event(_envelope(record, "chat.completion.chunk", []) | {"usage": draft.usage})


def event(data: dict[str, Any]) -> bytes:
    encoded = msgspec.json.encode(data)
    # Escaped, because some clients split lines at these three.
    for separator in "\x85\u2028\u2029":
        encoded = encoded.replace(separator.encode(), b"\\u%04x" % ord(separator))
    return b"data: %b\n\n" % encoded


def _envelope(record: RequestRecord, kind: str, choices: list[Any]) -> dict[str, Any]:
    return {
        "id": f"chatcmpl-{record.request_id}",
        "object": kind,
        "created": int(record.time),
        "model": record.model,
        "choices": choices,
    }
