"""Commits audit rows in groups, on a thread of its own.

- `commit` returns only once its row is durable, and otherwise raises within COMMIT_SECONDS.
- A row that can't be written waits in memory, and is tried again until it can. That retry is also how
  the writer learns that the database is back.
- A row that the database refuses fails its own request only.
"""

import asyncio
import queue
import threading
from contextlib import suppress
from itertools import chain, islice

from msgspec.structs import replace

from gateway_project.audit import metrics
from gateway_project.audit.record import AUDIT_UNAVAILABLE, RequestRecord
from gateway_project.audit.storage.store import BadRow, Store
from gateway_project.logs import log_event, log_exception

COMMIT_SECONDS = 5.0
RETRY_SECONDS = 0.25
GROUP_ROWS = 500
BACKLOG_ROWS = 20_000

Waiter = asyncio.Future[bool]
QueuedRow = tuple[RequestRecord, Waiter | None]


class AuditUnavailable(Exception):
    """The row is not committed, so the request must not be answered."""


class AuditWriter:
    def __init__(self) -> None:
        self.healthy = True
        self._this_turn: list[QueuedRow] = []
        self._queue: queue.SimpleQueue[list[QueuedRow]] = queue.SimpleQueue()
        self._unwritten: dict[str, RequestRecord] = {}
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._run, name="audit-writer", daemon=True)

    def start(self) -> None:
        metrics.instruments()  # Built once, before two threads can race to do it.
        self._thread.start()

    def close(self) -> None:
        """Writes what is queued, if the database lets it."""
        self._closing.set()
        self._queue.put([])
        self._thread.join(COMMIT_SECONDS)

    async def commit(self, record: RequestRecord) -> None:
        in_progress = record.streamed and not record.error
        if not (self.healthy and await self._written(replace(record, in_progress=in_progress))):
            # The caller gets no answer, and the row must say so whenever it does get written.
            error = record.error or AUDIT_UNAVAILABLE
            self.submit(replace(record, status=503, error=error, revealed=False, restored={}))
            raise AuditUnavailable

    async def amend(self, record: RequestRecord) -> None:
        """Records how a stream ended. Its text has left already, so a failure only delays the amendment."""
        if self.healthy:
            await self._written(replace(record))
        else:
            self.submit(record)

    def submit(self, record: RequestRecord) -> None:
        # Few requests can have reached the model once the writer is failing, so those always have room.
        if record.upstream_called or self._queue.qsize() + len(self._unwritten) < BACKLOG_ROWS:
            self._queue.put([(replace(record), None)])
        else:
            metrics.count_audit_fault("row_dropped")

    async def _written(self, record: RequestRecord) -> bool:
        loop = asyncio.get_running_loop()
        waiter = loop.create_future()
        # Handed over when this turn of the loop ends, which an idle loop does at once. A busy one makes
        # large groups that way, and does not lose the GIL to the writer after every request.
        if not self._this_turn:
            loop.call_soon(self._hand_over)
        self._this_turn.append((record, waiter))
        timer = loop.call_later(COMMIT_SECONDS, self._give_up, waiter)
        try:
            return bool(await waiter)
        finally:
            timer.cancel()

    def _hand_over(self) -> None:
        entries, self._this_turn = self._this_turn, []
        self._queue.put(entries)

    def _give_up(self, waiter: Waiter) -> None:
        if not waiter.done():
            self._fail(TimeoutError())
            waiter.set_result(False)
            self._queue.put([])  # Should the write have just ended, another round restores `healthy`.

    def _run(self) -> None:
        store = Store()
        while True:
            last_round = self._closing.is_set()
            waiters = self._collect(block=not self._unwritten and not last_round)
            try:
                refused = self._write_all(store)
            except Exception as error:
                self._fail(error)
                _wake([(waiter, False) for _, waiter in waiters])
                self._closing.wait(RETRY_SECONDS)
            else:
                if not self.healthy:
                    self.healthy = True
                    log_event("audit_recovered")
                _wake([(waiter, request_id not in refused) for request_id, waiter in waiters])
            if last_round:
                break
        store.close()
        if self._unwritten:
            log_event("audit_rows_lost", rows=len(self._unwritten))

    def _collect(self, block: bool) -> list[tuple[str, Waiter]]:
        items = [self._queue.get()] if block else []
        items += [self._queue.get() for _ in range(self._queue.qsize())]
        waiters = []
        for record, waiter in chain.from_iterable(items):
            self._unwritten[record.request_id] = record
            if waiter is not None:
                waiters.append((record.request_id, waiter))
        return waiters

    def _write_all(self, store: Store) -> set[str]:
        refused = set()
        while group := list(islice(self._unwritten.values(), GROUP_ROWS)):
            refused |= _write_group(store, group)
            for record in group:
                del self._unwritten[record.request_id]
        return refused

    def _fail(self, error: Exception) -> None:
        metrics.count_audit_fault("write_failed")
        if self.healthy:
            self.healthy = False
            log_exception("audit_write_failed", error)


def _write_group(store: Store, group: list[RequestRecord]) -> set[str]:
    """Halves a refused group until the bad rows stand alone, and returns their request IDs."""
    try:
        store.write(group)
    except BadRow as error:
        if middle := len(group) // 2:
            return _write_group(store, group[:middle]) | _write_group(store, group[middle:])
        (bad,) = group
        # If even this is refused, the fault is the database's, and the writer stops being healthy.
        store.write([_bare(bad)])
        metrics.count_audit_fault("row_refused")
        log_exception("audit_row_refused", error.__cause__, request_id=bad.request_id)
        return {bad.request_id}
    return set()


def _bare(record: RequestRecord) -> RequestRecord:
    """What stands in for a row that the database refuses."""
    names = {name: ascii(getattr(record, name))[1:-1][:100] for name in ("tenant", "caller", "entry_point")}
    return replace(
        RequestRecord(record.request_id, record.time, status=503, error=AUDIT_UNAVAILABLE),
        upstream_called=bool(record.upstream_called),
        subject_hash=record.subject_hash,
        ticket_hash=record.ticket_hash,
        **names,
    )


def _wake(results: list[tuple[Waiter, bool]]) -> None:
    """One call into the event loop for the whole group."""

    def resolve() -> None:
        for waiter, written in results:
            if not waiter.done():
                waiter.set_result(written)

    if results:
        with suppress(RuntimeError):  # The loop has closed.
            results[0][0].get_loop().call_soon_threadsafe(resolve)
