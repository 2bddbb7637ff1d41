"""Compares one table with its chain, in constant memory.

It goes from the newest seal to the oldest. That way a seal is vouched for before it is believed, and a
row's latest digest is known before the row is read.
"""

import heapq
from collections.abc import Callable, Iterator
from contextlib import suppress

from django.db import DatabaseError

from gateway_project.audit.sealing import chain, sealer
from gateway_project.audit.sealing.chain import ChainLink, SealContent, SealedRow
from gateway_project.audit.sealing.faults import Fault, FaultKind
from gateway_project.audit.sealing.sealed_tables import BELOW_EVERY_ID, REQUESTS, SealedTable, StoredRow
from gateway_project.audit.storage import batches

BATCH_ROWS = 2000
FAULTS_KEPT = 20
_ERROR = list(REQUESTS.columns).index("error")


class TableCheck:
    def __init__(self, table: SealedTable, advance: Callable[[int], None]) -> None:
        """`advance` is told the number of rows in each batch that has been checked."""
        self.table = table
        self.head = chain.head(table)
        self.rows = 0
        self.unsealed = 0
        self.fault_count = 0
        self.faults: list[Fault] = []  # The earliest, in order.
        self._advance = advance
        self._purged_before = BELOW_EVERY_ID
        self._expected: dict[int, SealedRow] = {}

    def run(self) -> None:
        if self.head is None:
            if self.table.model._default_manager.exists():
                self.report(Fault(0, FaultKind.NO_SEALS, self.table.name))
            return
        checked_down_to = None
        for seal in self._seals(self.head):
            if checked_down_to is None:
                checked_down_to, self._purged_before = seal.last_id, seal.purged_before
                self._check_unsealed(seal)
            for row in seal.rows:
                if row.id <= seal.last_id:
                    self._expected.setdefault(row.id, row)
            if len(self._expected) >= BATCH_ROWS and seal.after_id < checked_down_to:
                self._check_range(seal.after_id, checked_down_to)
                checked_down_to = seal.after_id
        if checked_down_to is not None:
            self._check_range(BELOW_EVERY_ID, checked_down_to)
        if self.head.needs_a_fallback_key:  # A table that is quiet would otherwise need it for good.
            self._seal_again([])

    def report(self, fault: Fault) -> None:
        self.fault_count += 1
        if len(self.faults) < FAULTS_KEPT or fault < self.faults[-1]:
            self.faults = heapq.nsmallest(FAULTS_KEPT, [*self.faults, fault])

    def _seals(self, head: ChainLink) -> Iterator[SealContent]:
        """Yields each seal that can be read, and reports those that are missing or can't be trusted."""
        first_number = min(head.content.first_number if head.content else 1, head.number)
        newer: SealContent | None = None  # The seal after this one, if it is trusted.
        vouched_from = number = head.number
        place = 0
        for link in chain.newest_first(self.table, head.number):
            if link.number < first_number:
                break
            place = max(link.content.after_id, 0) + 1 if link.content else place
            follows = newer is not None and newer.previous == link.hash
            trusted = follows and link.number >= vouched_from
            if not trusted and link.content and link.is_signed:
                trusted, vouched_from = True, link.content.vouches_from
            if not trusted:
                self.report(Fault(place, FaultKind.SEAL_FOREIGN, self.table.name, link.number))
            elif link.number != number or (newer and not follows):
                self.report(Fault(place, FaultKind.SEAL_MISSING, self.table.name, number))
            newer, number = link.content if trusted else None, link.number - 1
            if link.content:
                yield link.content
        if number >= first_number:
            self.report(Fault(0, FaultKind.SEAL_MISSING, self.table.name, number))

    def _check_unsealed(self, newest: SealContent) -> None:
        for row in self._rows(newest.last_id, batches.newest_id(self.table.model)):
            self.unsealed += 1
            if row.id > newest.started_at_id and not row.is_signed:
                self._report_row(FaultKind.UNSIGNED, row)

    def _check_range(self, after_id: int, last_id: int) -> None:
        amended = []
        for row in self._rows(after_id, last_id):
            sealed = self._expected.pop(row.id, None)
            if sealed is None:
                self._report_row(FaultKind.INSERTED, row)
            elif sealed.digest == row.digest and sealed.genuine:
                continue
            elif row.is_signed and (sealed.digest == row.digest or _is_amendment(sealed, row)):
                amended.append(row)
            else:
                self._report_row(FaultKind.UNSIGNED if sealed.digest == row.digest else FaultKind.EDITED, row)
        for row_id in [row_id for row_id in self._expected if row_id > after_id]:
            sealed = self._expected.pop(row_id)
            if sealed.time >= self._purged_before:
                self.report(Fault(row_id, FaultKind.REMOVED, self.table.name, time=sealed.time))
        if amended:
            self._seal_again(amended)

    def _seal_again(self, rows: list[StoredRow]) -> None:
        with suppress(DatabaseError, chain.UnreadableSeal):  # A replica or a backup may be read-only.
            sealer.seal_again(self.table, rows)

    def _rows(self, after_id: int, last_id: int) -> Iterator[StoredRow]:
        while True:
            rows = self.table.between(after_id, last_id, BATCH_ROWS)
            yield from rows
            self.rows += len(rows)
            self._advance(len(rows))
            if len(rows) < BATCH_ROWS:
                return
            after_id = rows[-1].id

    def _report_row(self, kind: FaultKind, row: StoredRow) -> None:
        # Whoever forged the row chose its request ID, which must not reach a terminal as it is.
        request_id = ascii(row.name)[1:-1][:40] if self.table is REQUESTS else ""
        self.report(Fault(row.id, kind, self.table.name, time=row.time, request_id=request_id))


def _is_amendment(sealed: SealedRow, row: StoredRow) -> bool:
    """The gateway only ends a stream or adds an error. An older version, or another row, is neither."""
    is_later = sealed.in_progress or (len(row.values) > _ERROR and bool(row.values[_ERROR]))
    return is_later and not row.in_progress and row.time == sealed.time
