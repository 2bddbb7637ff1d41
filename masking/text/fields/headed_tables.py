"""Finds tables wherever they stand in a text, by a header with a heading that some rule knows."""

import re
from collections.abc import Callable, Iterator
from itertools import islice

from masking.native_re2 import ANYWHERE, Expression
from masking.text.fields.field_map import KeyedValue
from masking.text.fields.table_lines import (
    GAP,
    LONGEST_LINE,
    PADDING,
    SPACE,
    LineCutter,
    TableLine,
    fields_of,
    find_delimiter,
)
from masking.text.fields.values import reads_as_prose
from masking.text.offsets import Span

HeadedTable = tuple[Span, list[KeyedValue]]

_LONGEST_HEADING = 120
_LONGEST_PROSE_HEADING = 24
_WRAPPED_HEADER = 200  # Bytes of a header on each side of the line that was found.
_STRAY_LINES = 3  # Blank rows and notes between two rows.
_ROWS_THAT_TELL = 20  # Whether it is a table or a form.
_TITLE_LINES = 6  # Further into a run of lines with delimiters, one that holds data is not tried as a header.

# A line that may be a header, and the first delimiter of the next. Sentences have commas too, so the line
# needs two words with a delimiter and no space between them, or else nothing but short cells.
_ANY = r"[^\n。]*"
_WORD_END, _WORD_START = r"""[^\s\d,;|"]\d?""", r"""[^\s\d,;|"]"""
_SHORT = r"[\w/#.()-]+(?: [\w/#.()-]+){0,2}|[^\x00-\x7f。、]{1,6}"
_BETWEEN_WORDS = rf'["* ]*[\t|][\t|"* ]*{_WORD_START}|"?[,;]+(?:"{_WORD_START}|[A-Za-z_])|  +{_WORD_START}'
_TIGHT = rf"{_ANY}(?:{_WORD_END}(?:{_BETWEEN_WORDS})|[,;](?:{_SHORT})[,;]){_ANY}"
_TABBED = rf"{_ANY}{_WORD_END}\t{_WORD_START}{_ANY}"  # Its last heading may go on in the next line.
_LOOSE = rf'(?:[^\n。]*: ?"?)?(?:{_SHORT})(?:[,;] ?(?:{_SHORT}))+\r?|[^\x00-\x7f]+(?: [^\x00-\x7f]+)+\r?'
_HEADER = Expression(rf"(?m)^(?:{_TABBED}\n|{_TIGHT}\n+[^\n]*?(?:[\t|,;+]|  )|(?:{_LOOSE})\n[^\n]*?[,; ])")

_OPENS_STRING = re.compile(rb'(?:.*": ?\[?|\[)?"').match
_IS_JSON = re.compile(rb'"\w++":').search
_INTRODUCTION = re.compile(rb".*(?:[:.!?] |:)").match
_WORDS_OF_CELLS = re.compile(rb'[^\t|,;"*\s]++(?:(?<![\x80-\xbf]) [^\t|,;"*\s]++)*+').findall
_IS_RULE = re.compile(rb"[-+|:= ]*-[-+|:= ]*\r?(?=\n|\Z)").match  # The line under a Markdown header.
_IS_DATA = re.compile(rb"[-+(]?\d|.*@").match
_HAS_DATA = re.compile(rb"@|(?<![A-Za-z _])\d|\d\d").search
_END_OF_STRING = re.compile(rb'"\s*[}\]]|",\s*(?:"\w+":|\Z)').search


