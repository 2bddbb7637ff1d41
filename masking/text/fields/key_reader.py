"""Reads the value of a key in JSON, YAML, XML, a form, or a line such as `Surname: Novak`.

No document is parsed as a whole. The search starts from each key that some rule knows, so a fragment, broken
syntax and any nesting are read alike.
"""

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from masking.native_re2 import ANYWHERE, Expression
from masking.text.fields.field_map import KeyedValue
from masking.text.fields.values import RawValue, element_values, next_cell, values_after, values_below
from masking.text.offsets import Span

_LONGEST_KEY = 60
_KEY_AND_SIGN = 160
_MOST_WORDS = 4  # Of a label. More make a sentence.
_RECORD_GAP = 400
_KEY_BYTES = bytes(
    byte for byte in range(0x20, 0xFF) if chr(byte).isalnum() or byte > 0x7F or byte in b" +._-/#()"
)
_CLAUSE_START = re.compile(rb"(?s).*(?:\xe3\x80[\x81\x82\x90\x91]|\. |  |\d{3} ?|\()").match  # 、。【】 too.
# Where a key may end: at a sign, or with a short line or its first cell. Times and URLs are passed over.
_SIGNS = re.compile(
    rb"[:=>\t|\n](?:"
    rb"(?<=:)(?<!\d\d:)(?!//)(?: *+(?:[\[{]|\r?\n *+[-\w]))?|(?<=[=>\t|])(?<![\d=>\t|-]{3})"
    rb"""|(?<=\n)[\w\x80-\xfe *"()/#.-]{2,40}+(?:\r?(?=\n)|[,;](?=[^\s,;][^\n,;]*+(?:\n|\Z))))"""
).finditer
_SIGN = re.compile(
    rb"""(?P<pair>(?:["',\s]++|</\w+>\s*+<|["'][^<>\n]{0,100}? )(?i:value)"""
    rb"""(?:["']*+\s*+[:=]|(?P<element>>)))"""
    rb"""|(?P<quote>["']*+)[*\] ]*+(?:\xe3\x80\x91 ?)?+"""
    rb"""(?:(?P<assigns>=>|[:=])|(?P<tag>>)|(?P<cell>[\t|,;])|\r?\n)"""
).match
_REST_OF_TAG = re.compile(rb"[^<>\n]{0,400}+(?=>)").match
# In {"name": "Surname", "value": "Novak"} the value of `name` is the key.
_NAMES_A_FIELD = re.compile(
    rb"""[ "']*+[^"'\n]{1,60}+(?:["',\s]++(?i:value)\b|["'][^<>\n]{0,100}? value=|["']>[^<\s])"""
).match
_IS_STATEMENT = re.compile(rb"(?:if|elif|while|for|with|except|case|class|def|and|or|not|lambda) ").match
_NEW_RECORD = re.compile(rb"\A[^{]*+}|{[^}]*+\Z|\n\s*?\n|\n *- \w+:|</\w+>\s*<\w+>\s*<\w|\xff").search


class _Key(NamedTuple):
    start: int
    text: bytes
    opener: bytes  # The sign before it.
    sign: re.Match[bytes]  # What stands between it and its value.


