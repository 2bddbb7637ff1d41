import os

from gateway_project import logs
from gateway_project.server import log_queue
from tests.harness.gateway import wait_until


def test_a_stalled_reader_costs_lines_that_are_counted_and_never_blocks(monkeypatch):
    events = []
    monkeypatch.setattr(logs, "log_event", lambda event, **fields: events.append((event, fields["count"])))
    monkeypatch.setattr(log_queue, "MAX_WAITING_LINES", 100)
    reading, writing = os.pipe()
    queue = log_queue.LogQueue(writing)
    queue.start()
    line, total = b"x" * 999 + b"\n", 1000

    for _ in range(total):
        queue.put(line)  # Far more than a pipe holds, with nobody reading.

    os.set_blocking(reading, False)
    with os.fdopen(reading, "rb") as reader, os.fdopen(writing, "wb"):
        received = bytearray()
        wait_until(lambda: received.extend(reader.read() or b"") or events)
        queue.close()
        received.extend(reader.read() or b"")
    assert {event for event, _ in events} == {"log_lines_dropped"}
    assert received == line * (total - sum(count for _, count in events))
