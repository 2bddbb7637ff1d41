"""All outbound HTTP: only the headers that we name, and no redirects, cookies or compression.

A proxy is used only where one is passed in: the proxy variables of the environment are ignored.
Library exceptions stop here, because the repr of one holds the request's key.
"""

import asyncio
import ipaddress
import socket
import ssl
from collections.abc import AsyncGenerator, Sequence
from typing import Any

import aiohttp
import httpx
from httpx_aiohttp import AiohttpTransport

from gateway_project.environment import IPNetwork

_LIBRARY_ERRORS = (httpx.HTTPError, aiohttp.ClientError, aiohttp.http.HttpProcessingError, OSError)
# How long an idle connection is reused. A call that meets the far end closing it fails, and can't safely be
# sent again, so both are well under the shortest common default, gunicorn's 2 s. TLS makes a new one dearer.
IDLE_SECONDS = {"http": 0.5, "https": 1.5}


class OutboundError(Exception):
    """The exchange failed. It may have been delivered, so it is never retried here."""


class AddressRefused(OutboundError):
    pass


class ReplyTooLarge(OutboundError):
    pass


class ReplyEncoded(OutboundError):
    """We never ask for compression: a few kilobytes of it can unpack to gigabytes."""


class Reply:
    def __init__(self, response: httpx.Response) -> None:
        self._response = response
        self.status = response.status_code
        self.headers = response.headers
        self.headers.encoding = "latin-1"

    async def chunks(self, limit: int) -> AsyncGenerator[bytes]:
        if self.headers.get("content-encoding", "identity").lower() != "identity":
            raise ReplyEncoded
        assert isinstance(self._response.stream, httpx.AsyncByteStream)
        try:
            async for chunk in self._response.stream:
                limit -= len(chunk)
                if limit < 0:
                    raise ReplyTooLarge
                yield chunk
        except _LIBRARY_ERRORS:
            raise OutboundError from None

    async def read(self, limit: int) -> bytes:
        return b"".join([chunk async for chunk in self.chunks(limit)])

    async def close(self) -> None:
        await self._response.aclose()


class Endpoint:
    """One fixed URL and its connections. Callers set their own deadline."""

    def __init__(
        self,
        url: str,
        headers: dict[str, str],
        tls: ssl.SSLContext,
        networks: Sequence[IPNetwork] = (),
        proxy: str = "",
    ) -> None:
        """`networks` limits the addresses that we dial, which with a proxy are the proxy's."""
        self._url = httpx.URL(url)
        self._headers = httpx.Headers({"User-Agent": "pii-gateway", "Accept-Encoding": "identity", **headers})
        self._networks = networks
        idle = IDLE_SECONDS[self._url.scheme]
        connector = aiohttp.TCPConnector(
            limit=0, ssl=tls, keepalive_timeout=idle, socket_factory=self._socket
        )
        session = aiohttp.ClientSession(connector=connector, cookie_jar=aiohttp.DummyCookieJar())
        # The transport alone: a client would only add the cookies, redirects and proxies that we refuse.
        self._transport = AiohttpTransport(
            client=session, verify=tls, proxy=httpx.Proxy(proxy) if proxy else None
        )

    def _socket(self, address_info: Any) -> socket.socket:
        # Checked here because an IP literal never reaches the resolver.
        family, kind, protocol, _, (host, *_) = address_info
        address = ipaddress.ip_address(host)
        if self._networks and not any(address in network for network in self._networks):
            raise _RefusedSocket
        return socket.socket(family, kind, protocol)

    async def send(self, method: str, body: bytes = b"", connect_seconds: float | None = None) -> Reply:
        # As a stream, so that httpx leaves Host and Content-Length to aiohttp, which adds them anyway.
        request = httpx.Request(method, self._url, headers=self._headers, stream=httpx.ByteStream(body))
        request.extensions["timeout"] = {"connect": connect_seconds}
        request.read()
        request.headers.encoding = "ascii"
        try:
            return Reply(await self._transport.handle_async_request(request))
        except _LIBRARY_ERRORS as error:
            refused = getattr(error.__cause__, "errno", None) == _RefusedSocket.ERRNO
            raise (AddressRefused if refused else OutboundError) from None

    async def close(self) -> None:
        await self._transport.aclose()


class _RefusedSocket(OSError):
    """An OSError, so that the connector goes on to the name's other addresses."""

    ERRNO = -1000

    def __init__(self) -> None:
        super().__init__(self.ERRNO, "address not allowed")


def tls_context(ca_bundle: str) -> ssl.SSLContext:
    """Trusts the bundle alone if there is one, and otherwise the public authorities."""
    if ca_bundle:
        return ssl.create_default_context(cafile=ca_bundle)
    return httpx.create_ssl_context(trust_env=False)


def is_usable_bundle(ca_bundle: str) -> bool:
    """Whether `tls_context` will take it. None at all is fine."""
    try:
        if ca_bundle:
            tls_context(ca_bundle)
    except OSError:
        return False
    return True


async def fetch(url: str, limit: int, seconds: float, ca_bundle: str = "") -> bytes:
    """The body of a 200 reply to a GET."""
    # In a thread, since loading the trusted certificates takes tens of milliseconds.
    tls = await asyncio.to_thread(tls_context, ca_bundle)
    endpoint = Endpoint(url, {"Accept": "application/json"}, tls)
    try:
        async with asyncio.timeout(seconds):
            reply = await endpoint.send("GET")
            if reply.status != 200:
                raise OutboundError
            return await reply.read(limit)
    except TimeoutError:
        raise OutboundError from None
    finally:
        await endpoint.close()


def url_scheme(url: str, *, may_log_in: bool = False) -> str | None:
    """None unless it is a URL that we can call. `may_log_in` allows a user and a password in it."""
    try:
        parsed = httpx.URL(url)
    except httpx.InvalidURL:
        return None
    usable = (
        parsed.host
        and (may_log_in or not parsed.userinfo)
        and " " not in url
        and 0 < (parsed.port or 1) < 65536
    )
    return parsed.scheme if usable and parsed.scheme in ("http", "https") else None


def is_safe_url(url: str) -> bool:
    """Whether we can call it, and nobody on the way can read the call: https, or plain http on loopback."""
    scheme = url_scheme(url)
    return scheme == "https" or (scheme == "http" and is_loopback(url))


def is_loopback(url: str) -> bool:
    try:
        host = httpx.URL(url).host
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except (httpx.InvalidURL, ValueError):
        return False
