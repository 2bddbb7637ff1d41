"""Reads tables wherever they stand in a text: CSV, TSV, Markdown, aligned columns and rendered HTML."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from itertools import accumulate, islice, pairwise
from typing import NamedTuple

from masking.native_re2 import ANYWHERE, Expression
from masking.text.fields.layout import Bounds, Field
from masking.text.fields.values import reads_as_prose
from masking.text.offsets import Span

_GAP, _SPACE = b"  ", b" "
_DELIMITERS = (b"\t", b"|", b",", b";")
_PADDING = b' \t\r\n*"'
_LONGEST_HEADING = 80
_LONGEST_PROSE_HEADING = 24
_LONGEST_LINE = 4000  # Of a header, or of a row in a table that has none.
_STRAY_LINES = 3  # Blank rows and notes between two rows.
_LINES_IN_ROW = 8
_ROWS_THAT_TELL = 20  # Whether it is a table or a form.

# A line that may be a header, and the first delimiter of the next. It may follow a label or open a string.
_LETTER = r"[^\n:@{}。!\d]"
_TEXT = rf"(?:(?:\d\d?|20\d\d)?{_LETTER})*\d{{0,4}}"
_SHORT = r"[\w/#.()-]+(?: [\w/#.()-]+){0,2}|[^\x00-\x7f。、]{1,6}"
_TIGHT = rf'{_TEXT}(?:[\t|]|[,;]["\w]|[^\s]  +[^\s]|[,;](?:{_SHORT})[,;]){_TEXT}'
_LOOSE = rf"(?:{_SHORT})(?:[,;] ?(?:{_SHORT}))+\r?|[^\x00-\x7f]+(?: [^\x00-\x7f]+)+\r?"
_HEADER = Expression(
    rf"""(?m)(?:^|: ?"?)(?:(?:{_TIGHT})\n+[^\n]*?(?:[\t|,;+]|  )|(?:{_LOOSE})\n[^\n]*?[,; ])"""
)
_WORDS_OF_CELLS = re.compile(rb'[^\t|,;"*\s]++(?:(?<![\x80-\xbf]) [^\t|,;"*\s]++)*+').findall
_IS_RULE = re.compile(rb"[-+|:= ]*-[-+|:= ]*\r?(?=\n|\Z)").match  # The line under a Markdown header.
_IS_DATA = re.compile(rb"[-+(]?\d|.*@").match
_HAS_DATA = re.compile(rb"@|(?<![A-Za-z _])\d|\d\d").search
_END_OF_STRING = re.compile(rb'"\s*[}\]]|",\s*(?:"\w+":|\Z)').search
_ALIGNED_CELLS = {_GAP: re.compile(rb"\S+(?: \S+)*").finditer, _SPACE: re.compile(rb"\S+").finditer}


class _Row(NamedTuple):
    cells: list[Span]
    end: int  # Of its last line.


@cache
def _cell_reader(delimiter: bytes) -> Callable[[bytes, int, int], re.Match[bytes] | None]:
    sign = re.escape(delimiter)
    end = rb" *+(?:%b|\r?\n|\r?\Z)" % sign
    quoted = rb' *+"((?:[^"\xff]++|""|"(?!%b)){0,200}+)"(?=%b) *+\r?' % (end, end)
    return re.compile(rb"(?:%b|([^%b\n]*+))(%b)?" % (quoted, sign, sign)).match


