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
from gateway_project.audit.sealing.chain import Checkpoint, Link
from gateway_project.audit.sealing.faults import Fault, FaultKind
from gateway_project.audit.sealing.tables import TABLES, SealedTable
from gateway_project.audit.sealing.verifier import Verifier

STALE_AFTER = timedelta(days=2)
_PAST_EVERY_ID = 2**63 - 1


class Verdict(msgspec.Struct):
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
) -> Verdict:
    previous = latest()
    remembered = previous.checkpoints if previous else []
    verdict = Verdict(timezone.now(), checkpoints=remembered)
    heads = []
    for table in TABLES.values():
        verifier = _verified(table, advance)
        _check_checkpoints(verifier, checkpoints, remembered)
        verdict.rows[table.name] = verifier.rows
        verdict.unsealed += verifier.unsealed
        verdict.fault_count += verifier.fault_count
        verdict.faults += verifier.faults
        if verifier.head and verifier.head.content:
            heads.append((verifier.head.checkpoint, verifier.head.content.started))
    if heads and not verdict.fault_count:
        verdict.checkpoints = [checkpoint for checkpoint, _started in heads]
        started = max(started for _checkpoint, started in heads)
        verdict.sealed_since = datetime.fromtimestamp(started, verdict.time.tzinfo)
    # A mistyped or outdated checkpoint says nothing about the audit.
    if not any(fault.kind == FaultKind.CHECKPOINT_TOO_OLD for fault in verdict.faults):
        _keep(verdict)
    return verdict


def latest() -> Verdict | None:
    """None if there is none that the gateway signed."""
    stored = Verification.objects.first()
    if stored is None or not signing.is_signed(stored.verdict.encode(), stored.signature):
        return None
    return msgspec.json.decode(stored.verdict, type=Verdict)


def problems() -> list[str]:
    """For go-live: seals what is waiting, verifies everything, and says what is wrong."""
    with suppress(chain.UnreadableSeal):
        sealer.catch_up()
    return [str(fault) for fault in verify().faults]


def _verified(table: SealedTable, advance: Callable[[int], None]) -> Verifier:
    while True:
        verifier = Verifier(table, advance)
        verifier.run()
        # A purge that began meanwhile has deleted what our head still lists.
        if not verifier.fault_count or _purge_state(chain.head(table)) == _purge_state(verifier.head):
            return verifier


def _purge_state(head: Link | None) -> tuple[int, int] | None:
    return (head.content.purged_before, head.content.first_number) if head and head.content else None


def _check_checkpoints(
    verifier: Verifier, given: Sequence[Checkpoint], remembered: Sequence[Checkpoint]
) -> None:
    table, head = verifier.table, verifier.head
    first_number = head.content.first_number if head and head.content else 0
    for checkpoint in {*given, *remembered}:
        if checkpoint.chain != table.name:
            continue
        if checkpoint.number >= first_number:
            found = chain.link(table, checkpoint.number)
            if found is None or found.checkpoint != checkpoint:
                verifier.report(Fault(_PAST_EVERY_ID, FaultKind.CUT_OFF, table.name, checkpoint.number))
        elif checkpoint in given:
            verifier.report(
                Fault(_PAST_EVERY_ID, FaultKind.CHECKPOINT_TOO_OLD, table.name, checkpoint.number)
            )


def _keep(verdict: Verdict) -> None:
    stored = msgspec.json.encode(verdict)
    with suppress(DatabaseError):  # A replica or a backup may be read-only.
        Verification(pk=1, verdict=stored.decode(), signature=signing.sign(stored)).save()


def forget() -> None:
    Verification.objects.all().delete()
