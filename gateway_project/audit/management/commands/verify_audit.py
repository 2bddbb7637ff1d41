from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand, CommandError
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext_noop

from gateway_project.audit.management.progress import ProgressMeter
from gateway_project.audit.models import Request
from gateway_project.audit.sealing import sealer, verification
from gateway_project.audit.sealing.chain import Checkpoint
from gateway_project.audit.sealing.sealed_tables import TABLES
from gateway_project.audit.sealing.verification import AuditVerdict
from rules.common import changelog
from rules.common.errors import Refused


class Command(BaseCommand):
    help = "Exits 1 if a row of the audit or the change log was edited, removed or inserted, and names it."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--checkpoint",
            action="append",
            default=[],
            help="one from the log or an earlier run, which must still be there; may be repeated",
        )
        parser.add_argument(
            "--start-over",
            metavar="REASON",
            help="once the faults have been investigated: record them, and seal the rows as they are now",
        )

    def handle(self, *args: Any, checkpoint: list[str], start_over: str | None, **options: Any) -> None:
        try:
            checkpoints = [Checkpoint.parse(text.strip().strip('"').lower()) for text in checkpoint]
        except ValueError:
            example = "requests:1042: or changes:17: followed by 32 hexadecimal digits"
            raise CommandError(f"--checkpoint must be a whole checkpoint: {example}.", returncode=2) from None
        if start_over is not None and not start_over.strip():
            raise CommandError("--start-over needs a reason.", returncode=2)

        verdict = self._verify(checkpoints)
        if verdict.fault_count and start_over:
            self._start_over(verdict, start_over)
            verdict = self._verify([])
        if verdict.fault_count:
            raise CommandError(f"Faults: {verdict.fault_count:,}. The first: {verdict.faults[0]}")
        self._report_intact(verdict)

    def _verify(self, checkpoints: list[Checkpoint]) -> AuditVerdict:
        total = sum(table.model._default_manager.count() for table in TABLES.values())
        verdict = verification.verify(checkpoints, ProgressMeter(self.stderr, total).advance)
        for fault in verdict.faults:
            self.stdout.write(str(fault))
        if more := verdict.fault_count - len(verdict.faults):
            self.stdout.write(f"There are {more:,} more.")
        return verdict

    def _start_over(self, verdict: AuditVerdict, reason: str) -> None:
        found = {
            gettext_noop("faults"): verdict.fault_count,
            gettext_noop("first fault"): str(verdict.faults[0]),
        }
        try:
            with transaction.atomic():
                subject = Request(pk=0, request_id="verify_audit")
                changelog.record(None, subject, gettext_noop("sealed anew"), reason, found)
        except Refused as refusal:
            raise CommandError(str(refusal), returncode=2) from None
        self.stdout.write("Sealing the rows as they are now.")
        for table in TABLES.values():
            if any(fault.table == table.name for fault in verdict.faults):
                sealer.start_over(table)
        verification.forget()

    def _report_intact(self, verdict: AuditVerdict) -> None:
        self.stdout.write(
            f"Intact: {verdict.rows['requests']:,} requests and {verdict.rows['changes']:,} changes."
        )
        if verdict.sealed_since:
            self.stdout.write(
                f"Sealed since {timezone.localtime(verdict.sealed_since).isoformat(' ', 'seconds')}."
            )
        if verdict.unsealed:
            self.stdout.write(f"The newest {verdict.unsealed:,} are signed, but not sealed yet.")
        for checkpoint in verdict.checkpoints:
            self.stdout.write(f"Checkpoint: {checkpoint}")
