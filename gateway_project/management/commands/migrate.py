from typing import Any

from django.core.management.commands import migrate

from gateway_project.server.database import install_rules, is_migrated, migration_lock


class Command(migrate.Command):
    help = "Updates the database's schema, then installs or upgrades the built-in rules."

    def handle(self, *args: Any, **options: Any) -> None:
        with migration_lock():
            super().handle(*args, **options)
            # The test runner, which passes run_syncdb, wants empty tables.
            schema_only = options["plan"] or options["check_unapplied"] or options["run_syncdb"]
            if not schema_only and is_migrated():
                install_rules()
