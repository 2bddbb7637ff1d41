"""Follows the JSON in a reply, so that a restored value can be spelled to suit the place where it lands.

The JSON may stand after a preamble or in a code fence. Only the text before a placeholder is consulted, so
the result is the same however the reply is split.
"""

import json
import re

_OPENING = re.compile(r"[{\[]").search
_END_OF_STRING = re.compile(r'["\\\n]').search
_TOKEN = re.compile(r"\S").search
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)").fullmatch
_LITERALS = frozenset("0123456789+-.Etruefalsn")  # The letters of numbers, true, false and null.
_CLOSING = {"}": "{", "]": "["}
_BEFORE_STRING = frozenset("{[,:")


class JsonFollower:
    def __init__(self, is_json: bool = False) -> None:
        """`is_json` says that the whole reply was asked for as JSON. Otherwise that shows in the text."""
        self._is_json = is_json
        self._open: list[str] = []  # Brackets. With none, the text is prose.
        self._last = ""  # The last sign outside a string.
        self._in_string = False
        self._escaping = False

    def read(self, text: str) -> None:
        """Takes the next stretch of the model's own text."""
        position = 0
        while position < len(text):
            if self._escaping:
                self._escaping, position = False, position + 1
                continue
            search = _END_OF_STRING if self._in_string else _TOKEN if self._open else _OPENING
            if not (match := search(text, position)):
                return
            (self._inside_string if self._in_string else self._outside_string)(match[0])
            position = match.end()

    def spell(self, value: str) -> str:
        """The value as it must be written at the place that has been reached."""
        if self._open and not self._in_string and self._last == ":":
            self._last = "0"
            return value if _NUMBER(value) else json.dumps(value, ensure_ascii=False)
        if self._in_string or self._is_json:
            return json.dumps(value, ensure_ascii=False)[1:-1]
        self._open.clear()
        return value

    def _inside_string(self, sign: str) -> None:
        if sign == "\\":
            self._escaping = True
            return
        self._in_string = False
        if sign == "\n":  # No string of JSON holds one.
            self._open.clear()

    def _outside_string(self, sign: str) -> None:
        if sign in "{[":
            self._open.append(sign)
        elif sign == '"' and self._last in _BEFORE_STRING:
            self._in_string = True
        elif _CLOSING.get(sign) == self._open[-1]:
            self._open.pop()
        elif not (sign == "," or sign in _LITERALS or (sign == ":" and self._last == '"')):
            self._open.clear()
        self._last = sign
