"""Prepares the database for this version, one node at a time."""

import fcntl
from collections.abc import Iterator
from contextlib import closing, contextmanager

from django.conf import settings
from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db.migrations.executor import MigrationExecutor

from gateway_project.logs import log_event
from rules.authoring import builtin
from rules.inventory import providers
from rules.releases.serving import serving

ADVISORY_LOCK = int.from_bytes(b"pii-gate")


@contextmanager
def migration_lock() -> Iterator[None]:
    if connection.vendor == "sqlite":
        with (settings.DATA_DIR / "migrate.lock").open("w") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            yield
        return
    # A transaction on a second connection holds the lock: behind PgBouncer, no session is ours for longer.
    with closing(connections.create_connection(DEFAULT_DB_ALIAS)) as holder, holder.cursor() as cursor:
        cursor.execute("BEGIN")
        try:
            cursor.execute("SELECT pg_advisory_xact_lock(%s)", [ADVISORY_LOCK])
            yield
        finally:
            cursor.execute("ROLLBACK")


def install_rules() -> None:
    """Brings the built-in rules up to date, and warns where the settings and the inventory differ."""
    builtin.install()
    for notice in providers.notices(serving().entry_points):
        log_event("provider_notice", text=notice)


def is_migrated() -> bool:
    executor = MigrationExecutor(connection)
    return not executor.migration_plan(executor.loader.graph.leaf_nodes())