class KeyReader:
    def __init__(self, any_form: str, far_forms: str) -> None:
        """Both are patterns for headings.

        A key beside its value is a cue in any case, so most rules need only the forms that keep the two
        apart: lists, objects, and pairs of name and value.
        """
        closing = r"""["'*\] 】]*"""
        container = r""": *(?:[\[{]|\r?\n *[-\w])"""
        near = rf"""{closing}(?:[:=>\t|,;\r]|=>|{container})?| \w+=["'][^<>\n]*>"""
        other_attributes = r"""(?: [^n\s][\w-]*(?:=["'][^"'<>]*["'])?)*"""  # Not `name`.
        pair = rf"""(?:["',\s]+|</\w+>\s*<|["']{other_attributes} )(?i:value)["']*\s*[:=>]"""
        # RE2 reads a pattern that ends in $ backwards, and so rules most keys out within a few bytes.
        self._key = Expression(rf"(?:{any_form}(?:{near})|{far_forms}(?:{closing}{container}|{pair}))$").match

    def _known_keys(self, data: bytes, start: int, stop: int) -> Iterator[Span]:
        """From the last words of each key that a rule knows, to the end of the sign after it."""
        match = self._key
        for sign in _SIGNS(b"\n" + data[start:stop]):
            end = start + sign.end() - 1
            first = end - _KEY_AND_SIGN if end - _KEY_AND_SIGN > start else start
            if (found := match(ANYWHERE, data[first:end], 0, end - first)[0][0]) >= 0:
                yield first + found, end

    def read(
        self, data: bytes, start: int, stop: int, literal_signs: Callable[[], bytes]
    ) -> Iterator[KeyedValue]:
        """The fields between `start` and `stop`, in order."""
        reached = record = start
        for first, last in self._known_keys(data, start, stop):
            # An element's name comes before its attributes, which may have been read already.
            earliest = reached if first >= reached else start
            key = _key_at(data, first, last, earliest) if last > reached else None
            values = list(self._values(data, key, literal_signs)) if key else []
            if key is None or not values:
                continue
            if key.start - reached > _RECORD_GAP or _NEW_RECORD(data[reached : key.start]):
                record = key.start
            for value in values:
                if value.start >= reached and value.start < value.end <= stop:
                    yield _field(key, value, record)
                    reached = value.end

    def _values(self, data: bytes, key: _Key, literal_signs: Callable[[], bytes]) -> Iterator[RawValue]:
        sign, after = key.sign, key.sign.end()
        if sign["element"] or (sign["tag"] and key.opener in b"<:\"'"):
            return element_values(data, after)
        if sign["pair"] or sign["assigns"]:
            if not (sign["pair"] or sign["quote"]) and (
                key.text.count(b" ") >= _MOST_WORDS or _IS_STATEMENT(key.text)
            ):
                return iter(())
            in_query = key.opener in (b"?", b"&") and sign["assigns"] == b"="
            if key.text.lower().rpartition(b" ")[2] == b"name" and _NAMES_A_FIELD(data, after):
                return iter(())
            return values_after(data, after, sign[0], in_query)
        if sign["cell"] and key.opener in b'\n\t|"*':
            is_literal = literal_signs()[after - 1] == data[after - 1]
            return next_cell(data, after, sign["cell"]) if is_literal else iter(())
        if not (sign["cell"] or sign["tag"]) and key.opener in b"\n*" and key.text.count(b" ") < 2:
            return values_below(data, key.start, after, partial(self._is_key, data))
        return iter(())

    def _is_key(self, data: bytes, start: int, end: int) -> bool:
        return self._key(ANYWHERE, data[start:end], 0, end - start)[0][0] >= 0


def _field(key: _Key, value: RawValue, record: int) -> KeyedValue:
    heading, parent = (value.key, key.text) if value.key else (key.text, b"")
    beside_key = value.start - key.sign.end() <= 2 and not key.sign["pair"]
    return KeyedValue(
        value.start, value.end, heading, value.bounds, value.record or record, parent, beside_key
    )


def _key_at(data: bytes, start: int, end: int, earliest: int) -> _Key | None:
    """The whole key whose last word is at `start`."""
    before = data[max(start - _LONGEST_KEY, earliest) : start]
    lead = before[len(before.rstrip(_KEY_BYTES)) :]
    rest = data[start:end]
    text = rest[: len(rest) - len(rest.lstrip(_KEY_BYTES))].partition("】".encode())[0].rstrip()
    if clause := _CLAUSE_START(lead):
        lead = lead[clause.end() :] if lead[: clause.end()].strip() else lead
    first = start - len(lead)
    opener = data[first - 1 : first] or b"\n"
    sign = _SIGN(data, start + len(text))
    if sign is None or (opener == b"<" and lead.startswith(b"/")):
        return None
    text = (lead + text).strip(b" -")
    if opener == b"<" and b" " not in lead and (tag := _REST_OF_TAG(data, sign.start())):
        text, sign = text.split()[0], _SIGN(data, tag.end()) or sign  # An element, and not its attribute.
    return _Key(first, text, opener, sign)
