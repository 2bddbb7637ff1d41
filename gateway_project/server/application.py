"""One worker process: the API on the event loop, and Django's pages in a few threads beside it."""

import asyncio
import gc
import sys
from collections.abc import Awaitable, Callable, Mapping
from contextlib import closing, suppress
from io import BytesIO
from typing import Any

import msgspec
from a2wsgi import WSGIMiddleware
from django.conf import settings
from django.core.handlers.asgi import ASGIRequest
from django.core.handlers.wsgi import WSGIHandler
from django.db import Error, connection

from gateway_project.audit.metrics import metrics_view
from gateway_project.audit.writer import AuditWriter
from gateway_project.errors import GatewayError
from gateway_project.providers.upstream import Upstream
from gateway_project.server.background import Background
from gateway_project.server.capacity import Capacity
from gateway_project.server.exchange import Exchange, Receive, Scope, Send
from gateway_project.server.jobs import jobs_of
from gateway_project.server.log_queue import queued_logs
from gateway_project.server.worker import Worker
from rules.releases import nodes

OPERATIONAL_PATHS = ("/healthz", "/readyz", "/metrics", "/openapi.json")
PAGE_PREFIXES = ("/admin", "/static/", "/i18n/", "/favicon.ico")
PAGE_THREADS = 4


class Application:
    _worker: Worker

    def __init__(
        self, handle_api: Callable[[Worker, Exchange], Awaitable[None]], openapi: Callable[[], dict[str, Any]]
    ) -> None:
        self._handle_api = handle_api
        self._openapi = openapi
        # Django's own ASGI handler would spool a large upload to disk, and buffer a streamed export.
        self._pages: Any = WSGIMiddleware(WSGIHandler(), workers=PAGE_THREADS)  # type: ignore[arg-type]
        # Apart from the API's, because anyone can post to the log-in page.
        self._page_capacity = Capacity(256, 4 * settings.DATA_UPLOAD_MAX_MEMORY_SIZE)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            with queued_logs():
                await self._live(receive, send)
            await send({"type": "lifespan.shutdown.complete"})
            return
        path = scope["path"]
        with Exchange(scope, receive, send) as exchange:
            if path in OPERATIONAL_PATHS:
                await self._operational(exchange)
            elif path == "/" or path.startswith(PAGE_PREFIXES):
                await self._page(exchange, send)
            else:
                await self._handle_api(self._worker, exchange)

    async def _live(self, receive: Receive, send: Send) -> None:
        await receive()
        # At the default 5 ms, a busy event loop starves the audit writer, and a scan starves the loop.
        sys.setswitchinterval(0.0001)
        audit = AuditWriter()
        audit.start()
        self._worker = Worker(Upstream.from_settings(), audit)
        background = Background(jobs_of(self._worker))
        background.start()
        # What start-up built lives for good, so no collection needs to walk it again.
        gc.freeze()
        gc.set_threshold(20_000, 10, 10)
        await send({"type": "lifespan.startup.complete"})

        await receive()
        # Requests cut off by the shutdown deadline still write their rows and say so to their callers.
        if unfinished := {task for task in asyncio.all_tasks() if task.cancelling()}:
            await asyncio.wait(unfinished, timeout=5)
        await self._worker.upstream.close()
        # The audit first, so that the jobs' last run seals its last rows.
        for step in (audit.close, background.stop, _leave):
            await asyncio.to_thread(step)

    async def _operational(self, exchange: Exchange) -> None:
        """Not pages: monitors come by IP address, and matter most when the pages are stuck."""
        path = exchange.scope["path"]
        if exchange.scope["method"] not in ("GET", "HEAD"):
            await _respond(exchange, 405, GatewayError("method_not_allowed").body(), Allow="GET, HEAD")
        elif path == "/healthz":
            await _respond(exchange, 200, {"status": "ok"})
        elif path == "/readyz":
            checks = {"rules": self._worker.release is not None, "audit": self._worker.audit.healthy}
            status, word = (200, "ok") if all(checks.values()) else (503, "unavailable")
            await _respond(exchange, status, {"status": word, **checks})
        elif path == "/metrics":
            reply = await asyncio.to_thread(metrics_view, ASGIRequest(exchange.scope, BytesIO()))
            await exchange.respond(reply.status_code, dict(reply.headers), reply.content)
        else:
            await _respond(exchange, 200, self._openapi())

    async def _page(self, exchange: Exchange, send: Send) -> None:
        exchange.sender = (exchange.scope["client"] or [""])[0]
        try:
            # Read here, so that a slow sender never holds one of the few threads.
            body = await exchange.read_body(settings.DATA_UPLOAD_MAX_MEMORY_SIZE, self._page_capacity)
        except GatewayError as error:
            text = "The upload is too large. Send at most 16 MiB." if error.status == 413 else error.message
            await exchange.respond(
                error.status, {"Content-Type": "text/plain"} | error.headers, text.encode()
            )
            return

        async def receive_body() -> Mapping[str, Any]:
            return {"type": "http.request", "body": body}

        # WSGI can't tell X_Forwarded_Proto from X-Forwarded-Proto, and a proxy replaces only the second.
        headers = [(name, value) for name, value in exchange.scope["headers"] if b"_" not in name]
        await self._pages(exchange.scope | {"headers": headers}, receive_body, send)


def _leave() -> None:
    """A node that stays on the list holds back the next upgrade's rules until its entry has expired."""
    with suppress(Error), closing(connection):
        nodes.leave()


async def _respond(exchange: Exchange, status: int, body: dict[str, Any], **headers: str) -> None:
    headers |= {"Content-Type": "application/json", "Cache-Control": "no-store"}
    await exchange.respond(status, headers, msgspec.json.encode(body))
