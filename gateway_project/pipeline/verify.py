"""The model's answer, verified. A whole reply is read as a stream of one event, so both modes agree."""

from collections.abc import Callable
from typing import Any, Literal

import msgspec
from msgspec import Struct

from gateway_project.errors import GatewayError
from masking import errors
from masking.restore import Restorer

_STANDARD_REASONS = {
    **dict.fromkeys(("stop", "eos", "eos_token", "end_turn", "stop_sequence"), "stop"),
    **dict.fromkeys(("length", "max_tokens", "model_length", "model_context_window_exceeded"), "length"),
    **dict.fromkeys(("content_filter", "sensitive"), "content_filter"),
}
_FAILED_REASONS = {
    **dict.fromkeys(("tool_calls", "function_call"), "upstream_tool_call"),
    **dict.fromkeys(("error", "network_error"), "upstream_error"),
}
_USAGE_COUNTS = ("prompt_tokens", "completion_tokens", "total_tokens")
_PLACEHOLDER_CODES = {
    errors.UnknownPlaceholder: "placeholder_unknown",
    errors.DamagedPlaceholder: "placeholder_damaged",
    errors.TruncatedPlaceholder: "placeholder_truncated",
    errors.RestoredTooLarge: "upstream_reply_too_large",
}


# Fields that are not named here are dropped. Those typed Any are only tested for being set.
class _Message(Struct):
    role: Literal["assistant", ""] | None = None
    content: str | None = None
    tool_calls: Any = None
    function_call: Any = None
    refusal: Any = None
    reasoning: Any = None
    reasoning_content: Any = None


class _Choice(Struct):
    index: Literal[0] | None = None
    message: _Message | None = None
    delta: _Message | None = None
    finish_reason: str | None = None
    error: Any = None


class _Event(Struct):
    choices: list[_Choice] | None = None
    usage: dict[str, Any] | None = None
    error: Any = None


_decode = msgspec.json.Decoder(_Event).decode


class VerifiedReply:
    def __init__(self, restorer: Restorer) -> None:
        self.finish_reason: str | None = None
        self.usage: dict[str, int] = {}
        self._restorer = restorer
        self._content_seen = self._answered = self._reasoned = self._refused = False

    def read_whole(self, body: bytes) -> str:
        choice = self._parse(body)
        if choice is None or choice.message is None:
            raise GatewayError("upstream_invalid_reply")
        # Complete JSON shows that the reply is whole, even from a provider that gives no reason.
        return self._add(choice.message, choice.finish_reason or "stop") + self.finish()

    def read_event(self, data: bytes) -> str:
        """Returns the text that is safe to send so far."""
        choice = self._parse(data)
        if choice is None:
            return ""
        if choice.delta is None and choice.message and (choice.message.content or choice.message.tool_calls):
            raise GatewayError("upstream_invalid_reply")
        return self._add(choice.delta or _Message(), choice.finish_reason)

    def finish(self) -> str:
        """The final validation. Returns the text that was held back."""
        if self.finish_reason is None:
            raise GatewayError("upstream_incomplete")
        if not self._answered:
            if self._refused or self.finish_reason == "content_filter":
                raise GatewayError("upstream_refusal")
            if self._reasoned:
                raise GatewayError("upstream_reasoning_only")
            if self.finish_reason == "length":
                raise GatewayError("output_limit_too_low")
            if not self._content_seen:
                raise GatewayError("upstream_invalid_reply")
        return _verified(self._restorer.finish, cut_short=self.finish_reason == "length")

    def _parse(self, data: bytes) -> _Choice | None:
        try:
            event = _decode(data)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            raise GatewayError("upstream_invalid_reply") from None
        choices = event.choices or []
        if event.error or any(choice.error for choice in choices):
            raise GatewayError("upstream_error", "The model provider reported an error inside HTTP 200.")
        if len(choices) > 1 or (event.choices is None and event.usage is None):
            raise GatewayError("upstream_invalid_reply")
        for name in _USAGE_COUNTS:
            # A count that is null or odd is left out, and costs nobody their draft.
            if event.usage and type(count := event.usage.get(name)) is int and 0 <= count < 2**31:
                self.usage[name] = count
        return choices[0] if choices else None

    def _add(self, message: _Message, reason: str | None) -> str:
        if message.tool_calls or message.function_call:
            raise GatewayError("upstream_tool_call")
        if self.finish_reason and message.content:
            raise GatewayError("upstream_invalid_reply")
        reason = (reason or "").lower()
        if reason in _STANDARD_REASONS:
            self.finish_reason = self.finish_reason or _STANDARD_REASONS[reason]
        elif reason:
            raise GatewayError(_FAILED_REASONS.get(reason, "upstream_incomplete"))
        self._content_seen |= message.content is not None
        self._answered |= bool(message.content and not message.content.isspace())
        self._reasoned |= bool(message.reasoning or message.reasoning_content)
        self._refused |= bool(message.refusal)
        return _verified(self._restorer.feed, message.content) if message.content else ""


def _verified(step: Callable[..., str], *args: Any, **kwargs: Any) -> str:
    try:
        return step(*args, **kwargs)
    except errors.PlaceholderError as error:
        raise GatewayError(_PLACEHOLDER_CODES[type(error)]) from None
