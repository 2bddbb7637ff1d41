"""Writes a worker's log lines from a thread, so that a reader who stalls costs lines and never requests."""

import os
import select
import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from gateway_project import logs
from gateway_project.audit import metrics

MAX_WAITING_LINES = 10_000
# After a write, so that a busy worker wakes this thread once for many lines.
GATHER_SECONDS = 0.01
FLUSH_SECONDS = 2


class LogQueue(threading.Thread):
    def __init__(self, descriptor: int) -> None:
        super().__init__(name="log", daemon=True)
        self._descriptor = descriptor
        self._lines: deque[bytes] = deque()
        self._wanted = threading.Event()
        self._closing = False
        self._unreported = 0

    def put(self, line: bytes) -> None:
        if len(self._lines) >= MAX_WAITING_LINES:
            self._drop(1)
            return
        self._lines.append(line)
        if not self._wanted.is_set():
            self._wanted.set()

    def run(self) -> None:
        while not self._closing or self._lines:
            self._wanted.wait()
            self._wanted.clear()
            while self._lines:
                self._write_batch()
            time.sleep(GATHER_SECONDS)

    def close(self) -> None:
        self._closing = True
        self._wanted.set()
        self.join(FLUSH_SECONDS)

    def _write_batch(self) -> None:
        # A pipe keeps a write of this size whole, so the lines of several workers don't mix.
        batch = self._lines.popleft()
        while self._lines and len(batch) + len(self._lines[0]) <= select.PIPE_BUF:
            batch += self._lines.popleft()
        with suppress(OSError):
            while batch:
                batch = batch[os.write(self._descriptor, batch) :]
        if batch:
            self._drop(batch.count(b"\n"))
        elif self._unreported and not self._lines:
            dropped, self._unreported = self._unreported, 0
            logs.log_event("log_lines_dropped", count=dropped, descriptor=self._descriptor)

    def _drop(self, count: int) -> None:
        self._unreported += count
        metrics.count_dropped_log_lines(count)


@contextmanager
def queued_logs() -> Iterator[None]:
    queues = {descriptor: LogQueue(descriptor) for descriptor in (logs.STDOUT, logs.STDERR)}
    for descriptor, queue in queues.items():
        queue.start()
        logs.sinks[descriptor] = queue.put
    try:
        yield
    finally:
        for queue in queues.values():
            queue.close()
