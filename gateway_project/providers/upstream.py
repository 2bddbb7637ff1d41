"""The call to the model. Its failures become our errors, which name its status but never its text."""

import asyncio
import math
import re
import time
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing, asynccontextmanager, suppress

from django.conf import settings
from django.utils.http import parse_http_date_safe

from gateway_project import outbound
from gateway_project.errors import GatewayError
from gateway_project.providers.sse import EventReader

MAX_REPLY_BYTES = 4 * 1024 * 1024
# Each token of a stream comes in an envelope of some 300 bytes.
MAX_STREAM_BYTES = 64 * 1024 * 1024
END_OF_REPLY_SECONDS = 0.05


class Upstream:
    def __init__(self, endpoint: outbound.Endpoint) -> None:
        self._endpoint = endpoint

    @classmethod
    def from_settings(cls) -> "Upstream":
        name, key = settings.UPSTREAM_AUTH_HEADER, settings.UPSTREAM_API_KEY
        headers = {
            "Content-Type": "application/json",
            name: f"Bearer {key}" if name.lower() == "authorization" else key,
        }
        tls = outbound.tls_context(settings.UPSTREAM_CA_BUNDLE)
        return cls(outbound.Endpoint(settings.UPSTREAM_URL, headers, tls, settings.UPSTREAM_ALLOWED_NETWORKS))

    async def complete(self, body: bytes) -> bytes:
        async with self._exchange(body, settings.UPSTREAM_DEADLINE_SECONDS) as reply:
            return await reply.read(MAX_REPLY_BYTES)

    @asynccontextmanager
    async def stream(self, body: bytes) -> AsyncIterator[AsyncIterator[bytes]]:
        """The data of each event, up to [DONE]. The deadline also covers what the caller does with them."""
        async with (
            self._exchange(body, settings.GATEWAY_STREAM_STALL_SECONDS) as reply,
            aclosing(_events(reply)) as events,
        ):
            yield events

    @asynccontextmanager
    async def _exchange(self, body: bytes, first_byte_seconds: float) -> AsyncIterator[outbound.Reply]:
        deadline = asyncio.get_running_loop().time() + settings.UPSTREAM_DEADLINE_SECONDS
        try:
            async with asyncio.timeout(min(first_byte_seconds, settings.UPSTREAM_DEADLINE_SECONDS)) as timer:
                reply = await self._endpoint.send("POST", body)
                try:
                    if first_byte_seconds < settings.UPSTREAM_DEADLINE_SECONDS:
                        timer.reschedule(deadline)
                    _check_status(reply)
                    yield reply
                finally:
                    await reply.close()
        except TimeoutError:
            raise GatewayError("upstream_timeout") from None
        except outbound.AddressRefused:
            raise GatewayError("upstream_address_refused") from None
        except outbound.ReplyTooLarge:
            raise GatewayError("upstream_reply_too_large") from None
        except outbound.ReplyEncoded:
            message = "The model's reply is compressed, which the gateway neither asks for nor reads."
            raise GatewayError("upstream_invalid_reply", message, retry=False) from None
        except outbound.OutboundError:
            raise GatewayError("upstream_unreachable") from None

    async def close(self) -> None:
        await self._endpoint.close()


async def _events(reply: outbound.Reply) -> AsyncGenerator[bytes]:
    reader = EventReader()
    async with aclosing(reply.chunks(MAX_STREAM_BYTES)) as chunks:
        while True:
            async with asyncio.timeout(settings.GATEWAY_STREAM_STALL_SECONDS):
                received = await anext(chunks, None)
            # Some servers close straight after the last line, without the blank one.
            for data in reader.feed(b"\n\n" if received is None else received):
                if data.strip() == b"[DONE]":
                    await _read_to_end(chunks)
                    return
                yield data
            if received is None:
                # A reset can look like a clean end, so only [DONE] counts as one.
                raise GatewayError("upstream_incomplete")


async def _read_to_end(chunks: AsyncIterator[bytes]) -> None:
    """Only a reply that was read to its end leaves its connection for the next call."""
    with suppress(TimeoutError, outbound.OutboundError):
        async with asyncio.timeout(END_OF_REPLY_SECONDS):
            async for _ in chunks:
                pass


def _check_status(reply: outbound.Reply) -> None:
    status = reply.status
    if status == 429:
        wait = _retry_after(reply.headers.get("retry-after", ""))
        raise GatewayError(
            "upstream_rate_limited", headers={"Retry-After": str(wait)}, upstream_status=status
        )
    if status != 200:
        transient = status >= 500 or status in (408, 409)
        advice = "Try again." if transient else "Check the request's options and the UPSTREAM settings."
        message = f"The model provider answered HTTP {status}. {advice}"
        raise GatewayError("upstream_error", message, retry=transient, upstream_status=status)


def _retry_after(header: str) -> int:
    if re.fullmatch(r"[0-9]{1,9}(\.[0-9]{1,9})?", header):
        seconds = float(header)
    else:
        seconds = (parse_http_date_safe(header) or 0) - time.time()
    return min(max(math.ceil(seconds), 1), 3600)
