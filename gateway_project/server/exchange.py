"""One HTTP exchange over ASGI: a capped body in memory, a watch on the connection, and the reply."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from typing import Any, Self

from django.conf import settings

from gateway_project.errors import GatewayError
from gateway_project.server.capacity import Capacity

Scope = dict[str, Any]
Receive = Callable[[], Awaitable[Mapping[str, Any]]]
Send = Callable[[Mapping[str, Any]], Awaitable[None]]


class Exchange:
    """A context manager: leaving it gives back the capacity that the body took."""

    def __init__(self, scope: Scope, receive: Receive, send: Send) -> None:
        task = asyncio.current_task()
        assert task
        self.task = task
        self.scope = scope
        self.sender = ""  # Whose share of the worker this takes. Set before the body is read.
        self.started = False
        self.disconnected = False
        self._receive = receive
        self._send = send
        self._watcher: asyncio.Task[None] | None = None
        self._taken: tuple[Capacity, int] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop_watching()
        if self._taken:
            capacity, size = self._taken
            capacity.give_back(self.sender, size)

    async def read_body(self, limit: int, capacity: Capacity) -> bytes:
        headers = dict(self.scope["headers"])
        expected = int(headers.get(b"content-length", 0))  # A chunked body counts as it arrives.
        if expected > limit:
            raise GatewayError("request_too_large")
        capacity.take(self.sender, expected)
        self._taken = capacity, expected
        try:
            async with asyncio.timeout(settings.GATEWAY_READ_TIMEOUT_SECONDS):
                body = await self._read(limit, chunked=not expected)
        except TimeoutError:
            raise GatewayError("request_timeout", headers={"Connection": "close"}) from None
        return body

    def hold(self, size: int) -> None:
        """Changes the memory that this request counts for, or refuses it if that doesn't fit."""
        assert self._taken
        capacity, before = self._taken
        capacity.resize(self.sender, before, size)
        self._taken = capacity, size

    async def _read(self, limit: int, chunked: bool) -> bytes:
        body = bytearray()
        while True:
            message = await self._receive()
            if message["type"] == "http.disconnect":
                raise GatewayError("client_disconnected")
            body += message.get("body", b"")
            if len(body) > limit:
                raise GatewayError("request_too_large")
            if chunked:
                self.hold(len(body))
            if not message.get("more_body"):
                return bytes(body)

    def cancel_on_disconnect(self) -> None:
        self._watcher = asyncio.create_task(self._watch())

    async def _watch(self) -> None:
        await self._receive()  # After the body, the only message left is the disconnect.
        self.disconnected = True
        self.task.cancel()

    def stop_watching(self) -> None:
        if self._watcher:
            self._watcher.cancel()
            self._watcher = None

    async def respond(self, status: int, headers: dict[str, str], body: bytes) -> None:
        await self.start(status, headers | {"Content-Length": str(len(body))})
        await self.write(body, last=True)

    async def start(self, status: int, headers: dict[str, str]) -> None:
        self.started = True
        if not self._taken and b"expect" in dict(self.scope["headers"]):
            # The sender waits to be asked for its body, and whatever it sent next would be read as that body.
            headers = headers | {"Connection": "close"}
        encoded = [(name.encode(), value.encode()) for name, value in headers.items()]
        await self._send({"type": "http.response.start", "status": status, "headers": encoded})

    async def write(self, data: bytes, *, last: bool = False) -> None:
        await self._send({"type": "http.response.body", "body": data, "more_body": not last})
