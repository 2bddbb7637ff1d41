"""A stand-in for the model, on loopback. It is no model: it fills a template with the placeholders it saw."""

import asyncio
import threading
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass
from typing import Any, Self

import msgspec
import uvloop
from aiohttp import web

from masking.compact import CODE
from masking.placeholders import PLACEHOLDER

MODEL = "stand-in"
LABEL = "[stand-in model]"
USAGE = {"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0}


@dataclass
class Received:
    """A request as it arrived."""

    path: str
    headers: dict[str, str]
    body: bytes
    request: web.BaseRequest

    @property
    def json(self) -> Any:
        return msgspec.json.decode(self.body)


Responder = Callable[[Received], Awaitable[web.StreamResponse]]


def draft(received: Received) -> str:
    text = received.body.decode()
    # One form at a time: searching for either takes over a millisecond on 32 KB, and would skew a load test.
    placeholders = list(dict.fromkeys(PLACEHOLDER.findall(text) or CODE.findall(text)))[:8]
    details = "、".join(placeholders) or "（无）"
    return f"{LABEL} 您好，您的订单已处理完毕。我们登记的信息是：{details}。如有疑问请回复本短信。"


def completion(text: str, finish_reason: str = "stop") -> dict[str, Any]:
    choice = {"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": finish_reason}
    return {"id": MODEL, "object": "chat.completion", "model": MODEL, "choices": [choice], "usage": USAGE}


def event(delta: dict[str, Any], finish_reason: str | None = None) -> bytes:
    choice = {"index": 0, "delta": delta, "finish_reason": finish_reason}
    return b"data: %b\n\n" % msgspec.json.encode({"object": "chat.completion.chunk", "choices": [choice]})


def events(text: str, size: int = 6) -> list[bytes]:
    pieces = [event({"content": text[start : start + size]}) for start in range(0, len(text), size)]
    usage = b"data: %b\n\n" % msgspec.json.encode({"choices": [], "usage": USAGE})
    return [*pieces, event({}, "stop"), usage, b"data: [DONE]\n\n"]


async def send_stream(received: Received, pieces: Iterable[bytes], pause: float = 0) -> web.StreamResponse:
    response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
    await response.prepare(received.request)
    for piece in pieces:
        await response.write(piece)
        await asyncio.sleep(pause)
    return response


def answering(write: Callable[[Received], str] = draft, delay: float = 0, pause: float = 0) -> Responder:
    """Answers with `write`'s text after `delay`, and in a stream waits `pause` after each event."""

    async def respond(received: Received) -> web.StreamResponse:
        if delay:
            await asyncio.sleep(delay)
        if received.json.get("stream"):
            return await send_stream(received, events(write(received)), pause)
        body = msgspec.json.encode(completion(write(received)))
        return web.Response(body=body, content_type="application/json")

    return respond


class StandIn:
    """A context manager that serves from a thread of its own. `respond` can be replaced while it runs."""

    def __init__(self, respond: Responder | None = None, *, record: bool = True, tls: Any = None) -> None:
        self.respond = respond or answering()
        self.record = record
        self.received: list[Received] = []
        self.in_flight = 0
        self._tls = tls
        self._loop = uvloop.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="stand-in", daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        asyncio.run_coroutine_threadsafe(self._start(), self._loop).result()
        return self

    def __exit__(self, *_: object) -> None:
        asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _start(self) -> None:
        server = web.Server(self._handle, handler_cancellation=True, access_log=None)
        self._runner = web.ServerRunner(server, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0, backlog=4096, ssl_context=self._tls).start()
        self.origin = f"{'https' if self._tls else 'http'}://127.0.0.1:{self._runner.addresses[0][1]}"
        self.url = f"{self.origin}/v1/chat/completions"

    async def _handle(self, request: web.BaseRequest) -> web.StreamResponse:
        headers = {name.lower(): value for name, value in request.headers.items()}
        received = Received(request.path_qs, headers, await request.content.read(), request)
        if self.record:
            self.received.append(received)
        self.in_flight += 1
        try:
            return await self.respond(received)
        finally:
            self.in_flight -= 1
