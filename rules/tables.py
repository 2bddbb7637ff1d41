"""Tables in and out: text, CSV and xlsx, in memory and capped."""

import csv
import io
import re
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, time
from itertools import islice
from pathlib import PurePath

import charset_normalizer
import openpyxl
from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import UploadedFile
from django.utils.translation import gettext as _

MAX_BYTES = 4 * 2**20
MAX_UNPACKED_BYTES = 24 * 2**20
MAX_ELEMENTS = 1_000_000
MAX_ROWS = 200_000
MAX_CELLS = 1_000_000
ENCODINGS = ["utf_8", "gb18030", "utf_16"]
SEPARATORS = ",;\t|"
# A spreadsheet would run these. Apostrophes count, so that the one we add can be told from the user's own.
FORMULA = re.compile(r"'*\s*[=+\-@＝＋－＠]")

# Its warnings quote cells, and would reach the log.
warnings.filterwarnings("ignore", module="openpyxl")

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
    cell_count = 0
    for row_count, (title, row) in enumerate(reader(data), 1):
        cell_count += len(row)
        if row_count > MAX_ROWS or cell_count > MAX_CELLS:
            raise ValidationError(
                _("The file has over %(rows)d rows or %(cells)d cells, empty ones included.")
                % {"rows": MAX_ROWS, "cells": MAX_CELLS}
            )
        cells = [cell.strip() for cell in row]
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
    # With only these to choose from, a file that decodes is right however odd its text looks.
    match = charset_normalizer.from_bytes(data, cp_isolation=ENCODINGS, threshold=10).best()
    if match is None or "\0" in str(match):
        raise ValidationError(_("The file isn't UTF-8 or GBK text. Save it as “CSV UTF-8” or as .xlsx."))
    return str(match)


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
    try:
        if _is_too_large(zipfile.ZipFile(io.BytesIO(data))):
            raise ValidationError(_("The workbook is too large once unpacked. Split it, or save it as CSV."))
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
        for sheet in (sheet for sheet in book.worksheets if sheet.sheet_state == "visible"):
            sheet.reset_dimensions()  # Some programs declare a range that hides rows.
            for row in sheet.iter_rows(values_only=True):
                yield sheet.title, [_cell_text(value) for value in row]
    except ValidationError:
        raise
    except Exception:  # openpyxl has no exception tree: a damaged file raises whatever its parsers raise.
        raise ValidationError(
            _("This isn't a readable .xlsx workbook. Remove any password, and save it again.")
        ) from None


def _is_too_large(archive: zipfile.ZipFile) -> bool:
    size = elements = 0
    for member in archive.infolist():
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise zipfile.BadZipFile  # No spreadsheet writes the other methods, and zipfile can't meter them.
        member.file_size = MAX_UNPACKED_BYTES + 1  # Measure it: the declared size may be a lie.
        xml = archive.open(member).read(MAX_UNPACKED_BYTES + 1 - size)
        size += len(xml)
        # Bytes aren't enough: openpyxl spends hundreds on each element, and far more on a style.
        elements += (xml.count(b"<") - xml.count(b"</")) * (10 if member.filename == "xl/styles.xml" else 1)
        if size > MAX_UNPACKED_BYTES or elements > MAX_ELEMENTS:
            return True
    return False


def _cell_text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return "" if value is None else str(value)
