"""Adds seals: for new rows in the background, for a purge, and for rows that were amended late."""

from contextlib import suppress
from datetime import datetime

from gateway_project.audit import metrics
from gateway_project.audit.record import abandoned_before
from gateway_project.audit.sealing import chain
from gateway_project.audit.sealing.chain import SealContent, SealedRow
from gateway_project.audit.sealing.sealed_tables import CHANGES, REQUESTS, SealedTable, StoredRow
from gateway_project.audit.storage import batches
from gateway_project.logs import log_event

BATCH_ROWS = 1000


def seal_new_rows() -> bool:
    """The background job. Returns whether more rows are waiting."""
    behind = seal_batch(REQUESTS)
    with suppress(batches.Unsettled):  # A large import may hold the change log for a while.
        behind |= seal_batch(CHANGES)
    if not behind and (instruments := metrics.instruments()):
        instruments.seal_time.set_to_current_time()
    return behind


def catch_up() -> None:
    while seal_new_rows():
        pass


def seal_batch(table: SealedTable) -> bool:
    """Returns whether more rows are waiting."""
    newest = chain.head(table)
    seal = chain.following(table, newest)
    settled = batches.settled_id(table.model, seal.after_id)
    new_rows = table.between(seal.after_id, settled, BATCH_ROWS)
    ended, still_open = _streams(table, seal)
    if newest and not new_rows and not ended and still_open == seal.open_streams:
        return False

    seal.rows = [_sealed(row, seal, to_export=True) for row in ended]
    seal.open_streams = still_open
    for row in new_rows:
        is_first_time = row.id > seal.exported_to_id
        if is_first_time and row.in_progress:
            seal.open_streams.append(row.id)
        seal.rows.append(_sealed(row, seal, to_export=is_first_time and not row.in_progress))
        seal.last_id = row.id
    if chain.append(seal) and (unsigned := [row.id for row in seal.rows if not row.genuine]):
        log_event("audit_rows_unsigned", table=table.name, rows=len(unsigned), first_row=unsigned[0])
        metrics.count_audit_fault("row_unsigned")
    return len(new_rows) == BATCH_ROWS


def _streams(table: SealedTable, seal: SealContent) -> tuple[list[StoredRow], list[int]]:
    """Of the streams that were open: the rows of those that are over, and the IDs of the rest."""
    abandoned = abandoned_before() * 1e6
    ended, still_open = [], []
    for row in table.with_ids(seal.open_streams):
        if row.in_progress and row.time > abandoned:
            still_open.append(row.id)
        else:
            ended.append(row)
    return ended, still_open


def _sealed(row: StoredRow, seal: SealContent, *, to_export: bool) -> SealedRow:
    # An abandoned stream of an older version has no signature either.
    return SealedRow.of(row, genuine=row.id <= seal.started_at_id or row.is_signed, to_export=to_export)


def seal_again(table: SealedTable, rows: list[StoredRow]) -> None:
    """For rows that only their own signatures vouch for, so that they no longer need that key."""
    while True:
        seal = _next_seal(table)
        seal.rows = [SealedRow.of(row, genuine=True, to_export=False) for row in rows]
        if chain.append(seal):
            return


def allow_purge(before: datetime) -> None:
    """Says in the chain that older requests may be gone. It comes before any is deleted."""
    limit = round(before.timestamp() * 1e6)
    while (seal := _next_seal(REQUESTS)).purged_before < limit:
        seal.purged_before = limit
        chain.append(seal)


def release_purged_seals(before: datetime) -> int:
    """Says in the chain that the seals of purged requests may be gone, and returns the first that stays."""
    keep_from = _last_expired_seal(before.timestamp()) + 1
    while (seal := _next_seal(REQUESTS)).first_number < keep_from:
        seal.first_number = keep_from
        chain.append(seal)
    return keep_from


def _last_expired_seal(before: float) -> int:
    """Its age counts only once a signature vouches for it, or a forged age would get evidence purged."""
    proven = claimed = 0
    all_expired, previous = True, b""
    for link in chain.oldest_first(REQUESTS, 0):
        if (content := link.content) is None:
            continue
        if content.previous != previous:
            claimed = 0
        all_expired &= max([content.time, *(row.time / 1e6 for row in content.rows)]) < before
        if all_expired:
            claimed = link.number
        if claimed >= content.vouches_from and link.is_signed:
            proven, claimed = claimed, 0
        if not (all_expired or claimed):
            break
        previous = link.hash
    return proven


def has_own_head() -> bool:
    """Whether a seal that this process adds for a purge would be one that the gateway can check."""
    newest = chain.head(REQUESTS)
    return newest is None or newest.is_signed


def _next_seal(table: SealedTable) -> SealContent:
    return chain.following(table, chain.head(table))


def start_over(table: SealedTable) -> None:
    """Gives up the evidence so far, and seals the rows as they are now."""
    while not chain.append(chain.fresh_start(table, chain.head(table))):
        pass
    while seal_batch(table):
        pass
