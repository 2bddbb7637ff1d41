"""Reads HTML as a browser shows it. A table becomes rows of cells with tabs between them.

Only well-formed tags that HTML defines are taken out. XML, scripts, long comments and broken markup stay in
the text, and a tag that has attributes is read apart, so nothing escapes the scan.
"""

import re
from typing import NamedTuple

from masking.text.offsets import Span
from masking.text.reading import Edit, Reading

# A line break inside a cell. The view shows it as any other, but it doesn't end a table's row.
CELL_LINE_BREAK = "\x0b"

_INLINE = (
    "a abbr b bdi bdo big cite code del em font i img ins kbd label mark nobr q s samp small span strike"
)
_INLINE += " strong sub sup tt u wbr"
_BLOCKS = "article aside blockquote body br button center dd div dl dt fieldset footer form h1 h2 h3 h4 h5 h6"
_BLOCKS += " head header hr html input li main meta nav ol option p pre section select textarea ul"
_ROWS = "caption col colgroup table tbody tfoot thead tr"
_BLOCK_NAMES, _ROW_NAMES = frozenset(_BLOCKS.split()), frozenset(_ROWS.split())
_CELL_NAMES = frozenset({"td", "th"})
TAG_NAME = "|".join([*f"{_INLINE} {_BLOCKS} {_ROWS}".split(), *sorted(_CELL_NAMES)])

_WIDEST = 64  # Further right, cells are not merged: each merged column costs a tab in every row.

_OFFICE_NAME = r"(?:[ovw]|st1):[a-z]+"
_ATTRIBUTES = r"""(?:[^<>"'\0]++|"[^<"\0]*+"|'[^<'\0]*+'|["'])*+"""
_COMMENT = r"!--[^<>\0]{0,200}--"
_TAG = rf"<(?:/?(?:{TAG_NAME}|{_OFFICE_NAME})(?:\s{_ATTRIBUTES}|/)?|{_COMMENT})>"
_RUNS = re.compile(rf"{_TAG}(?:\s*+{_TAG})*+", re.IGNORECASE | re.ASCII).finditer
_TAGS = re.compile(rf"<(?P<closing>/?)(?P<name>[\w:]*)(?P<attributes>{_ATTRIBUTES})>").finditer
_SPANS = re.compile(r"""(col|row)span\s*=\s*["']?(\d{1,2})\b""", re.IGNORECASE).findall
_SPACE_AFTER = re.compile(r"[ \t\r]*+(?:\n(?!\0)[ \t\r]*+)*+").match
# An element such as <span class="phone"> labels its own text, which is then read beside the tag too.
_LABELS_ITS_TEXT = re.compile(
    r"""(?:phone|tel|mobile|ssn|passport|card|name|address|zip|code|birth|dob|account|member|password|secret"""
    r"""|token|key)[\w-]{0,8}["']?$""",
    re.IGNORECASE,
).search
_OWN_TEXT = re.compile(r"[^<\0]{1,200}<").match
_ENDS_IN_WORD = re.compile(r"[A-Za-z0-9][-_.]?\Z").search
_STARTS_WITH_WORD = re.compile(r"[-_.]?[A-Za-z0-9]").match


class _Cell(NamedTuple):
    columns: int = 1
    rows: int = 1


class _Run(NamedTuple):
    """What a run of tags, with nothing but white space between them, does to the text."""

    layout: list[_Cell | None]  # Each cell that opens, and None where a row starts or ends.
    line_breaks: int
    spacing: str  # What is left of a run that breaks no line.
    with_attributes: list[Span]
    labels_text: bool


class Rendered(NamedTuple):
    reading: Reading
    tags: list[Span]  # Of the HTML: what was taken out and may hold a value.
    # Of the new text: where only tags stood between two letters, which may be one word or two.
    joints: list[int]


def render_html(reading: Reading) -> Rendered:
    text, grid = reading.text, _Grid()
    runs: dict[str, _Run] = {}
    edits: list[Edit] = []
    tags: list[Span] = []
    joints: list[int] = []
    done = removed = 0
    for match in _RUNS(text):
        start, end = match.span()
        run = runs.get(match[0]) or runs.setdefault(match[0], _read_run(match[0]))
        tags += [(start + first, start + last) for first, last in run.with_attributes]
        if run.labels_text and (own := _OWN_TEXT(text, end)):
            tags[-1] = tags[-1][0], own.end()
        replacement = run.spacing
        if run.layout or run.line_breaks:
            replacement = grid.lay_out(run)
            start, end = _with_white_space(text, done, start, end)
        elif (
            not replacement
            and _STARTS_WITH_WORD(text, end)
            and _ENDS_IN_WORD(text[max(start - 2, 0) : start])
        ):
            joints.append(start - removed)
        edits.append((start, end, replacement))
        done, removed = end, removed + end - start - len(replacement)
    return Rendered(reading.edit(edits), tags, joints)


def _with_white_space(text: str, earliest: int, start: int, end: int) -> Span:
    before = text[earliest:start].rstrip(" \t\r\n")
    after = _SPACE_AFTER(text, end)
    return earliest + len(before) + before.endswith("\0"), after.end() if after else end


def _read_run(run: str) -> _Run:
    layout: list[_Cell | None] = []
    with_attributes: list[Span] = []
    names, between, position, labels_text = [], "", 0, False
    for tag in _TAGS(run):
        name, attributes = tag["name"].lower(), tag["attributes"].strip("!-/ \t\r\n")
        names.append(name)
        between, position = between + run[position : tag.start()], tag.end()
        if attributes:
            with_attributes.append(tag.span())
        labels_text = _LABELS_ITS_TEXT(attributes[-24:]) is not None
        if name in _ROW_NAMES:
            layout.append(None)
        elif name in _CELL_NAMES and not tag["closing"]:
            spans = {axis.lower(): max(int(count), 1) for axis, count in _SPANS(attributes)}
            layout.append(_Cell(spans.get("col", 1), spans.get("row", 1)))
    line_breaks = 2 if names.count("br") > 1 else int(not _BLOCK_NAMES.isdisjoint(names))
    return _Run(layout, line_breaks, " " if between else "", with_attributes, labels_text)


class _Grid:
    """Follows the rows and cells, so that a cell keeps its column under merged ones."""

    def __init__(self) -> None:
        self._in_cell = False
        self._row = self._column = self._next_column = 0
        self._taken_until: dict[int, int] = {}  # By column: the first row that a tall cell leaves free.

    def lay_out(self, run: _Run) -> str:
        if not run.layout:
            return (CELL_LINE_BREAK if self._in_cell else "\n") * run.line_breaks
        signs = []
        for cell in run.layout:
            if cell:
                signs.append("\t" * self._open(cell))
            elif self._in_cell or not signs:
                signs.append("\n")
                self._row += self._in_cell
                self._in_cell, self._column, self._next_column = False, 0, 0
        return "".join(signs)

    def _open(self, cell: _Cell) -> int:
        """How many columns further on the cell starts."""
        column = self._next_column
        while self._taken_until.get(column, 0) > self._row:
            column += 1
        if column > _WIDEST:
            cell = _Cell()
        if cell.rows > 1:
            self._taken_until |= dict.fromkeys(range(column, column + cell.columns), self._row + cell.rows)
        steps, self._column, self._next_column = column - self._column, column, column + cell.columns
        self._in_cell = True
        return steps
