"""Verifies the audit and the change log, and keeps the latest result for the dashboard and go-live."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import datetime, timedelta

import msgspec
from django.db import DatabaseError
from django.utils import timezone

from gateway_project.audit import signing
from gateway_project.audit.models import Verification
from gateway_project.audit.sealing import chain, sealer
from gateway_project.audit.sealing.chain import ChainLink, Checkpoint
from gateway_project.audit.sealing.faults import Fault, FaultKind
from gateway_project.audit.sealing.sealed_tables import TABLES, SealedTable
from gateway_project.audit.sealing.table_check import TableCheck

STALE_AFTER = timedelta(days=2)
_PAST_EVERY_ID = 2**63 - 1


class AuditVerdict(msgspec.Struct):
    time: datetime
    rows: dict[str, int] = {}  # By table.
    unsealed: int = 0  # The rows that were signed, and still waiting for their seal.
    sealed_since: datetime | None = None
    fault_count: int = 0
    faults: list[Fault] = []  # The earliest of each table.
    checkpoints: list[Checkpoint] = []  # The newest seals that have passed. The next run must find them.

    @property
    def is_stale(self) -> bool:
        return timezone.now() - self.time > STALE_AFTER


def verify(
    checkpoints: Sequence[Checkpoint] = (), advance: Callable[[int], None] = lambda rows: None
) -> AuditVerdict:
    previous = latest()
    remembered = previous.checkpoints if previous else []
    verdict = AuditVerdict(timezone.now(), checkpoints=remembered)
    heads = []
    for table in TABLES.values():
        check = _checked(table, advance)
        _check_checkpoints(check, checkpoints, remembered)
        verdict.rows[table.name] = check.rows
        verdict.unsealed += check.unsealed
        verdict.fault_count += check.fault_count
        verdict.faults += check.faults
        if check.head and check.head.content:
            heads.append((check.head.checkpoint, check.head.content.started))
    if heads and not verdict.fault_count:
        verdict.checkpoints = [checkpoint for checkpoint, _started in heads]
        started = max(started for _checkpoint, started in heads)
        verdict.sealed_since = datetime.fromtimestamp(started, verdict.time.tzinfo)
    # A mistyped or outdated checkpoint says nothing about the audit.
    if not any(fault.kind == FaultKind.CHECKPOINT_TOO_OLD for fault in verdict.faults):
        _keep(verdict)
    return verdict


def latest() -> AuditVerdict | None:
    """None if there is none that the gateway signed."""
    stored = Verification.objects.first()
    if stored is None or not signing.is_signed(stored.verdict.encode(), stored.signature):
        return None
    return msgspec.json.decode(stored.verdict, type=AuditVerdict)


def problems() -> list[str]:
    """For go-live: seals what is waiting, verifies everything, and says what is wrong."""
    with suppress(chain.UnreadableSeal):
        sealer.catch_up()
    return [str(fault) for fault in verify().faults]


def _checked(table: SealedTable, advance: Callable[[int], None]) -> TableCheck:
    while True:
        check = TableCheck(table, advance)
        check.run()
        # A purge that began meanwhile has deleted what our head still lists.
        if not check.fault_count or _purge_state(chain.head(table)) == _purge_state(check.head):
            return check


def _purge_state(head: ChainLink | None) -> tuple[int, int] | None:
    return (head.content.purged_before, head.content.first_number) if head and head.content else None


def _check_checkpoints(
    check: TableCheck, given: Sequence[Checkpoint], remembered: Sequence[Checkpoint]
) -> None:
    table, head = check.table, check.head
    first_number = head.content.first_number if head and head.content else 0
    for checkpoint in {*given, *remembered}:
        if checkpoint.chain != table.name:
            continue
        if checkpoint.number >= first_number:
            found = chain.link(table, checkpoint.number)
            if found is None or found.checkpoint != checkpoint:
                check.report(Fault(_PAST_EVERY_ID, FaultKind.CUT_OFF, table.name, checkpoint.number))
        elif checkpoint in given:
            check.report(Fault(_PAST_EVERY_ID, FaultKind.CHECKPOINT_TOO_OLD, table.name, checkpoint.number))


def _keep(verdict: AuditVerdict) -> None:
    stored = msgspec.json.encode(verdict)
    with suppress(DatabaseError):  # A replica or a backup may be read-only.
        Verification(pk=1, verdict=stored.decode(), signature=signing.sign(stored)).save()


def forget() -> None:
    Verification.objects.all().delete()
