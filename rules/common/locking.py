"""Lets one change to the rules, the releases or the inventory run at a time, across all nodes."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from django.db import connection, transaction
from django.utils.translation import gettext as _

from rules.common.errors import Refused

# An audit row waits 4 s for SQLite's one write lock, and then its request fails.
BULK_SECONDS = 2.5
_LOCK_ID = int.from_bytes(b"rules")


@contextmanager
def exclusive() -> Iterator[None]:
    """A transaction that no other governance change runs beside, on any node.

    On SQLite every transaction is IMMEDIATE and so holds up audit rows too: compile and evaluate outside.
    """
    with transaction.atomic():
        if connection.vendor == "postgresql":
            with connection.cursor() as cursor:
                cursor.execute("SELECT pg_advisory_xact_lock(%s)", [_LOCK_ID])
        yield


@contextmanager
def exclusive_in_bulk() -> Iterator[None]:
    """For writes whose size a user chooses. On SQLite it gives up before it would fail anyone's request.

    A limit on size can't promise that, because a busy machine writes several times slower.
    """

    deadline = math.inf

    def unless_late(execute: Callable[..., Any], *args: Any) -> Any:
        nonlocal deadline
        if time.monotonic() > deadline:
            deadline = math.inf  # Rolling back takes statements too.
            raise Refused(
                _("Saving this much at once would hold up requests, so nothing was saved. Split it.")
            )
        return execute(*args)

    with exclusive(), connection.execute_wrapper(unless_late):
        deadline = time.monotonic() + BULK_SECONDS if connection.vendor == "sqlite" else math.inf
        yield
