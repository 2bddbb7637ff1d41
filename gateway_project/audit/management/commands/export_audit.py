import os
import signal
import sys
import time
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError
from django.db import InterfaceError, OperationalError, connection
from django.db.models import QuerySet

from gateway_project.audit.reading import export, feed
from gateway_project.audit.reading.feed import Cursor
from gateway_project.audit.reading.filters import Filters
from gateway_project.audit.sealing.sealed_tables import CHANGES, REQUESTS, SealedTable

POLL_SECONDS = 1.0
START = "start"


class Command(BaseCommand):
    help = "Prints the audit or the change log as JSON Lines, oldest first."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--changes", action="store_true", help="export the change log instead")
        parser.add_argument("--since", metavar="YYYY-MM-DD", help="the first day, in TIME_ZONE")
        parser.add_argument("--until", metavar="YYYY-MM-DD", help="the last day, which is included")
        parser.add_argument("--outcome", help="answered, revealed, refused, failed, error, or an error code")
        parser.add_argument("--entry-point")
        parser.add_argument("--caller")
        parser.add_argument("--tenant")
        parser.add_argument("--rule", help="a rule ID")
        parser.add_argument("--after", metavar="CURSOR", help=f"go on after this line's cursor, or '{START}'")
        parser.add_argument("--cursor-file", type=Path, help="keep the cursor in this file between runs")
        parser.add_argument("--follow", action="store_true", help="keep printing new rows until stopped")

    def handle(self, *args: Any, changes: bool, follow: bool, **options: Any) -> None:
        filters = Filters(options)
        if not filters.is_valid():
            raise CommandError(" ".join(f"--{name}: {errors[0]}" for name, errors in filters.errors.items()))
        if changes and filters.given.keys() - {"since", "until"}:
            raise CommandError("Of the filters, only --since and --until apply to --changes.")
        wanted = export.matching(filters, changes=changes)
        after, file = options["after"], options["cursor_file"]
        try:
            if follow or file or after is not None:
                table = CHANGES if changes else REQUESTS
                self._feed(table, wanted, _first_cursor(table, after, file), file, follow)
            else:
                for lines in export.json_lines(wanted):
                    self._print(lines)
        except feed.BrokenFeed as broken:
            raise CommandError(str(broken)) from None
        except BrokenPipeError:
            # The reader, such as head, has had enough. Python would complain again when it flushes at exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())

    def _feed(
        self, table: SealedTable, wanted: QuerySet, cursor: Cursor | None, file: Path | None, follow: bool
    ) -> None:
        _save(file, cursor)  # If the file can't be written, that shows before any row is printed.
        with _stop_signals() as stopped:
            while not stopped:
                try:
                    for lines, cursor in feed.batches(table, wanted, cursor):  # noqa: B020
                        self._print(lines)
                        _save(file, cursor)
                        if stopped:
                            return
                except (OperationalError, InterfaceError):
                    if not follow:
                        raise
                    self.stderr.write("The database can't be read. Trying again.")
                    connection.close()
                if not follow:
                    return
                time.sleep(POLL_SECONDS)

    def _print(self, lines: bytes) -> None:
        self.stdout.write(lines.decode(), ending="")
        self.stdout.flush()


def _first_cursor(table: SealedTable, after: str | None, file: Path | None) -> Cursor | None:
    try:
        text = (file.read_text() if after is None and file and file.exists() else after or START).strip()
        cursor = None if text == START else Cursor.parse(text)
    except (OSError, ValueError):
        raise CommandError(f"The cursor must be the whole 'cursor' of a line, or '{START}'.") from None
    if cursor and cursor.seal.chain != table.name:
        raise CommandError(f"That cursor is for the {cursor.seal.chain}. --changes needs one of its own.")
    return cursor


def _save(file: Path | None, cursor: Cursor | None) -> None:
    if file is None:
        return
    draft = file.with_name(f"{file.name}.new")
    try:
        with draft.open("w") as output:
            output.write(f"{cursor or START}\n")
            output.flush()
            os.fsync(output.fileno())
        draft.replace(file)
    except OSError as error:
        raise CommandError(f"--cursor-file can't be written: {error.strerror}.") from None


@contextmanager
def _stop_signals() -> Iterator[list[int]]:
    """Collects them, so that a batch that is being printed can finish and its cursor be saved."""
    received: list[int] = []
    handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)}
    for number, handler in handlers.items():
        if handler != signal.SIG_IGN:  # As under nohup.
            signal.signal(number, lambda number, _frame: received.append(number))
    try:
        yield received
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
