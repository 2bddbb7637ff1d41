"""The model's answer, verified: its placeholders are this request's, and its tool calls are safe to run."""

import re
import secrets
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

import msgspec

from gateway_project.errors import GatewayError
from gateway_project.pipeline.protect import Outgoing
from gateway_project.pipeline.wire import Ending
from gateway_project.providers.body import ProviderRequest
from gateway_project.providers.prompt import ToolCall
from gateway_project.providers.reply import ReplyReader, UnverifiedCall
from masking import errors
from masking.compact import Expander
from masking.placeholders import PLACEHOLDER
from masking.restore import Restorer

T = TypeVar("T")

_PLACEHOLDER_CODES = {
    errors.UnknownPlaceholder: "placeholder_unknown",
    errors.DamagedPlaceholder: "placeholder_damaged",
    errors.TruncatedPlaceholder: "placeholder_truncated",
    errors.RestoredTooLarge: "upstream_reply_too_large",
}
_JSON_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"')


class VerifiedReply:
    """One provider's reply. Each method returns only what is safe to send."""

    def __init__(
        self, outgoing: Outgoing, request: ProviderRequest, reader: ReplyReader, reveal: bool
    ) -> None:
        self._outgoing = outgoing
        self._request = request
        self._reader = reader
        inside_json = outgoing.controls.answer_format in ("json_object", "json_schema")
        self._restorer = Restorer(outgoing.vault, reveal=reveal, inside_json=inside_json)
        self._expander = None if request.codes is None else Expander(request.codes)

    @property
    def restored(self) -> dict[str, int]:
        """How many distinct values have been restored so far, by data class."""
        return dict(self._restorer.restored)

    def read_whole(self, body: bytes) -> Ending:
        text = _verified(self._feed, self._reader.read_whole(body))
        ending = self.finish()
        return ending._replace(text=text + ending.text)

    def read_event(self, data: bytes) -> str:
        return _verified(self._feed, self._reader.read_event(data))

    def finish(self) -> Ending:
        reader = self._reader
        text = _verified(self._finish_text, reader.finish())
        calls = self._calls() if reader.calls or reader.finish_reason == "tool_calls" else []
        return Ending(text, calls, "stop" if calls else reader.finish_reason, reader.usage)

    def _feed(self, text: str) -> str:
        if self._reader.calls and not self._outgoing.tools:
            raise GatewayError("upstream_tool_call")
        if text and self._expander:
            text = self._expander.feed(text)
        return self._restore(text) if text else ""

    def _restore(self, text: str) -> str:
        # The restorer never splits a placeholder, so those that it leaves are whole here.
        return self._with_schema_words(self._restorer.feed(text))

    def _finish_text(self, text: str) -> str:
        text = self._feed(text)
        cut_short = self._reader.finish_reason == "length" or self._request.has_stop
        if self._expander:
            text += self._restore(self._expander.finish(cut_short=cut_short))
        return text + self._restorer.finish(cut_short=cut_short)

    def _calls(self) -> list[ToolCall]:
        if not self._outgoing.tools:
            raise GatewayError("upstream_tool_call")
        if self._reader.finish_reason == "length":
            raise GatewayError("output_limit_too_low", "The output limit cut a tool call short. Raise it.")
        if self._reader.finish_reason == "content_filter":
            raise GatewayError("upstream_refusal")
        if not self._reader.calls:
            raise GatewayError("upstream_invalid_reply")
        return list(map(self._call, self._reader.calls))

    def _call(self, call: UnverifiedCall) -> ToolCall:
        for_output = self._outgoing.tools.get(call.name)
        if for_output is None:
            raise GatewayError("tool_not_offered")
        arguments = _plain_object("".join(call.argument_pieces))
        arguments = _verified(self._output_arguments if for_output else self._acting_arguments, arguments)
        # An ID of our own, since nothing that the provider made up is reflected.
        return ToolCall(f"call_{secrets.token_hex(12)}", call.name, arguments)

    def _output_arguments(self, arguments: str) -> str:
        return self._restorer.restore_json(self._with_schema_words(self._expanded(arguments)))

    def _acting_arguments(self, arguments: str) -> str:
        """They may hold no placeholder: whole, damaged or unknown."""
        with suppress(errors.PlaceholderError):
            arguments = self._with_schema_words(self._expanded(arguments))
            Restorer(self._outgoing.vault, reveal=False).restore_json(arguments)
            if not PLACEHOLDER.search(arguments):
                return arguments
        raise GatewayError("placeholder_in_tool_call")

    def _with_schema_words(self, text: str) -> str:
        words = self._outgoing.schema_words
        return PLACEHOLDER.sub(lambda found: words.get(found[0], found[0]), text) if words else text

    def _expanded(self, text: str) -> str:
        if self._request.codes is None:
            return text
        expander = Expander(self._request.codes)
        return expander.feed(text) + expander.finish()


def _plain_object(arguments: str) -> str:
    """Without needless escapes, which could hide a placeholder from us and show it to the tool."""
    arguments = arguments.strip() or "{}"
    try:
        msgspec.json.decode(arguments, type=dict[str, Any])
    except (msgspec.DecodeError, RecursionError):
        message = "The model's tool call has arguments that are no JSON object."
        raise GatewayError("upstream_invalid_reply", message) from None
    return _JSON_STRING.sub(_plain_string, arguments) if "\\" in arguments else arguments


def _plain_string(literal: re.Match[str]) -> str:
    return msgspec.json.encode(msgspec.json.decode(literal[0])).decode()


def _verified(step: Callable[..., T], *args: Any) -> T:
    try:
        return step(*args)
    except errors.PlaceholderError as error:
        raise GatewayError(_PLACEHOLDER_CODES[type(error)]) from None
