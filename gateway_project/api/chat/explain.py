"""Turns a validation failure into advice. msgspec's own message quotes the input, so none of it is kept
but the path, which can only name fields of our contract.
"""

import re

from gateway_project.errors import GatewayError
from masking.matching.known import MAX_KNOWN_LENGTH, MAX_KNOWN_VALUES

_FIELD = r"[a-z_]{1,32}"
_PATH = re.compile(rf" - at `\$\.({_FIELD}(?:\[\d+\])?(?:\.{_FIELD}(?:\[\d+\])?)*)`\Z")
_MISSING = re.compile(rf"Object missing required field `({_FIELD})`")
_UNKNOWN = "Object contains unknown field `"

_TEXT = 'a string, or a list of {"type": "text", "text": ...} parts. Images, audio and files are refused'
_KNOWN = (
    f'a list of at most {MAX_KNOWN_VALUES} objects like {{"type": "NAME", "value": ...}}, each with a '
    f"data class code in capitals and a value of at most {MAX_KNOWN_LENGTH} characters"
)
# What each accepted field must be, by its path without indexes.
_EXPECTED = {
    "": "a JSON object with 'model' and 'messages'",
    "model": "the name of an allowed model",
    "messages": "a list of one or more objects, each with 'role' and 'content'",
    "messages.role": "system, developer, user or assistant",
    "messages.content": _TEXT,
    "messages.content.type": "text. Images, audio and files are refused",
    "messages.content.text": "a string",
    "known_values": _KNOWN,
    "known_values.type": "a data class code in capitals, such as NAME",
    "known_values.value": f"a string of at most {MAX_KNOWN_LENGTH} characters that is not blank",
    "temperature": "a number from 0 to 2",
    "top_p": "a number from 0 to 1",
    "frequency_penalty": "a number from -2 to 2",
    "presence_penalty": "a number from -2 to 2",
    "seed": "a 64-bit integer",
    "max_tokens": "a positive integer",
    "max_completion_tokens": "a positive integer",
    "reasoning_effort": "none, minimal, low, medium, high, xhigh or max",
    "response_format": '{"type": "text"} or {"type": "json_object"}',
    "response_format.type": "text or json_object",
    "n": "1",
    "stream": "true or false",
    "stream_options": '{"include_usage": true or false}',
    "stream_options.include_usage": "true or false",
}


def explain(failure: str) -> GatewayError:
    found = _PATH.search(failure)
    path = found[1] if found else ""
    if failure.startswith(_UNKNOWN):
        # A key at the top can be spelled so that it looks like a path.
        path = path if _shape(path) in _EXPECTED and not re.search(r"\d{6}", path) else ""
        where = f"'{path}'" if path else "The request"
        message = f"{where} has a key that the gateway does not know, and so can't scan. Remove it."
        return GatewayError("unsupported_field", message, param=path or None)
    if missing := _MISSING.match(failure):
        path = f"{path}.{missing[1]}".lstrip(".")
    if not missing and _shape(path) not in ("messages", "messages.content", "known_values"):
        path = re.sub(r"\[\d+\]\Z", "", path)  # The field is at fault, and not an item of it.
    if expected := _EXPECTED.get(_shape(path)):
        subject = f"'{path}'" if path else "The body"
        return GatewayError("invalid_request", f"{subject} must be {expected}.", param=path or None)
    message = (
        f"'{path}' is not supported: the gateway passes on only plain text that it has scanned. Remove it."
    )
    return GatewayError("unsupported_field", message, param=path)


def _shape(path: str) -> str:
    return re.sub(r"\[\d+\]", "", path)
