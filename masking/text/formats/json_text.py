"""Where a placeholder may stand in JSON without breaking it."""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

import msgspec

_OPENS = re.compile(r"\s*[{\[]").match
_SCALARS = re.compile(r'"(?P<text>[^"]*)"|[\w.+-]+').finditer
_LITERAL = "0123456789.+-Eabcdefghijklmnopqrstuvwxyz"
_CUT_ESCAPE = re.compile(r"\\(?:u[0-9a-fA-F]{0,3})?\Z").search
_KEY_BEFORE = re.compile(r'(\\*"{1,2}|&quot;|&#34;) ?: ?\Z').search
_END_OF_VALUE = re.compile(r"(?:\s|\\+[nr])*+[,}\]]").match


class JsonScalar(NamedTuple):
    start: int
    end: int
    is_bare: bool  # A number, so the placeholder needs quotes.


def is_json(message: str) -> bool:
    """Whether the message is one object or array."""
    if not _OPENS(message):
        return False
    try:
        msgspec.json.decode(message, type=msgspec.Raw)
    except (msgspec.DecodeError, RecursionError):
        return False
    return True


def quote_for_number(message: str, start: int, end: int) -> str:
    """For JSON inside other text: how its quotes are spelled, if the span is a key's bare number."""
    key = _KEY_BEFORE(message[max(start - 12, 0) : start]) if _END_OF_VALUE(message, end) else None
    return key[1] if key else ""


class JsonText:
    """A message that is valid JSON. Ask about its spans in order."""

    def __init__(self, message: str) -> None:
        self._message = message
        self._bare = message.replace("\\\\", "__").replace('\\"', "__")  # Each quote now opens or closes.
        self._position = self._quotes = 0

    def slots(self, start: int, end: int) -> Iterator[JsonScalar]:
        """The span, cut at the ends of strings and widened to whole numbers."""
        bare = self._bare
        self._quotes += bare.count('"', self._position, start)
        self._position = start
        if self._quotes % 2:
            if cut := _CUT_ESCAPE(bare, max(start - 5, 0), start):
                start = cut.start()
            closing = bare.find('"', start, end)
            if closing != start:
                yield JsonScalar(start, end if closing < 0 else closing, False)
            start = end if closing < 0 else closing + 1
        else:
            while bare[start] in _LITERAL and bare[start - 1] in _LITERAL:
                start -= 1
        for scalar in _SCALARS(bare, start) if start < end else ():
            if scalar.start() >= end:
                return
            if scalar["text"] is None:
                yield JsonScalar(*scalar.span(), True)
            elif scalar.start("text") < (last := min(scalar.end("text"), end)):
                yield JsonScalar(scalar.start("text"), last, False)

    def value(self, slot: JsonScalar) -> str:
        text = self._message[slot.start : slot.end]
        try:
            return str(json.loads(f'"{text}"'))
        except ValueError:
            return text
