"""Tables in and out: text, CSV and xlsx, in memory and capped."""

import codecs
import csv
import io
import re
import subprocess
import sys
import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import PurePath

import msgspec
from django import forms
from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import UploadedFile
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from rules.common import workbook

MAX_BYTES = 4 * 2**20
MAX_ROWS = 200_000
MAX_CELLS = 1_000_000
MAX_FILLED_CELLS = 300_000  # Each is an object in the worker's memory.
# Nothing is guessed: a short list in any of these reads as well-formed nonsense in the others.
ENCODINGS = {
    "": gettext_lazy("Unicode (UTF-8 or UTF-16)"),
    "gb18030": gettext_lazy("Simplified Chinese (GBK, GB 18030)"),
    "cp950": gettext_lazy("Traditional Chinese (Big5)"),
    "cp932": gettext_lazy("Japanese (Shift JIS)"),
    "cp949": gettext_lazy("Korean (EUC-KR)"),
    "cp1252": gettext_lazy("Western European (Windows-1252)"),
}
SEPARATORS = ",;\t|"
# A spreadsheet would run these. Apostrophes count, so that the one we add can be told from the user's own.
FORMULA = re.compile(r"'*\s*[=+\-@＝＋－＠]")

_one_workbook_at_a_time = threading.Lock()

Rows = list[list[str]]
TitledRow = tuple[str, list[str]]  # With its sheet's title.


class EncodingNeeded(ValidationError):
    """The form should offer `encoding_field()`, and read the file again."""


def content_of(upload: UploadedFile) -> tuple[str, bytes]:
    return upload.name or "", upload.read(MAX_BYTES + 1)


def encoding_field() -> forms.ChoiceField:
    return forms.ChoiceField(
        label=gettext_lazy("Encoding"),
        choices=ENCODINGS.items(),
        required=False,
        help_text=gettext_lazy("Only for text and CSV files. Check that the preview reads correctly."),
    )


def read_rows(name: str, data: bytes, encoding: str = "") -> Rows:
    """The file's only table. To read one of several would drop the others unseen."""
    sheets = read_sheets(name, data, encoding)
    if len(sheets) > 1:
        message = _("Several sheets have content: %(titles)s. Keep one, and delete or hide the others.")
        raise ValidationError(message % {"titles": ", ".join(sheets)})
    return next(iter(sheets.values()), [])


def read_sheets(name: str, data: bytes, encoding: str = "") -> dict[str, Rows]:
    """Each visible sheet that has content, by title.

    Cells are stripped, and trailing blanks dropped. Empty rows stay, so that positions are row numbers.
    """
    if len(data) > MAX_BYTES:
        raise ValidationError(_("The file is over %(limit)d MB. Split it.") % {"limit": MAX_BYTES >> 20})
    sheets: defaultdict[str, Rows] = defaultdict(list)
    cell_count = filled_count = 0
    for row_count, (title, row) in enumerate(_rows(name, data, encoding), 1):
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


def _rows(name: str, data: bytes, encoding: str) -> Iterator[TitledRow]:
    match PurePath(name).suffix.lower():
        case ".xlsx":
            return _xlsx_rows(data)
        case ".csv" | ".tsv":
            return _csv_rows(_decode(data, encoding))
        case ".txt":
            return _text_rows(_decode(data, encoding))
    raise ValidationError(_("Save the file as .xlsx, .csv or .txt."))


def _decode(data: bytes, encoding: str) -> str:
    unicode = "utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig"
    with suppress(UnicodeDecodeError):
        if encoding in ENCODINGS and "\0" not in (text := data.decode(encoding or unicode)):
            return text
    if encoding:
        raise EncodingNeeded(_("The file isn't in that encoding. Choose another, or save it as “CSV UTF-8”."))
    raise EncodingNeeded(
        _("The file isn't Unicode. Choose its encoding, or save it as “CSV UTF-8” or .xlsx.")
    )


def _text_rows(text: str) -> Iterator[TitledRow]:
    """One cell a line, whatever commas and quotation marks it holds, unless tabs or bars make it a table."""
    separator = _separator(text)
    lines = io.StringIO(text, newline=None)
    return (("", line.split(separator) if separator in "\t|" else [line]) for line in lines)


def _csv_rows(text: str) -> Iterator[TitledRow]:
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
