"""One rehearsed request: what the caller got, and what reached the model meanwhile."""

from dataclasses import dataclass, field

from gateway_project.rehearsal.client import Answer
from gateway_project.rehearsal.standin import Received


@dataclass(repr=False)
class Rehearsed(Answer):
    sent: list[Received] = field(default_factory=list)

    @property
    def answered(self) -> bool:
        return self.status == 200 and not self.error and len(self.sent) == 1

    @property
    def failed_closed(self) -> bool:
        """A stream that has begun can only end in an error event."""
        if self.is_stream:
            return bool(self.error) and "data: [DONE]" not in self.body
        return self.status == 502 and not self.text

    def shows(self, value: str) -> bool:
        return value in f"{self.headers}{self.body}{self.text}"

    def sent_on(self, value: str) -> bool:
        return any(value in f"{request.path}{request.headers}{request.json}" for request in self.sent)
