"""One rehearsed request: what the caller got, and what reached the model meanwhile."""

import json
from dataclasses import dataclass, field
from typing import Any

from gateway_project.rehearsal.standin import Received


@dataclass(repr=False)
class Answer:
    status: int
    headers: dict[str, str]
    body: str
    sent: list[Received] = field(default_factory=list)

    @property
    def request_id(self) -> str:
        return self.headers.get("x-request-id", "")

    @property
    def text(self) -> str:
        choices = [choice for event in self._events() for choice in event.get("choices", [])]
        return "".join((c.get("message") or c.get("delta") or {}).get("content") or "" for c in choices)

    @property
    def error(self) -> dict[str, Any]:
        return next((event["error"] for event in self._events() if "error" in event), {})

    @property
    def answered(self) -> bool:
        return self.status == 200 and not self.error and len(self.sent) == 1

    @property
    def failed_closed(self) -> bool:
        """A stream that has begun can only end in an error event."""
        if self._is_stream():
            return bool(self.error) and "data: [DONE]" not in self.body
        return self.status == 502 and not self.text

    @property
    def outcome(self) -> str:
        return f"{self.status} {self.error.get('code', '')}".strip()

    def shows(self, value: str) -> bool:
        return value in f"{self.headers}{self.body}{self.text}"

    def sent_on(self, value: str) -> bool:
        return any(value in f"{request.path}{request.headers}{request.json}" for request in self.sent)

    def _is_stream(self) -> bool:
        return self.headers.get("content-type", "").startswith("text/event-stream")

    def _events(self) -> list[dict[str, Any]]:
        if not self._is_stream():
            return [json.loads(self.body)]
        return [json.loads(line[6:]) for line in self.body.split("\n") if line.startswith("data: {")]