class _Rows:
    """Cuts lines into cells."""

    def __init__(self, data: bytes, delimiter: bytes, stop: int) -> None:
        self.data = data
        self.delimiter = delimiter
        self.stop = stop

    def line_end(self, start: int) -> int:
        end = self.data.find(b"\n", start, self.stop)
        return self.stop if end < 0 else end

    def plain(self, start: int, end: int) -> _Row:
        if self.delimiter in _ALIGNED_CELLS:
            return _Row([cell.span() for cell in _ALIGNED_CELLS[self.delimiter](self.data, start, end)], end)
        lengths = [len(cell) + 1 for cell in self.data[start:end].split(self.delimiter)]
        return _Row(
            [(first, after - 1) for first, after in pairwise(accumulate(lengths, initial=start))], end
        )

    def line(self, start: int) -> _Row:
        """A quoted cell may hold delimiters and line breaks."""
        end = self.line_end(start)
        if self.delimiter in _ALIGNED_CELLS or self.data.find(b'"', start, end) < 0:
            return self.plain(start, end)
        cells, read = [], _cell_reader(self.delimiter)
        while cell := read(self.data, start, self.stop):
            cells.append(cell.span(1 if cell[2] is None else 2))
            start = cell.end()
            if not cell[3]:
                break
        return _Row(cells, start)

    def row(self, start: int, width: int) -> _Row:
        """The reading of the row that has `width` cells, if there is one."""
        row = self.line(start)
        if len(row.cells) == width:
            return row
        first = longer = self.plain(start, self.line_end(start))
        # A line break in a cell that nobody quoted, such as <br> in Markdown.
        for _ in range(_LINES_IN_ROW if len(first.cells) > 1 else 0):
            if len(longer.cells) >= width or longer.end >= self.stop:
                break
            longer = self.plain(start, self.line_end(longer.end + 1))
        if len(longer.cells) == width:
            return longer
        return row if row.end == first.end else first

    def is_spaced(self, row: _Row) -> bool:
        """Whether its commas are followed by spaces, as those of a sentence are."""
        gaps = [self.data[end : end + 2] for _, end in row.cells[:-1]]
        return self.delimiter in (b",", b";") and all(gap.endswith(b" ") for gap in gaps)

    def follows_a_row(self, row: _Row) -> bool:
        start = row.cells[0][0]
        above = self.data.rfind(b"\n", max(start - _LONGEST_LINE, 0), max(start - 1, 0)) + 1
        if above >= start or start - above > _LONGEST_LINE:
            return False
        texts = self.texts(self.plain(above, start - 1))
        return len(texts) == len(row.cells) and sum(map(bool, texts)) > 1

    def texts(self, row: _Row) -> list[bytes]:
        return [self.data[start:end].strip(_PADDING) for start, end in row.cells]


class TableReader:
    """Finds the tables that have a heading which some rule knows."""

    def __init__(self, heading: str, field_heading: str) -> None:
        self._field = Expression(rf"{field_heading}$")
        self._heading = Expression(rf"{heading}$").match

    def read(self, data: bytes, literal_signs: Callable[[], bytes]) -> Iterator[tuple[Span, list[Field]]]:
        """Each table with its cells. `literal_signs` is the view's method of that name."""
        position, limits = 0, _Limits(data)
        while found := _HEADER.search(data, position):
            start, end = found[0], data.index(b"\n", found[0])
            position = end + 1
            if end - start > _LONGEST_LINE or not any(map(self._knows, _WORDS_OF_CELLS(data, start, end))):
                continue
            start, stop = limits.around(start, end)
            end, cells = self._table(data, literal_signs(), start, end, stop)
            position = max(position, end)
            if cells:
                yield (start, end), cells

    def _knows(self, text: bytes) -> bool:
        return len(text) <= _LONGEST_HEADING and self._heading(ANYWHERE, text, 0, len(text))[0][0] >= 0

    def _is_label(self, text: bytes) -> bool:
        """Stricter than knowing it, since `Case` and `Bill` are also names."""
        return self._knows(text) and (not text.isalpha() or self._field.search(text) is not None)

    def _table(self, data: bytes, literal: bytes, start: int, end: int, stop: int) -> tuple[int, list[Field]]:
        """How far it has read from a possible header, and the cells if that was a table."""
        delimiter = _delimiter(literal[start:end]) if literal[end] == data[end] else b""
        rows = _Rows(literal if delimiter else data, delimiter or _delimiter(data[start:end]) or _SPACE, stop)
        header = rows.line(start)
        headings = [data[first:last].strip(_PADDING) for first, last in header.cells]
        like_prose = not delimiter or rows.is_spaced(header) or delimiter == _GAP
        known = self._known(headings, _LONGEST_PROSE_HEADING if like_prose else _LONGEST_HEADING)
        if not known or (like_prose and any(map(reads_as_prose, headings))):
            return end, []
        if rows.delimiter == b"|" and rows.follows_a_row(header):
            return end, []
        remaining = self._body(rows, header, like_prose)
        body = list(islice(remaining, _ROWS_THAT_TELL))
        if not body or (like_prose and known < 2 and len(body) < 3):
            return end, []
        if self._is_form(rows, known, header, body):
            return body[-1].end, []
        body += remaining
        return body[-1].end, [cell for row in body for cell in _cells(data, row, headings, start)]

    def _known(self, texts: list[bytes], longest: int = _LONGEST_HEADING) -> int:
        """How many cells are headings that a rule knows, or 0 if the row is no header."""
        filled = [text for text in texts if text]
        if len(filled) < 2 or 2 * sum(bool(_IS_DATA(text) or len(text) > longest) for text in filled) >= len(
            filled
        ):
            return 0
        return sum(len(text) <= longest and self._knows(text) for text in filled)

    def _is_form(self, rows: _Rows, known: int, header: _Row, body: list[_Row]) -> bool:
        """A form has its labels down the first column, each with its value beside it."""
        headings = rows.texts(header)
        filled = [index for index, heading in enumerate(headings) if heading]
        if (
            len(filled) not in (2, 4)
            or 2 * known > len(filled)
            or any(self._knows(headings[i]) for i in filled[1::2])
        ):
            return False
        if rows.delimiter == b"\t" and rows.follows_a_row(header):
            return True
        labels = {texts[filled[0]] for texts in map(rows.texts, body) if len(texts) > filled[0]}
        return 3 * sum(map(self._is_label, labels)) >= max(len(labels), 1)

    def _body(self, rows: _Rows, header: _Row, like_prose: bool) -> Iterator[_Row]:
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
            elif self._starts_anew(rows, row, after_break=strays > 0 or has_blanks):
                return
            else:
                strays, has_blanks = 0, False
                yield row

    def _starts_anew(self, rows: _Rows, row: _Row, after_break: bool) -> bool:
        if _HAS_DATA(rows.data, row.cells[0][0], row.end):
            return False
        texts = rows.texts(row)
        known = self._known(texts)
        return known > 0 if after_break else known > 2 and 2 * known > len(texts)


