"""Cuts the lines of a table into cells: CSV, TSV, Markdown, aligned columns and rendered HTML."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

from masking.text.fields.field_map import Bounds, KeyedValue
from masking.text.offsets import Span

GAP, SPACE = b"  ", b" "
PADDING = b' \t\r\n*"'
_PADS = frozenset(PADDING)
LONGEST_LINE = 8000  # Of a header, or of a row in a table that has none.
_DELIMITERS = (b"\t", b"|", b",", b";")
_LINES_IN_ROW = 8
_MOST_EXTRA_CELLS = 8
_ALIGNED_CELLS = {GAP: re.compile(rb"\S+(?: \S+)*").finditer, SPACE: re.compile(rb"\S+").finditer}


class TableLine(NamedTuple):
    cells: list[Span]
    end: int  # Of its last line.


@cache
def _cell_reader(delimiter: bytes) -> Callable[[bytes, int, int], re.Match[bytes] | None]:
    sign = re.escape(delimiter)
    end = rb" *+(?:%b|\r?\n|\r?\Z)" % sign
    quoted = rb' *+"((?:[^"\xff]++|""|"(?!%b)){0,200}+)"(?=%b) *+\r?' % (end, end)
    return re.compile(rb"(?:%b|([^%b\n]*+))(%b)?" % (quoted, sign, sign)).match


class LineCutter:
    """Cuts lines into cells."""

    def __init__(self, data: bytes, delimiter: bytes, stop: int) -> None:
        self.data = data
        self.delimiter = delimiter
        self.stop = stop

    def line_end(self, start: int) -> int:
        end = self.data.find(b"\n", start, self.stop)
        return self.stop if end < 0 else end

    def plain(self, start: int, end: int) -> TableLine:
        if self.delimiter in _ALIGNED_CELLS:
            return TableLine(
                [cell.span() for cell in _ALIGNED_CELLS[self.delimiter](self.data, start, end)], end
            )
        cells = []
        for length in map(len, self.data[start:end].split(self.delimiter)):
            cells.append((start, start + length))
            start += length + 1
        return TableLine(cells, end)

    def line(self, start: int) -> TableLine:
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
        return TableLine(cells, start)

    def row(self, start: int, width: int) -> TableLine:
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

    def is_spaced(self, row: TableLine) -> bool:
        """Whether its commas are followed by spaces, as those of a sentence are."""
        for _, end in row.cells[:-1]:
            if not self.data[end : end + 2].endswith(SPACE):
                return False
        return self.delimiter in (b",", b";")

    def follows_a_row(self, row: TableLine) -> bool:
        start = row.cells[0][0]
        above = self.data.rfind(b"\n", max(start - LONGEST_LINE, 0), max(start - 1, 0)) + 1
        if above >= start or start - above > LONGEST_LINE:
            return False
        texts = self.texts(self.plain(above, start - 1))
        return len(texts) == len(row.cells) and sum(map(bool, texts)) > 1

    def texts(self, row: TableLine) -> list[bytes]:
        return [self.data[start:end].strip(PADDING) for start, end in row.cells]


def find_delimiter(line: bytes) -> bytes:
    if b"\t" in line:
        return b"\t"
    commonest = max(_DELIMITERS, key=line.count)
    return commonest if commonest in line else GAP if GAP in line.strip() else b""


def fields_of(data: bytes, cells: list[Span], headings: list[bytes], record: int) -> Iterator[KeyedValue]:
    aligned, bounds = len(cells) == len(headings), Bounds.CELL
    if len(cells) > len(headings):
        cells = _rejoined(data, cells, len(headings))
    for (start, end), heading in zip(cells, headings, strict=False):
        if start < end and (data[start] in _PADS or data[end - 1] in _PADS):
            text = data[start:end]
            start, end = end - len(text.lstrip(PADDING)), start + len(text.rstrip(PADDING))
        if start < end:
            yield KeyedValue(start, end, heading, bounds, record, aligned=aligned)


def _rejoined(data: bytes, cells: list[Span], width: int) -> list[Span]:
    """A delimiter that nobody quoted is most likely one that a space follows, or else one among words."""
    while len(cells) > width and not data[slice(*cells[-1])].strip():
        cells.pop()

    def likelihood(index: int) -> tuple[bool, int]:
        (start, _), (second, end) = cells[index : index + 2]
        return data.startswith(SPACE, second), data.count(SPACE, start, end)

    while 0 < len(cells) - width <= _MOST_EXTRA_CELLS:
        index = max(range(len(cells) - 1), key=likelihood)
        if likelihood(index) == (False, 0):
            break
        cells[index : index + 2] = [(cells[index][0], cells[index + 1][1])]
    return cells


def unheaded_cells(data: bytes, position: int) -> list[Span]:
    """The cells of the line at `position` and of the next, if they are rows of a table without a header."""
    floor = max(position - LONGEST_LINE, 0)
    start = data.rfind(b"\n", floor, position) + 1 or floor
    delimiter = find_delimiter(data[start : start + LONGEST_LINE].partition(b"\n")[0])
    if delimiter not in _DELIMITERS:
        return []
    rows = LineCutter(data, delimiter, min(position + LONGEST_LINE, len(data)))
    row = rows.line(start)
    below = rows.line(min(row.end + 1, rows.stop))
    above = rows.line(data.rfind(b"\n", floor, start - 1) + 1 or floor) if start > floor else TableLine([], 0)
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
