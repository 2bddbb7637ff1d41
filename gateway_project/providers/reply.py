"""Reads a provider's chat completion. A whole reply is read as a stream of one event, so both modes agree."""

import zlib
from dataclasses import dataclass, field
from typing import Any, Literal

import msgspec
from msgspec import Struct

from gateway_project.errors import GatewayError
from gateway_project.providers.failures import ProviderFault, provider_error
from gateway_project.providers.reasoning import ReasoningFilter
from gateway_project.providers.token_usage import TokenUsage, read_usage

MAX_TEXT_CHARACTERS = 4 * 1024 * 1024  # Of one reply's text and tool arguments together.
MAX_CALLS = 128

_FINISH_REASONS = {
    **dict.fromkeys(("stop", "eos", "eos_token", "end_turn", "stop_sequence"), "stop"),
    **dict.fromkeys(("length", "max_tokens", "model_length", "model_context_window_exceeded"), "length"),
    **dict.fromkeys(("content_filter", "sensitive", "refusal", "safety"), "content_filter"),
    **dict.fromkeys(("tool_calls", "tool_use", "function_call"), "tool_calls"),
}
_REASONING_CHUNKS = ("thinking", "reasoning", "redacted_thinking")


# Fields that are not named here are dropped. Most of those typed Any are only tested for being set.
class _Function(Struct):
    name: str | None = None
    arguments: str | dict[str, Any] | None = None


class _CallPiece(Struct):
    index: int | None = None
    id: str | None = None
    function: _Function | None = None


class _Chunk(Struct):
    type: str
    text: str = ""


class _Message(Struct):
    role: Literal["assistant", ""] | None = None
    content: str | list[_Chunk] | None = None
    tool_calls: list[_CallPiece] | None = None
    function_call: Any = None
    refusal: Any = None
    reasoning: Any = None
    reasoning_content: Any = None
    reasoning_details: Any = None


class _Choice(Struct):
    index: Literal[0] | None = None
    message: _Message | None = None
    delta: _Message | None = None
    finish_reason: str | None = None
    usage: dict[str, Any] | None = None
    error: Any = None


class _MiniMaxStatus(Struct):
    status_code: int = 0


class _Event(Struct):
    choices: list[_Choice] | None = None
    usage: dict[str, Any] | None = None
    error: Any = None
    base_resp: _MiniMaxStatus | None = None
    type: Any = None


_decode = msgspec.json.Decoder(_Event).decode


@dataclass(slots=True, repr=False)
class UnverifiedCall:
    """A tool call as the model wrote it, which nothing has verified yet."""

    id: str | None
    name: str = ""
    argument_pieces: list[str] = field(default_factory=list)


