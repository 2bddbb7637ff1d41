"""SQLite's write-ahead log keeps old pages, and so a deleted sample's text, until it is truncated."""

import threading

from django.db import connection

_CHECKPOINT_WAIT_MS = 50
_holds_deleted_text = threading.Event()


def after_delete() -> None:
    if connection.vendor == "sqlite":
        _holds_deleted_text.set()
        truncate_if_due()


def truncate_if_due() -> None:
    """Truncating waits for readers while it holds up writers, so give up soon. A background job retries."""
    if not _holds_deleted_text.is_set() or connection.in_atomic_block:
        return
    _holds_deleted_text.clear()
    busy = True
    with connection.cursor() as cursor:
        (usual,) = cursor.execute("PRAGMA busy_timeout").fetchone()
        try:
            cursor.execute(f"PRAGMA busy_timeout = {_CHECKPOINT_WAIT_MS}")
            busy = cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
        finally:
            cursor.execute(f"PRAGMA busy_timeout = {usual}")
            if busy:
                _holds_deleted_text.set()
