"""Where the value after a key starts and ends, in each syntax."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from masking.text.fields.field_map import Bounds

_REACH = 2000  # Of the members of an object or an element.

_QUOTED = (
    rb"""(?P<quote>""(?=[^\s",}\]])|["'])(?P<text>[^\xff]{0,400}?)(?P=quote)(?=\s*+(?:[,;}\])/>"]|\Z)|\s)"""
)
_NUMBER = rb"(?P<number>[-+]?\d[\d.]*+)(?=\s*+[,}\]])"
_SCALAR = re.compile(rb"%b|%b" % (_QUOTED, _NUMBER)).match
_NEXT_ITEM = re.compile(rb"\s*+,?\s*+").match
_MEMBER = re.compile(rb"""\s*+,?\s*+["']*+([\w\x80-\xfe -]{1,60}+)["']*+\s*+:\s*+""").match
_KEYWORD = re.compile(rb"null|true|false|None|True|False").match
_PADDING = re.compile(rb"[ \t*]*+").match
_QUERY_VALUE = re.compile(rb"""[^&\s"'<>#\xff]*+""").match
_DECODED_QUERY_VALUE = re.compile(rb"""[^&\r\n"<>#/\xff]{0,100}+(?=&[^\s&=]++=|\n\xff|\Z)""").match
_ELEMENT_TEXT = (
    rb"\s*+(?:<!\[CDATA\[(?P<quoted>[^\xff]{1,400}?)\]\]>|(?P<text>[^<\xff]{0,400}?))\s*+<(?=/|\Z|\n\xff)"
)
_OWN_TEXT = re.compile(_ELEMENT_TEXT).match
_CHILD = re.compile(rb"\s*+<(?P<key>[\w:.\x80-\xfe-]++)[^<>]*+>%b/(?P=key)>" % _ELEMENT_TEXT).match
_END_OF_LINE = re.compile(rb"(?:[|>][+-]?)?\r?\n(?:\r?\n)?").match
_NESTED_LINE = re.compile(
    rb"(?P<indent> *+(?:- )?) *+(?:(?P<key>[\w\x80-\xfe -]{1,60}+):(?: |(?=\r?\n)))?"
).match
_SHORT_LINE = re.compile(rb"\s{0,4}+([^\n:\xff]{1,48}?)\r?(?=\n|\Z)").match
_LINE = re.compile(rb"[^\n\xff]{0,400}+").match
_CELL = {
    sign: re.compile(rb" *+([^%b\r\n\xff]{0,400}+)" % re.escape(sign)).match
    for sign in (b"\t", b"|", b",", b";")
}

_WIDE = rb"[\xe3-\xe9][\x80-\xbf]{2}"
_NEXT_LABEL = rb"[ ,](?:[A-Z][a-z]++ )??[\w-]++[:=]|[ ,]?(?<!%b)(?:%b){1,6}+[A-Za-z]*+:" % (_WIDE, _WIDE)
_END_OF_PROSE_VALUE = re.compile(
    rb"""[;!?|\t\r<"{}]|  | #|(?<![A-Za-z])\(|&\S|\xe3\x80[\x81\x82]"""
    rb"""|,(?=\S|\Z)|, (?=[a-z])|(?<=\w{4})\. |\.\Z|%b""" % _NEXT_LABEL
).search
_SMALL_WORDS = re.compile(
    rb"\b(?:the|is|was|are|my|our|your|please|not|no|to|and|it|i|you|we|as|on|in|be|has|have|can|same|this)\b"
).findall
_CHINESE_PROSE = re.compile("的|了|吗|呢|是|请|不|没|我|你|您|什么|怎么|哪|同上".encode()).search


class RawValue(NamedTuple):
    start: int
    end: int
    bounds: Bounds
    key: bytes = b""  # Of a member, where the value is an object.
    record: int = 0  # For the members of an object in a list, which is a record of its own.


def values_after(data: bytes, position: int, sign: bytes, in_query: bool) -> Iterator[RawValue]:
    """After the `:` or `=` that ends `sign`."""
    if in_query:
        spaced = _DECODED_QUERY_VALUE(data, position)
        value = spaced if spaced and not reads_as_prose(spaced[0]) else _QUERY_VALUE(data, position)
        yield RawValue(*_span(value), Bounds.SYNTAX)
        return
    position = _span(_PADDING(data, position))[1]
    if scalar := _SCALAR(data, position):
        yield _scalar(scalar)
    elif data.startswith(b"[", position):
        yield from _items(data, position + 1)
    elif data.startswith(b"{", position):
        yield from _members(data, position + 1)
    elif line_end := _END_OF_LINE(data, position):
        yield from _block(data, line_end.end(), _indent(data, position)) if sign.endswith(b":") else ()
    elif not sign.endswith(b" ="):  # That would be code.
        yield from _in_prose(data, position)


def _span(match: re.Match[bytes] | None) -> tuple[int, int]:
    return match.span() if match else (0, 0)


def _scalar(match: re.Match[bytes], key: bytes = b"") -> RawValue:
    return RawValue(*match.span("number" if match["number"] else "text"), Bounds.SYNTAX, key)


def _items(data: bytes, position: int) -> Iterator[RawValue]:
    while True:
        position = _span(_NEXT_ITEM(data, position))[1]
        if data.startswith(b"{", position):
            yield from (member._replace(record=position) for member in _members(data, position + 1))
            position = data.find(b"}", position, position + _REACH) + 1 or len(data)
        elif scalar := _SCALAR(data, position):
            yield _scalar(scalar)
            position = scalar.end()
        else:
            return


def _members(data: bytes, position: int) -> Iterator[RawValue]:
    """Up to the first that is an object in its turn, whose own key is found by the next search."""
    while member := _MEMBER(data, position):
        if scalar := _SCALAR(data, member.end()):
            yield _scalar(scalar, member[1])
        elif not (scalar := _KEYWORD(data, member.end())):
            return
        position = scalar.end()


def element_values(data: bytes, position: int) -> Iterator[RawValue]:
    """The text of an XML element, or else of its children."""
    own = _OWN_TEXT(data, position)
    if own and (own["quoted"] or own["text"]):
        yield RawValue(*own.span("quoted" if own["quoted"] else "text"), Bounds.SYNTAX)
        return
    while child := _CHILD(data, position):
        yield RawValue(*child.span("quoted" if child["quoted"] else "text"), Bounds.SYNTAX, child["key"])
        position = child.end()


def _indent(data: bytes, position: int) -> int:
    line = data[max(position - 200, 0) : position].rpartition(b"\n")[2]
    return len(line) - len(line.lstrip(b" -"))


def _block(data: bytes, position: int, indent: int) -> Iterator[RawValue]:
    """The lines under a key: the items or members of YAML, or one line of a form."""
    first = position
    while line := _NESTED_LINE(data, position):
        nested = len(line["indent"]) > indent
        if not nested and (line["key"] or position > first):
            return
        if line["key"] and _END_OF_LINE(data, line.end()):
            return  # A block in its turn, whose own key is found by the next search.
        if scalar := _SCALAR(data, line.end()):
            yield _scalar(scalar, line["key"] or b"")
        else:
            yield from _in_prose(data, line.end(), line["key"] or b"")
        position = data.find(b"\n", position) + 1
        if not (position and nested):
            return


def values_below(
    data: bytes, heading: int, position: int, is_key: Callable[[int, int], bool]
) -> Iterator[RawValue]:
    """Under a heading that has a line to itself: one value of a form, or a table's only column."""
    lines: list[tuple[int, int]] = []
    opens_block = not heading or data.endswith((b"\n\n", b"\n\r\n", b"\xff\n", b":\n", b":\r\n"), 0, heading)
    while (line := _SHORT_LINE(data, position)) and not is_key(*line.span(1)):
        if lines and (not opens_block or data.count(b"\n", position, line.start(1)) > 1):
            break
        lines.append(line.span(1))
        position = line.end()
    is_column = len(lines) > 2 and not (line and is_key(*line.span(1)))
    for start, _ in lines if is_column else lines[:1]:
        yield from _in_prose(data, start)


def next_cell(data: bytes, position: int, delimiter: bytes) -> Iterator[RawValue]:
    if cell := _CELL[delimiter](data, position):
        text = cell[1].rstrip(b' *"')
        end = cell.start(1) + len(text)
        if not reads_as_prose(text):
            yield RawValue(end - len(text.lstrip(b'*"')), end, Bounds.SYNTAX)


def _in_prose(data: bytes, start: int, key: bytes = b"") -> Iterator[RawValue]:
    end = _span(_LINE(data, start))[1]
    if ending := _END_OF_PROSE_VALUE(data, start, end):
        end = ending.start()
    text = data[start:end].rstrip(b" *,")
    if not reads_as_prose(text):
        yield RawValue(start, start + len(text), Bounds.PROSE, key)


def reads_as_prose(text: bytes) -> bool:
    return len(_SMALL_WORDS(text)) > (b" " not in text) or _CHINESE_PROSE(text) is not None
