"""JSON logs that hold no free text: request lines on stdout, events on stderr.

Messages are where values leak (`KeyError(phone)`, a 404's path, a URL), so a library's record is cut down
to where it came from, and an exception to its class and frames.
"""

import logging
import os
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from pathlib import PurePath
from typing import Any

import msgspec

STDOUT, STDERR = 1, 2
LogValue = str | int | float | bool | list[str] | None


def _write_now(descriptor: int, line: bytes) -> None:
    with suppress(OSError):  # A full disk must not fail the work as well.
        os.write(descriptor, line)


# Where each descriptor's lines go. A worker puts a queue in front of them, so that it never waits for one.
sinks: dict[int, Callable[[bytes], None]] = {
    number: partial(_write_now, number) for number in (STDOUT, STDERR)
}


def write_line(descriptor: int, line: dict[str, Any]) -> None:
    sinks[descriptor](msgspec.json.encode(line) + b"\n")


def log_event(event: str, **fields: LogValue) -> None:
    """Fields are our own codes and counts, never a caller's text."""
    time = datetime.now(UTC).isoformat(timespec="milliseconds")
    write_line(STDERR, {"time": time, "event": event, **fields})


def log_exception(event: str, error: BaseException | None, **fields: LogValue) -> None:
    if error is not None:
        fields["exception"] = type(error).__name__
        fields["frames"] = [
            f"{'/'.join(PurePath(frame.f_code.co_filename).parts[-2:])}:{line} {frame.f_code.co_name}"
            for frame, line in traceback.walk_tb(error.__traceback__)
        ][-12:]
    log_event(event, **fields)


class MessagelessHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        error = record.exc_info[1] if record.exc_info else None
        origin = f"{record.module}:{record.lineno} {record.funcName}"
        log_exception("library_log", error, level=record.levelname, logger=record.name, origin=origin)


def configure_logging() -> None:
    logging.basicConfig(level=logging.WARNING, handlers=[MessagelessHandler()], force=True)
    logging.getLogger("django.request").setLevel(logging.ERROR)


def capture_uncaught() -> None:
    """Keeps the interpreter's own reports, which quote messages, out of a serving process's log."""
    logging.captureWarnings(True)
    sys.excepthook = lambda _class, error, _frames: log_exception("uncaught", error)
    threading.excepthook = lambda report: log_exception("uncaught", report.exc_value)
    sys.unraisablehook = lambda report: log_exception("uncaught", report.exc_value)
