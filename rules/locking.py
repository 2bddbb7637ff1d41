from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection, transaction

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
