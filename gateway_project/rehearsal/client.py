"""The one client of our own API, for the demo, the load test, the model check and go-live."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any, Self

import msgspec
import uvloop
from django.conf import settings

from gateway_project import outbound

MAX_ANSWER_BYTES = 64 * 1024 * 1024
# Beyond the gateway's own deadline, so that its error arrives before we give up.
PATIENCE_SECONDS = 10


@dataclass(repr=False)
class Answer:
    """A chat completion, whole or streamed, or an error."""

    status: int
    headers: dict[str, str]
    body: str
    seconds: float = 0.0

    @property
    def request_id(self) -> str:
        return self.headers.get("x-request-id", "")

    @property
    def is_stream(self) -> bool:
        return self.headers.get("content-type", "").startswith("text/event-stream")

    @property
    def pieces(self) -> list[str]:
        """The text of each chunk. A whole reply is one."""
        choices = [choice for event in self._events() for choice in event.get("choices", [])]
        texts = ((choice.get("message") or choice.get("delta") or {}).get("content") for choice in choices)
        return list(filter(None, texts))

    @property
    def text(self) -> str:
        return "".join(self.pieces)

    @property
    def error(self) -> dict[str, Any]:
        return self._field("error")

    @property
    def usage(self) -> dict[str, Any]:
        return self._field("usage")

    @property
    def outcome(self) -> str:
        return f"{self.status} {self.error.get('code', '')}".strip()

    def _field(self, name: str) -> dict[str, Any]:
        return next((event[name] for event in self._events() if event.get(name)), {})

    def _events(self) -> list[dict[str, Any]]:
        if not self.is_stream:
            return [msgspec.json.decode(self.body)]
        lines = [line.removeprefix("data: ") for line in self.body.split("\n") if line.startswith("data: {")]
        return list(map(msgspec.json.decode, lines))


OnProgress = Callable[[Answer], None]


class GatewayClient:
    """An async context manager that keeps its connections open. `url` may include the API's path."""

    def __init__(self, url: str, key: str) -> None:
        origin = url.rstrip("/").removesuffix("/chat/completions").removesuffix("/v1")
        headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}
        self._endpoint = outbound.Endpoint(f"{origin}/v1/chat/completions", headers, _public_authorities())

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._endpoint.close()

    async def ask(self, body: bytes | dict[str, Any], on_progress: OnProgress | None = None) -> Answer:
        """`on_progress` gets the answer so far, in whole lines. Raises OutboundError or TimeoutError."""
        began = time.perf_counter()
        async with asyncio.timeout(settings.UPSTREAM_DEADLINE_SECONDS + PATIENCE_SECONDS):
            reply = await self._endpoint.send(
                "POST", body if isinstance(body, bytes) else msgspec.json.encode(body)
            )
            answer, received = Answer(reply.status, dict(reply.headers), ""), bytearray()
            try:
                async for chunk in reply.chunks(MAX_ANSWER_BYTES):
                    received += chunk
                    if on_progress and answer.is_stream:
                        answer.body = received[: received.rfind(b"\n") + 1].decode()
                        on_progress(answer)
            finally:
                await reply.close()
        answer.body, answer.seconds = received.decode(errors="replace"), time.perf_counter() - began
        return answer


def ask_once(url: str, key: str, body: dict[str, Any], on_progress: OnProgress | None = None) -> Answer:
    """One request, from code that is not async."""

    async def ask() -> Answer:
        async with GatewayClient(url, key) as client:
            return await client.ask(body, on_progress)

    return uvloop.run(ask())


@cache
def _public_authorities() -> Any:
    """Loading the certificates takes longer than a hundred requests."""
    return outbound.tls_context("")
