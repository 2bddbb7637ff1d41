"""Reads tables whose rows are in brackets: JSON arrays under an array of headings, and SQL's INSERT."""

import re
from collections.abc import Callable, Iterator

from masking.native_re2 import Expression
from masking.text.fields.field_map import Bounds, KeyedValue
from masking.text.fields.headed_tables import HeadedTable

_NAME = r"""["'`]?[^\s\d"'`,()\[\]][^\n"'`,()\[\]]*["'`]?"""
_BEFORE_ROWS = r"""\s*(?:,|(?i:values))\s*(?:"\w+": *\[\s*)?"""
_HEADER = Expression(rf"[\[(]\s*{_NAME}(?:,\s*{_NAME})+\s*[\])]{_BEFORE_ROWS}[\[(]")
_HEADINGS = re.compile(rb"""[^\s"'`,()\[\]][^\n"'`,()\[\]]*""").findall
_END_OF_HEADER = re.compile(rb"[\])]").search
_CELL = re.compile(
    rb"""\s*+(?:N?(?P<quote>["'])(?P<text>[^\xff]{0,2000}?)(?P=quote)|(?P<bare>[^,()\[\]"'\xff]*+(?:\(\))?))"""
    rb"\s*+(?:,|(?P<last>[\])]))"
).match
_NEXT_ROW = re.compile(rb"\s*+,\s*+[\[(]").match


def bracketed_tables(data: bytes, knows: Callable[[bytes], bool]) -> Iterator[HeadedTable]:
    start = 0
    while header := _HEADER.search(data, start):
        first, start = header
        closing = _END_OF_HEADER(data, first)
        headings = [
            heading.strip() for heading in _HEADINGS(data, first, closing.start() if closing else start)
        ]
        if not any(map(knows, headings)):
            continue
        fields: list[KeyedValue] = []
        column = 0
        while cell := _CELL(data, start):
            span = cell.span("text" if cell["quote"] else "bare")
            if span[0] < span[1] and column < len(headings):
                fields.append(KeyedValue(*span, headings[column], Bounds.CELL, first))
            start, column = cell.end(), column + 1
            if cell["last"]:
                if not (row := _NEXT_ROW(data, start)):
                    break
                start, column = row.end(), 0
        yield (first, start), fields