class _Limits:
    """Where tables must end. Ask in the order of the text, and no stretch is searched twice."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        self._message_end = self._string_end = -1

    def around(self, start: int, end: int) -> Span:
        """For a header line: where it really starts, and where its message or its string in JSON ends."""
        data = self._data
        if self._message_end < end:
            barrier = data.find(b"\xff", end)
            self._message_end = len(data) if barrier < 0 else barrier - 1
        if data.startswith(b":", start):  # It follows a label or a key.
            start += 1 + data.startswith(b" ", start + 1)
            if data.startswith(b'"', start) and data.count(b'"', start, end) % 2:
                if self._string_end < end:
                    closing = _END_OF_STRING(data, end, self._message_end)
                    self._string_end = closing.start() if closing else self._message_end
                return start + 1, self._string_end
        return start, self._message_end


def _delimiter(line: bytes) -> bytes:
    if b"\t" in line:
        return b"\t"
    commonest = max(_DELIMITERS, key=line.count)
    return commonest if commonest in line else _GAP if _GAP in line.strip() else b""


def _cells(data: bytes, row: _Row, headings: list[bytes], record: int) -> Iterator[Field]:
    cells = row.cells
    if (extra := len(cells) - len(headings)) > 0:
        # A delimiter that nobody quoted. It is most likely the one that a space follows.
        for index in range(len(cells) - 1, 0, -1):
            if extra and data[cells[index][0] : cells[index][0] + 1] == _SPACE:
                cells[index - 1 : index + 1] = [(cells[index - 1][0], cells[index][1])]
                extra -= 1
    for (start, end), heading in zip(cells, headings, strict=False):
        if start < end and (data[start] in _PADDING or data[end - 1] in _PADDING):
            text = data[start:end]
            start, end = end - len(text.lstrip(_PADDING)), start + len(text.rstrip(_PADDING))
        if start < end:
            yield Field(start, end, heading, Bounds.CELL, record)


def unheaded_cells(data: bytes, position: int) -> list[Span]:
    """The cells of the line at `position` and of the next, if they are rows of a table without a header."""
    floor = max(position - _LONGEST_LINE, 0)
    start = data.rfind(b"\n", floor, position) + 1 or floor
    delimiter = _delimiter(data[start : start + _LONGEST_LINE].partition(b"\n")[0])
    if delimiter not in _DELIMITERS:
        return []
    rows = _Rows(data, delimiter, min(position + _LONGEST_LINE, len(data)))
    row = rows.line(start)
    below = rows.line(min(row.end + 1, rows.stop))
    above = rows.line(data.rfind(b"\n", floor, start - 1) + 1 or floor) if start > floor else _Row([], 0)
    alike = [
        other for other in (above, below) if len(other.cells) == len(row.cells) and not rows.is_spaced(other)
    ]
    if rows.is_spaced(row) or not alike:
        return []
    if (
        len(row.cells) == 2
        and delimiter != b"\t"
        and not all(rows.texts(r)[0].isdigit() for r in (row, alike[0]))
    ):
        return []
    return row.cells + (below.cells if below in alike else [])