class ReplyReader:
    """Gives the answer's text without its reasoning, and gathers the rest of the reply."""

    def __init__(self, reasoning: ReasoningFilter) -> None:
        self.finish_reason = ""  # Becomes "stop", "length", "content_filter" or "tool_calls".
        self.usage: TokenUsage | None = None
        self.calls: list[UnverifiedCall] = []
        self._open_calls: dict[int | None, UnverifiedCall] = {}
        self._reasoning = reasoning
        self._content_seen = self._answered = self._reasoned = self._refused = False
        self._room = MAX_TEXT_CHARACTERS
        self._content_length = self._content_checksum = 0

    @property
    def held_characters(self) -> int:
        """At most this much text and tool arguments is left for the end of the reply."""
        return MAX_TEXT_CHARACTERS - self._room if self.calls or not self._answered else 0

    def read_whole(self, body: bytes) -> str:
        choice = self._parse(body)
        if choice is None:
            raise GatewayError("upstream_invalid_reply")
        text = self._add(self._unseen_part(choice.message)) if choice.message else ""
        # Complete JSON shows that the reply is whole, even from a provider that gives no reason.
        self._note_finish(choice.finish_reason or "stop")
        return text

    def read_event(self, data: bytes) -> str:
        choice = self._parse(data)
        if choice is None:
            return ""
        text = self._add(choice.delta) if choice.delta else ""
        if choice.message:
            text += self._add(self._unseen_part(choice.message))
        self._note_finish(choice.finish_reason)
        return text

    def finish(self) -> str:
        """Checks that there was an answer, and returns the last of its text."""
        if not self.finish_reason:
            raise ProviderFault("upstream_incomplete")
        text = self._reasoning.finish(cut_short=self.finish_reason == "length")
        if not (self._answered or text.strip() or self.calls or self.finish_reason == "tool_calls"):
            self._explain_silence()
        return text

    def _explain_silence(self) -> None:
        if self._refused or self.finish_reason == "content_filter":
            raise GatewayError("upstream_refusal")
        if self._reasoned or self._reasoning.reasoned:
            raise GatewayError("upstream_reasoning_only")
        if self.finish_reason == "length":
            raise GatewayError("output_limit_too_low")
        if not self._content_seen:
            raise GatewayError("upstream_invalid_reply")

    def _parse(self, data: bytes) -> _Choice | None:
        try:
            event = _decode(data)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            raise GatewayError("upstream_invalid_reply") from None
        if event.error or (event.base_resp and event.base_resp.status_code):
            raise provider_error(data)
        if event.choices is None and event.usage is None and event.type != "ping":
            raise GatewayError("upstream_invalid_reply")
        if event.choices and len(event.choices) > 1:
            raise GatewayError("upstream_invalid_reply")
        choice = event.choices[0] if event.choices else None
        if choice and choice.error:
            raise provider_error(msgspec.json.encode(choice.error))
        if usage := event.usage or (choice.usage if choice else None):
            self.usage = read_usage(usage)
        return choice

    def _unseen_part(self, message: _Message) -> _Message:
        """Of a whole message. MiniMax ends a stream with one, which repeats what the deltas held."""
        content = self._text_of(message)
        if content and (seen := self._content_length):
            continues = zlib.crc32(content[:seen].encode()) == self._content_checksum
            content = content[seen:] if continues else ""
        message.content = content
        if self.calls:
            message.tool_calls = None
        for index, piece in enumerate(message.tool_calls or ()):
            piece.index = index
        return message

    def _text_of(self, message: _Message) -> str | None:
        if not isinstance(message.content, list):
            return message.content
        if any(chunk.type != "text" and chunk.type not in _REASONING_CHUNKS for chunk in message.content):
            raise GatewayError("upstream_invalid_reply")
        self._reasoned |= any(chunk.type != "text" for chunk in message.content)
        return "".join(chunk.text for chunk in message.content if chunk.type == "text")

    def _add(self, message: _Message) -> str:
        content = self._text_of(message)
        if message.function_call:
            raise GatewayError("upstream_tool_call")
        if self.finish_reason and content:
            raise GatewayError("upstream_invalid_reply")
        for piece in message.tool_calls or ():
            self._add_to_call(piece)
        self._content_seen |= content is not None
        self._reasoned |= bool(message.reasoning or message.reasoning_content or message.reasoning_details)
        self._refused |= bool(message.refusal)
        if not content:
            return ""
        self._take_room(len(content))
        self._content_length += len(content)
        self._content_checksum = zlib.crc32(content.encode(), self._content_checksum)
        text = self._reasoning.feed(content)
        self._answered |= bool(text and not text.isspace())
        return text

    def _note_finish(self, reason: str | None) -> None:
        if not reason:
            return
        reason = reason.partition(":")[0].lower()  # Gemini: "content_filter: PROHIBITED_CONTENT".
        if reason not in _FINISH_REASONS:
            raise ProviderFault("upstream_error" if reason.endswith("error") else "upstream_incomplete")
        # Azure's filter runs behind the text, and may report after "stop".
        if not self.finish_reason or _FINISH_REASONS[reason] == "content_filter":
            self.finish_reason = _FINISH_REASONS[reason]

    def _add_to_call(self, piece: _CallPiece) -> None:
        function, call = piece.function or _Function(), self._open_calls.get(piece.index)
        # Gemini gives every call the same index, or none.
        if call is None or (function.name and (piece.id != call.id if piece.id else piece.index is None)):
            call = self._open_calls[piece.index] = UnverifiedCall(piece.id)
            self.calls.append(call)
        if len(self.calls) > MAX_CALLS:
            raise GatewayError("upstream_reply_too_large")
        call.name = call.name or function.name or ""
        if arguments := function.arguments:
            text = arguments if isinstance(arguments, str) else msgspec.json.encode(arguments).decode()
            self._take_room(len(text))
            call.argument_pieces.append(text)

    def _take_room(self, characters: int) -> None:
        self._room -= characters
        if self._room < 0:
            raise GatewayError("upstream_reply_too_large")