class TableReader:
    """Finds the tables that have a heading which some rule knows."""

    def __init__(self, heading: str, field_heading: str) -> None:
        self._field = Expression(rf"{field_heading}$")
        self._heading = Expression(rf"{heading}$").match

    def read(
        self, data: bytes, position: int, stop: int, literal_signs: Callable[[], bytes]
    ) -> Iterator[HeadedTable]:
        """Each table with its cells. `literal_signs` is the view's method of that name."""
        limits, run, earliest = _Limits(data, stop), 0, position
        unknown: set[bytes] = set()  # The lines of a log repeat their words.
        while found := _HEADER.search(data, position, stop):
            run = run + 1 if found[0] == position else 0
            end = data.index(b"\n", found[0])
            position = end + 1
            if end - found[0] > LONGEST_LINE or (run > _TITLE_LINES and _HAS_DATA(data, found[0], end)):
                continue
            start, limit = limits.around(found[0], end)
            if data.find(b"\t", start, end) >= 0:
                start, end = _whole_header(literal_signs(), start, end, earliest)
            words = set(_WORDS_OF_CELLS(data, start, end)) - unknown
            if not any(map(self.knows, words)):
                unknown |= words
                continue
            end, cells = self._table(data, literal_signs(), start, end, limit)
            position = max(position, end)
            if cells:
                earliest = end
                yield (start, end), cells

    def knows(self, text: bytes) -> bool:
        return len(text) <= _LONGEST_HEADING and self._heading(ANYWHERE, text, 0, len(text))[0][0] >= 0

    def _is_label(self, text: bytes) -> bool:
        """Stricter than knowing it, since `Case` and `Bill` are also names."""
        return self.knows(text) and (not text.isalpha() or self._field.search(text) is not None)

    def _table(
        self, data: bytes, literal: bytes, start: int, end: int, stop: int
    ) -> tuple[int, list[KeyedValue]]:
        """How far it has read from a possible header, and the cells if that was a table."""
        delimiter = find_delimiter(literal[start:end]) if literal[end] == data[end] else b""
        rows = LineCutter(
            literal if delimiter else data, delimiter or find_delimiter(data[start:end]) or SPACE, stop
        )
        header = rows.line(start)
        headings = [data[first:last].strip(PADDING) for first, last in header.cells]
        like_prose = not delimiter or rows.is_spaced(header) or delimiter == GAP
        known = self._known(headings, _LONGEST_PROSE_HEADING if like_prose else _LONGEST_HEADING)
        if not known or (like_prose and any(map(reads_as_prose, headings))):
            return end, []
        if rows.delimiter == b"|" and rows.follows_a_row(header):
            return end, []
        remaining = self._body(rows, header, like_prose)
        body = list(islice(remaining, _ROWS_THAT_TELL))
        # Short rows have left out their empty cells, and one long row has a delimiter that nobody quoted.
        fitting = [row for row in body if len(row.cells) <= len(headings) + 1]
        if not fitting or (like_prose and known < 2 and len(body) < 3):
            return end, []
        if self._is_form(rows, known, header, body):
            return body[-1].end, []
        body += remaining
        return body[-1].end, [cell for row in body for cell in fields_of(data, row.cells, headings, start)]

    def _known(self, texts: list[bytes], longest: int = _LONGEST_HEADING) -> int:
        """How many cells are headings that a rule knows, or 0 if the row is no header."""
        filled = [text for text in texts if text]
        unlike_headings = [text for text in filled if _IS_DATA(text) or len(text) > longest]
        if len(filled) < 2 or 2 * len(unlike_headings) >= len(filled):
            return 0
        return sum(len(text) <= longest and self.knows(text) for text in filled)

    def _is_form(self, rows: LineCutter, known: int, header: TableLine, body: list[TableLine]) -> bool:
        """A form has its labels down the first column, each with its value beside it."""
        headings = rows.texts(header)
        filled = [index for index, heading in enumerate(headings) if heading]
        labels = {texts[filled[0]] for texts in map(rows.texts, body) if len(texts) > filled[0]}
        # Under a header such as `Field | Value`.
        if len(filled) == 2 and not self._field.search(headings[filled[0]]):
            second = headings[filled[1]]
            if second.lower() == b"value" or not self.knows(second):
                return any(
                    len(label) <= _LONGEST_PROSE_HEADING and self._field.search(label) for label in labels
                )
        if (
            len(filled) not in (2, 4)
            or 2 * known > len(filled)
            or any(self.knows(headings[i]) for i in filled[1::2])
        ):
            return False
        if rows.delimiter == b"\t" and rows.follows_a_row(header):
            return True
        return 3 * sum(map(self._is_label, labels)) >= max(len(labels), 1)

    def _body(self, rows: LineCutter, header: TableLine, like_prose: bool) -> Iterator[TableLine]:
        width, position, strays = len(header.cells), header.end + 1, 0
        has_blanks = not all(rows.texts(header)) and rows.delimiter != b"|"  # It may be a title.
        while position < rows.stop and strays <= (0 if like_prose else _STRAY_LINES):
            if rule := _IS_RULE(rows.data, position):
                position = rule.end() + 1
                continue
            row = rows.row(position, width)
            position = row.end + 1
            fits = len(row.cells) == width or (len(row.cells) > 1 and not (strays or like_prose))
            if not fits or (not like_prose and rows.is_spaced(row)):
                strays += 1
            elif self._starts_anew(
                rows, row, after_break=strays > 0 or has_blanks or len(row.cells) != width
            ):
                return
            else:
                strays, has_blanks = 0, False
                yield row

    def _starts_anew(self, rows: LineCutter, row: TableLine, after_break: bool) -> bool:
        if _HAS_DATA(rows.data, row.cells[0][0], row.end):
            return False
        texts = rows.texts(row)
        known = self._known(texts)
        return known > 0 if after_break else known > 2 and 2 * known > len(texts)


def _whole_header(literal: bytes, start: int, end: int, earliest: int) -> Span:
    """A heading in an HTML table may run over several lines."""
    floor = max(earliest, start - _WRAPPED_HEADER)
    if start > floor and literal[start - 1 : start] == b"_":
        start = literal.rfind(b"\n", floor, start) + 1 or (floor if floor == earliest else start)
    return start, max(literal.find(b"\n", end, end + _WRAPPED_HEADER), end)


class _Limits:
    """Where tables start and must end. Ask in the order of the text, and no stretch is searched twice."""

    def __init__(self, data: bytes, stop: int) -> None:
        self._data = data
        self._stop = stop
        self._message_end = self._string_end = -1

    def around(self, start: int, end: int) -> Span:
        """For a line: where a header would start in it, and where its message or its string in JSON ends."""
        data = self._data
        if self._message_end < end:
            barrier = data.find(b"\xff", end, self._stop)
            self._message_end = self._stop if barrier < 0 else barrier - 1
        if (opening := _OPENS_STRING(data, start, end)) and data.count(b'"', opening.end(), end) % 2 == 0:
            if self._string_end < end:
                closing = _END_OF_STRING(data, end, self._message_end)
                self._string_end = closing.start() if closing else self._message_end
            return opening.end(), self._string_end
        if _IS_JSON(data, start, end):
            return end, end
        if introduction := _INTRODUCTION(data, start, end):
            # `Hi, see: id,name` starts after the colon, and `id,note: a,name` before it. The next line tells.
            delimiter = find_delimiter(data[start:end]) or SPACE
            below = data[end + 1 : end + LONGEST_LINE].partition(b"\n")[0]
            if data.count(delimiter, introduction.end(), end) == below.count(delimiter):
                start = introduction.end()
        return start, self._message_end
