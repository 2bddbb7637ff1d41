"""One call to one provider, whole or streamed. Whatever goes wrong with it becomes one of our errors."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing, asynccontextmanager, suppress
from typing import Self

from django.conf import settings

from gateway_project import outbound
from gateway_project.errors import GatewayError
from gateway_project.providers.body import ProviderRequest
from gateway_project.providers.failures import ProviderFault, provider_error
from gateway_project.providers.provider import Provider
from gateway_project.providers.reasoning import ReasoningFilter
from gateway_project.providers.reply import ReplyReader
from gateway_project.providers.sse import EventReader

MAX_REPLY_BYTES = 4 * 1024 * 1024
# Each token of a stream comes in an envelope of some 300 bytes.
MAX_STREAM_BYTES = 64 * 1024 * 1024
MAX_ERROR_BYTES = 64 * 1024
END_OF_REPLY_SECONDS = 0.05
ERROR_BODY_SECONDS = 2
# While another provider is waiting its turn. The last one has all the time that is left.
CONNECT_SECONDS = 5
LEAST_SECONDS = 0.1


class Attempt:
    """A context manager: leaving it tells the provider's health how the call went."""

    def __init__(self, provider: Provider, request: ProviderRequest, deadline: float, is_last: bool) -> None:
        """`deadline` is the whole request's, on the event loop's clock."""
        self.request = request
        self._provider = provider
        self._deadline = deadline
        self._is_last = is_last
        cautious = request.model in provider.unmarked_reasoners
        self._reasoning = ReasoningFilter(request.body, cautious=cautious)
        self.reader = ReplyReader(self._reasoning)

    def __enter__(self) -> Self:
        self._provider.health.note_call()
        return self

    def __exit__(self, _kind: object, error: BaseException | None, _frames: object) -> None:
        if isinstance(error, ProviderFault):
            self._provider.health.note_fault()
        elif not isinstance(error, asyncio.CancelledError):
            self._provider.health.note_answer()
        if self._reasoning.found_lone_close:
            self._provider.unmarked_reasoners.add(self.request.model)
        elif error is None:
            self._provider.unmarked_reasoners.discard(self.request.model)

    @property
    def has_fallback(self) -> bool:
        """Whether another provider is waiting, with enough time left to be worth sending it the request."""
        return not self._is_last and asyncio.get_running_loop().time() < self._deadline - LEAST_SECONDS

    async def complete(self) -> bytes:
        async with self._exchange(settings.UPSTREAM_DEADLINE_SECONDS) as reply:
            return await reply.read(MAX_REPLY_BYTES)

    @asynccontextmanager
    async def stream(self) -> AsyncIterator[AsyncIterator[bytes]]:
        """The data of each event. The deadline also covers what the caller does with them."""
        async with (
            self._exchange(settings.GATEWAY_STREAM_STALL_SECONDS) as reply,
            aclosing(_events(reply)) as events,
        ):
            yield events

    @asynccontextmanager
    async def _exchange(self, first_byte_seconds: float) -> AsyncIterator[outbound.Reply]:
        now = asyncio.get_running_loop().time()
        deadline = min(self._deadline, now + self._provider.settings.deadline_seconds)
        connect_seconds = None if self._is_last else CONNECT_SECONDS
        try:
            async with asyncio.timeout_at(min(now + first_byte_seconds, deadline)) as timer:
                reply = await self._provider.endpoint.send("POST", self.request.body, connect_seconds)
                try:
                    if now + first_byte_seconds < deadline:
                        timer.reschedule(deadline)
                    if reply.status != 200:
                        raise provider_error(await _error_body(reply), reply.status, reply.headers)
                    yield reply
                finally:
                    await reply.close()
        except TimeoutError:
            raise ProviderFault("upstream_timeout") from None
        except outbound.OutboundError as error:
            raise _connection_error(error) from None


def _connection_error(error: outbound.OutboundError) -> GatewayError:
    match error:
        case outbound.AddressRefused():
            return ProviderFault("upstream_address_refused")
        case outbound.ReplyTooLarge():
            return GatewayError("upstream_reply_too_large")
        case outbound.ReplyEncoded():
            message = "The model's reply is compressed, which the gateway neither asks for nor reads."
            return GatewayError("upstream_invalid_reply", message, retry=False)
    return ProviderFault("upstream_unreachable")


async def _error_body(reply: outbound.Reply) -> bytes:
    """Without one, the status alone decides."""
    with suppress(TimeoutError, outbound.OutboundError):
        async with asyncio.timeout(ERROR_BODY_SECONDS):
            return await reply.read(MAX_ERROR_BYTES)
    return b""


async def _events(reply: outbound.Reply) -> AsyncGenerator[bytes]:
    """Ends at [DONE] or at the end of the reply. The finish reason, not either of those, shows it whole."""
    reader = EventReader()
    async with aclosing(reply.chunks(MAX_STREAM_BYTES)) as chunks:
        received = await _next_chunk(chunks)
        if received and received.lstrip().startswith(b"{"):  # Plain JSON, as MiniMax sends an error.
            yield await _whole_body(received, chunks)
            return
        while True:
            # Some servers close straight after the last line, without the blank one.
            for data in reader.feed(b"\n\n" if received is None else received):
                if data.strip() == b"[DONE]":
                    await _read_to_end(chunks)
                    return
                yield data
            if received is None:
                return
            received = await _next_chunk(chunks)


async def _next_chunk(chunks: AsyncIterator[bytes]) -> bytes | None:
    async with asyncio.timeout(settings.GATEWAY_STREAM_STALL_SECONDS):
        return await anext(chunks, None)


async def _whole_body(first: bytes, chunks: AsyncIterator[bytes]) -> bytes:
    body = bytearray(first)
    while received := await _next_chunk(chunks):
        body += received
        if len(body) > MAX_REPLY_BYTES:
            raise outbound.ReplyTooLarge
    return bytes(body)


async def _read_to_end(chunks: AsyncIterator[bytes]) -> None:
    """Only a reply that was read to its end leaves its connection for the next call."""
    with suppress(TimeoutError, outbound.OutboundError):
        async with asyncio.timeout(END_OF_REPLY_SECONDS):
            async for _ in chunks:
                pass
