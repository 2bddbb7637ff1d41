"""Reads an xlsx file on standard input, and prints each row as JSON. tables.py runs it as a program.

A file of a few kilobytes can cost openpyxl hundreds of megabytes and many seconds. Here the system meters
both, and the worker that serves requests pays for neither.
"""

import io
import json
import resource
import sys
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, time

MAX_UNPACKED_BYTES = 24 * 2**20
MAX_OUTPUT_BYTES = 12 * 2**20  # Many cells may point to one long string.
LIMITS = {resource.RLIMIT_AS: 128 * 2**20, resource.RLIMIT_CPU: 20, resource.RLIMIT_CORE: 0}
UNREADABLE, TOO_LARGE = 3, 4


def main() -> int:
    for kind, limit in LIMITS.items():
        with suppress(ValueError):  # macOS has no limit on memory, and an operator may have set a lower one.
            resource.setrlimit(kind, (limit, limit))
    sys.modules["numpy"] = None  # type: ignore[assignment]  # openpyxl would load it, for nothing.
    import openpyxl

    file, printed = io.BytesIO(sys.stdin.buffer.read()), 0
    try:
        if sum(member.file_size for member in zipfile.ZipFile(file).infolist()) > MAX_UNPACKED_BYTES:
            return TOO_LARGE
        book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
        for line in _lines(book.worksheets):
            if (printed := printed + len(line)) > MAX_OUTPUT_BYTES:
                return TOO_LARGE
            sys.stdout.buffer.write(line)
    except MemoryError:
        return TOO_LARGE
    except Exception:  # openpyxl has no exception tree: a damaged file raises whatever its parsers raise.
        return UNREADABLE
    return 0


def _lines(sheets: list) -> Iterator[bytes]:
    for sheet in (sheet for sheet in sheets if sheet.sheet_state == "visible"):
        sheet.reset_dimensions()  # Some programs declare a range that hides rows.
        for row in sheet.iter_rows(values_only=True):
            cells = [_cell_text(value) for value in row]
            yield json.dumps([sheet.title, cells], ensure_ascii=False, separators=(",", ":")).encode() + b"\n"


def _cell_text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return "" if value is None else str(value)


if __name__ == "__main__":
    sys.exit(main())
