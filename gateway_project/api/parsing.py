"""Decodes a body by its contract, and turns a failure into advice.

msgspec's own message quotes the input, so none of it is kept but the path, which can only name our fields.
"""

import re
from typing import Generic, TypeVar

import msgspec

from gateway_project.errors import GatewayError
from gateway_project.pipeline.scan import is_json

T = TypeVar("T")

_FIELD = r"[a-z_]{1,32}"
_PATH = re.compile(rf" - at `\$\.({_FIELD}(?:\[\d+\])?(?:\.{_FIELD}(?:\[\d+\])?)*)`\Z")
_MISSING = re.compile(rf"Object missing required field `({_FIELD})`")
_UNKNOWN = "Object contains unknown field `"
# Lists whose items have an index worth naming. In any other field, a list is itself the mistake.
_LISTS = ("messages", "input", "content", "output", "known_values", "tools", "tool_calls")
# Other providers' own options. Being on this list is what makes one safe to repeat in an error.
_PROVIDER_OPTIONS = {"top_k", "min_p", "top_a", "typical_p", "repetition_penalty", "repeat_penalty"}
_PROVIDER_OPTIONS |= {"enable_thinking", "thinking", "thinking_budget", "think", "reasoning_split"}
_PROVIDER_OPTIONS |= {"enable_search", "do_sample", "chat_template_kwargs", "keep_alive", "num_ctx"}
_PROVIDER_OPTIONS |= {
    "safe_prompt",
    "random_seed",
    "safety_settings",
    "include_reasoning",
    "reasoning_format",
}
# Escapes in the order in which they stand, so that an escaped backslash or a whole pair is stepped over.
_ESCAPES = re.compile(rb"\\(?:ud[89ab]..\\ud[c-f]..|(?P<half>ud[89a-f][0-9a-f]{2})|.)", re.IGNORECASE)


class Contract(Generic[T]):
    """Both tables go by a field's path without indexes.

    `expected` says what an accepted field must be, and `instead` what to do about a refused one.
    """

    def __init__(self, request: type[T], expected: dict[str, str], instead: dict[str, str]) -> None:
        self._decode = msgspec.json.Decoder(request).decode
        self._expected = expected
        self._instead = instead

    def parse(self, body: bytes) -> T:
        try:
            return self._decode(body)
        except msgspec.ValidationError as error:
            # Validation stops at the first bad field, which may come before a syntax error.
            raise (self._explain(str(error)) if is_json(body) else _not_json(body)) from None
        except (msgspec.DecodeError, UnicodeDecodeError):
            raise _not_json(body) from None
        except RecursionError:
            raise GatewayError("invalid_json", "The body is nested too deeply.") from None

    def invalid(self, path: str) -> GatewayError:
        subject = f"'{path}'" if path else "The body"
        message = f"{subject} must be {self._expected[_shape(path)]}."
        return GatewayError("invalid_request", message, param=path or None)

    def unsupported(self, path: str) -> GatewayError:
        advice = self._instead.get(
            _shape(path), "The gateway passes on only text that it has scanned. Remove it."
        )
        return GatewayError("unsupported_field", f"'{path}' is not supported. {advice}", param=path)

    def _explain(self, failure: str) -> GatewayError:
        found = _PATH.search(failure)
        path = found[1] if found else ""
        if failure.startswith(_UNKNOWN):
            return self._unknown_key(failure.removeprefix(_UNKNOWN).removesuffix("`"), path)
        if missing := _MISSING.match(failure):
            path = f"{path}.{missing[1]}".lstrip(".")
        if _shape(path) not in self._expected or not _shape(path).endswith(_LISTS):
            path = re.sub(r"\[\d+\]\Z", "", path)
        return self.invalid(path) if _shape(path) in self._expected else self.unsupported(path)

    def _unknown_key(self, key: str, path: str) -> GatewayError:
        if key in _PROVIDER_OPTIONS:
            message = (
                f"'{key}' is one provider's own option, which a request can't set. "
                "Remove it, and ask the operator to put it in UPSTREAM_EXTRA_BODY."
            )
            return GatewayError("unsupported_field", message, param=key)
        # A key at the top can be spelled so that it looks like a path.
        path = path if _shape(path) in self._expected and not re.search(r"\d{6}", path) else ""
        where = f"'{path}'" if path else "The request"
        message = f"{where} has a key that the gateway does not know, and so can't scan. Remove it."
        return GatewayError("unsupported_field", message, param=path or None)


def _shape(path: str) -> str:
    return re.sub(r"\[\d+\]", "", path)


def _not_json(body: bytes) -> GatewayError:
    if any(escape["half"] for escape in _ESCAPES.finditer(body)):
        message = (
            "The body holds half of a surrogate pair, such as an emoji that was cut in two when a text was "
            "shortened. Cut texts between whole characters, or remove the half."
        )
        return GatewayError("invalid_json", message)
    return GatewayError("invalid_json")
