"""uvicorn's HTTP protocol, with limits on slow, idle and oversized request heads, and a gentler stop.

This is the only module that relies on uvicorn's internals, so uvicorn's version has an upper bound.
"""

import asyncio
import socket
import sys

import httptools
from django.conf import settings
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

MAX_HEAD_BYTES = 64 * 1024
UNREAD_REPLY_MILLISECONDS = 120_000
# Longer than deploy/nginx.conf keeps an idle connection.
IDLE_GRACE_SECONDS = 1.5


class GuardedProtocol(HttpToolsProtocol):
    _timer: asyncio.TimerHandle | None = None
    _head_bytes: int | None = None  # None outside a request's head.
    _declining_upgrade = False
    _ended_a_request = False
    _received = b""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        if hasattr(socket, "TCP_USER_TIMEOUT"):
            # Otherwise a caller who never reads keeps its connection, and our buffer, for good.
            sock = transport.get_extra_info("socket")
            sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, UNREAD_REPLY_MILLISECONDS)
        self._expect_request()

    def connection_lost(self, exc: Exception | None) -> None:
        self._stop_timer()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        self._received, self._ended_a_request = data, False
        super().data_received(data)
        self._received = b""
        # After a pipelined request, most of this data was that request's, and not the next one's head.
        if self._head_bytes is not None and not self._ended_a_request:
            self._head_bytes += len(data)
            if self._head_bytes > MAX_HEAD_BYTES:
                self.send_400_response("The request's headers are larger than 64 KiB.")
        if self.cycle is None or self.cycle.response_complete:
            self._expect_request()

    def on_message_begin(self) -> None:
        super().on_message_begin()
        self._head_bytes = 0

    def on_headers_complete(self) -> None:
        self._head_bytes = None
        self._declining_upgrade = self.parser.should_upgrade() and b"upgrade" in dict(self.headers)
        if not self._declining_upgrade:
            self._stop_timer()
            super().on_headers_complete()

    def on_message_complete(self) -> None:
        self._ended_a_request = True
        if not self._declining_upgrade:
            super().on_message_complete()

    def on_response_complete(self) -> None:
        # The part of a refused body that had arrived would otherwise stay for as long as the connection.
        if self.cycle.response_complete:
            self.cycle.body = bytearray()
        super().on_response_complete()

    def _unsupported_upgrade_warning(self) -> None:
        """Java's HttpClient offers HTTP/2 by default, and the parser then skips the body.

        So the request is parsed again without the offer.
        """
        stopped = sys.exception()
        if self._declining_upgrade and stopped:
            headers = [b"%b: %b" % header for header in self.headers if header[0] != b"upgrade"]
            start = b"%b %b HTTP/1.1" % (self.parser.get_method(), self.url)
            self.parser = httptools.HttpRequestParser(self)
            self.data_received(b"\r\n".join([start, *headers, b"", self._received[stopped.args[0] :]]))

    def shutdown(self) -> None:
        """Closing an idle connection at once would drop a request that is already on its way."""
        self.retire(within=IDLE_GRACE_SECONDS)
        self.loop.call_later(IDLE_GRACE_SECONDS, super().shutdown)

    def _expect_request(self) -> None:
        if self._timer is None:
            self._timer = self.loop.call_later(settings.GATEWAY_READ_TIMEOUT_SECONDS, self.transport.close)

    def _stop_timer(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None
