from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError
from django.utils import timezone
from django.utils.translation import gettext_noop

from gateway_project.audit import retention
from gateway_project.audit.management.progress import ProgressMeter
from gateway_project.audit.models import Request
from gateway_project.audit.sealing import sealer
from rules.common import changelog

FOREIGN_SEAL = (
    "Nothing was deleted, because the newest seal was not made with this AUDIT_SEAL_KEY or its fallbacks. "
    "Run this command with the gateway's own settings. If it has them, run verify_audit."
)


class Command(BaseCommand):
    help = "Deletes audit rows older than AUDIT_RETENTION_DAYS. Safe while the gateway serves."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--dry-run", action="store_true", help="only say how many rows would go")

    def handle(self, *args: Any, dry_run: bool, **options: Any) -> None:
        # A value that can't be read falls back to the default, which may be shorter than what was meant.
        for problem in settings.ENVIRONMENT_PROBLEMS:
            if "AUDIT_RETENTION_DAYS" in problem:
                raise CommandError(f"Nothing was deleted. {problem}")
        days = settings.AUDIT_RETENTION_DAYS
        before = retention.cutoff(days)
        scope = f"from before {timezone.localdate(before)} (AUDIT_RETENTION_DAYS={days})"
        expired = retention.expired_requests(before).count()
        if dry_run:
            self.stdout.write(f"Would delete {expired:,} requests {scope}.")
            return
        if not sealer.has_own_head():
            raise CommandError(FOREIGN_SEAL)
        if expired:
            # First, so that an interrupted purge leaves its trace too.
            subject = Request(pk=0, request_id=f"< {timezone.localdate(before)}")
            reason = f"AUDIT_RETENTION_DAYS={days}"
            changelog.record(None, subject, gettext_noop("purged"), reason, {"requests": expired})
        meter = ProgressMeter(self.stderr, expired)
        for deleted in retention.purge(before):
            meter.advance(deleted)
        self.stdout.write(f"Deleted {meter.done:,} requests {scope}.")
