"""One API request's way out. Every reply, error or not, leaves through here, after its audit row."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, TypeVar

import msgspec

from gateway_project.audit import metrics
from gateway_project.audit.record import RequestRecord, new_request_id
from gateway_project.audit.writer import AuditUnavailable
from gateway_project.errors import GatewayError
from gateway_project.logs import STDOUT, write_line
from gateway_project.pipeline.wire import ReplyWriter
from gateway_project.server.exchange import Exchange
from gateway_project.server.worker import Worker
from masking.rule import Action

T = TypeVar("T")

LAST_EVENT_SECONDS = 1


class Call:
    def __init__(self, worker: Worker, exchange: Exchange) -> None:
        self.worker = worker
        self.exchange = exchange
        self.record = RequestRecord(new_request_id(), time.time())
        self.has_sent_text = False
        self._stream_writer: ReplyWriter | None = None
        self._began = time.perf_counter()
        self._has_row = False

    def compute(self, size: int, function: Callable[..., T], *args: Any) -> Awaitable[T]:
        """Runs CPU-bound work on `size` bytes of text when it is this caller's turn."""
        return self.worker.turns.run(self.exchange.sender, size, function, *args)

    async def reply(self, body: dict[str, Any]) -> None:
        self.record.status = 200
        await self._last_audit()
        await self.exchange.respond(200, self._headers("application/json"), msgspec.json.encode(body))

    async def open_stream(self, writer: ReplyWriter) -> None:
        self.record.status = 200
        await self._audit()
        # The second header keeps nginx from buffering.
        headers = self._headers("text/event-stream; charset=utf-8") | {"X-Accel-Buffering": "no"}
        self._stream_writer = writer
        await self.exchange.start(200, headers)

    async def close_stream(self, last_events: bytes) -> None:
        await self._last_audit()
        await self.exchange.write(last_events, last=True)

    async def fail(self, error: GatewayError) -> None:
        self.exchange.stop_watching()
        self._note(error)
        try:
            await self._last_audit()
        except GatewayError as unaudited:
            self._note(error := unaudited)
        if self._stream_writer:
            with suppress(TimeoutError):  # The failure may be that the caller has stopped reading.
                async with asyncio.timeout(LAST_EVENT_SECONDS):
                    await self.exchange.write(self._stream_writer.error_events(error), last=True)
        else:
            headers = self._headers("application/json") | error.headers
            await self.exchange.respond(error.status, headers, msgspec.json.encode(error.body()))

    def observe(self) -> None:
        """The request's one log line, and its metrics."""
        record = self.record
        record.total_ms = self._elapsed_ms()
        line = {
            "request_id": record.request_id,
            "tenant_id": record.tenant,
            "rules": [{"id": hit.rule_id, "version": hit.version} for hit in record.rules],
            "masked_count": sum(hit.count for hit in record.rules if hit.action == Action.REPLACE),
            "permission": record.permission,
            "latency_ms": round(record.total_ms, 2),
            "error": record.error or None,
        }
        write_line(STDOUT, line)
        metrics.observe(record)

    def _note(self, error: GatewayError) -> None:
        self.record.error = error.code
        if not self.exchange.started:
            self.record.status = error.status
            self.record.restored, self.record.revealed = {}, False

    async def _last_audit(self) -> None:
        self.record.revealed = bool(self.record.restored)
        await self._audit()

    async def _audit(self) -> None:
        if not self.record.caller:
            return
        self.record.total_ms = self._elapsed_ms()
        write = self.worker.audit.amend if self._has_row else self.worker.audit.commit
        self._has_row = True
        try:
            await write(self.record)
        except AuditUnavailable:
            raise GatewayError("audit_unavailable") from None

    def _headers(self, content_type: str) -> dict[str, str]:
        record = self.record
        return {
            "Content-Type": content_type,
            "Cache-Control": "no-store",
            "X-Request-ID": record.request_id,
            "Server-Timing": f"detection;dur={record.detection_ms:.3f}, "
            f"upstream;dur={record.upstream_ms:.3f}, total;dur={self._elapsed_ms():.3f}",
        }

    def _elapsed_ms(self) -> float:
        return (time.perf_counter() - self._began) * 1000
