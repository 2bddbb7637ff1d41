"""Tables in and out: text, CSV and xlsx, in memory and capped."""

import csv
import io
import re
import subprocess
import sys
import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import PurePath

import msgspec
from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import UploadedFile
from django.utils.translation import gettext as _

from rules.common import workbook

MAX_BYTES = 4 * 2**20
MAX_ROWS = 200_000
MAX_CELLS = 1_000_000
MAX_FILLED_CELLS = 300_000  # Each is an object in the worker's memory.
UNICODE, GBK = ["utf_8", "utf_16"], "gb18030"
# Never accepted, since any bytes pass for it. It is a candidate so that Müller isn't taken for GBK's M黮ler.
WESTERN = "cp1252"
CLEAR_LEAD = 0.1  # In charset_normalizer's measure of how garbled a reading looks.
SEPARATORS = ",;\t|"
# A spreadsheet would run these. Apostrophes count, so that the one we add can be told from the user's own.
FORMULA = re.compile(r"'*\s*[=+\-@＝＋－＠]")

_one_workbook_at_a_time = threading.Lock()

Rows = list[list[str]]
TitledRow = tuple[str, list[str]]  # With its sheet's title.


def content_of(upload: UploadedFile) -> tuple[str, bytes]:
    return upload.name or "", upload.read(MAX_BYTES + 1)


def read_upload(upload: UploadedFile) -> Rows:
    return read_rows(*content_of(upload))


def read_rows(name: str, data: bytes) -> Rows:
    """The file's only table. To read one of several would drop the others unseen."""
    sheets = read_sheets(name, data)
    if len(sheets) > 1:
        message = _("Several sheets have content: %(titles)s. Keep one, and delete or hide the others.")
        raise ValidationError(message % {"titles": ", ".join(sheets)})
    return next(iter(sheets.values()), [])


def read_sheets(name: str, data: bytes) -> dict[str, Rows]:
    """Each visible sheet that has content, by title.

    Cells are stripped, and trailing blanks dropped. Empty rows stay, so that positions are row numbers.
    """
    if len(data) > MAX_BYTES:
        raise ValidationError(_("The file is over %(limit)d MB. Split it.") % {"limit": MAX_BYTES >> 20})
    readers = {".txt": _text_rows, ".csv": _csv_rows, ".tsv": _csv_rows, ".xlsx": _xlsx_rows}
    reader = readers.get(PurePath(name).suffix.lower())
    if reader is None:
        raise ValidationError(_("Save the file as .xlsx, .csv or .txt."))
    sheets: defaultdict[str, Rows] = defaultdict(list)
    cell_count = filled_count = 0
    for row_count, (title, row) in enumerate(reader(data), 1):
        cell_count += len(row)
        if row_count > MAX_ROWS or cell_count > MAX_CELLS:
            raise ValidationError(
                _("The file has over %(rows)d rows or %(cells)d cells, empty ones included.")
                % {"rows": MAX_ROWS, "cells": MAX_CELLS}
            )
        cells = [cell.strip() for cell in row]
        if (filled_count := filled_count + len(cells) - cells.count("")) > MAX_FILLED_CELLS:
            message = _("The file has over %(cells)d filled cells. Delete the columns that aren't needed.")
            raise ValidationError(message % {"cells": MAX_FILLED_CELLS})
        while cells and not cells[-1]:
            cells.pop()
        sheets[title].append(cells)
    return {title: rows for title, rows in sheets.items() if any(rows)}


def write_csv(rows: Iterable[Sequence[str]]) -> bytes:
    """Excel reads UTF-8 only after a byte order mark."""
    text = io.StringIO()
    csv.writer(text).writerows([f"'{cell}" if FORMULA.match(cell) else cell for cell in row] for row in rows)
    return text.getvalue().encode("utf-8-sig")


def _decode(data: bytes) -> str:
    from charset_normalizer import from_bytes  # Most workers never read a file.

    readings = from_bytes(data, cp_isolation=[*UNICODE, GBK, WESTERN], threshold=10)
    likely = [r for r in readings if r.encoding in UNICODE] or [
        r for r in readings if r.chaos <= readings[0].chaos + CLEAR_LEAD
    ]
    if len(likely) != 1 or likely[0].encoding == WESTERN or "\0" in str(likely[0]):
        raise ValidationError(
            _("The file's encoding isn't UTF-8, and isn't clearly GBK. Save it as “CSV UTF-8” or as .xlsx.")
        )
    return str(likely[0])


def _text_rows(data: bytes) -> Iterator[TitledRow]:
    return (("", [line]) for line in io.StringIO(_decode(data), newline=None))


def _csv_rows(data: bytes) -> Iterator[TitledRow]:
    text = _decode(data)
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=_separator(text), strict=True)
    try:
        for row in reader:
            yield "", [cell[1:] if cell.startswith("'") and FORMULA.match(cell) else cell for cell in row]
    except csv.Error:
        raise ValidationError(
            _("The CSV is broken at line %(line)d. Look for a stray or unclosed quotation mark.")
            % {"line": reader.line_num}
        ) from None


def _separator(text: str) -> str:
    """The one that most of the first lines hold. A title above the header misleads csv.Sniffer."""
    unquoted = re.sub(r'"[^"]*"', "x", text[:20_000])
    lines = list(islice(filter(str.strip, unquoted.splitlines()), 50))
    best = max(SEPARATORS, key=lambda mark: (sum(mark in line for line in lines), unquoted.count(mark)))
    holding = [number for number, line in enumerate(lines) if best in line]
    # In a list of one column, a few entries may hold one as text.
    is_table = len(holding) > 1 and 2 * len(holding) > len(lines) - holding[0]
    return best if is_table or len(lines) == 1 else ","


def _xlsx_rows(data: bytes) -> Iterator[TitledRow]:
    with _one_workbook_at_a_time:
        # Its warnings and errors quote cells, so they must not reach the log.
        command = [sys.executable, "-P", workbook.__file__]
        reader = subprocess.run(command, input=data, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    if reader.returncode == workbook.UNREADABLE:
        raise ValidationError(
            _("This isn't a readable .xlsx workbook. Remove any password, and save it again.")
        )
    if reader.returncode:
        raise ValidationError(_("The workbook is too large once unpacked. Split it, or save it as CSV."))
    return (msgspec.json.decode(line, type=TitledRow) for line in io.BytesIO(reader.stdout))
