"""The way to a provider: through a proxy, and over connections that are still good."""

import asyncio
import socket
import ssl
import time

import pytest
import trustme

from gateway_project import outbound
from gateway_project.rehearsal.standin import StandIn, answering
from tests.gateway_project.api.support import ask
from tests.harness.gateway import error_of
from tests.harness.models import TICKET, echo
from tests.harness.proxy import forward_proxy


@pytest.fixture
def proxy(tmp_path):
    with forward_proxy(tmp_path) as running:
        yield running


def test_calls_go_through_the_proxy_in_a_tunnel_and_never_round_it(start_gateway, proxy, tmp_path):
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(bundle := str(tmp_path / "ca.pem"))

    with StandIn(answering(echo), tls=tls) as model:
        gateway = start_gateway(
            UPSTREAM_URL=model.url,
            UPSTREAM_CA_BUNDLE=bundle,
            UPSTREAM_PROXY=proxy.url,
            UPSTREAM_ALLOWED_NETWORKS="127.0.0.1/32",
            GATEWAY_STREAMING="true",
        )
        assert [ask(gateway, mode, TICKET).text for mode in ("chat", "chat stream")] == [TICKET] * 2
        proxy.process.kill()
        proxy.process.wait()
        assert error_of(gateway.post(TICKET)) == (502, "upstream_unreachable")

    assert f"CONNECT {model.origin.removeprefix('https://')}" in proxy.log()
    assert "/v1/chat" not in proxy.log() and proxy.password not in gateway.log()
    assert ["proxy-authorization" in received.headers for received in model.received] == [False, False]


def test_the_allowed_networks_apply_to_the_proxys_address(start_gateway, upstream, proxy):
    # The provider's own address is allowed, and the proxy's is not.
    url = upstream.url.replace("127.0.0.1", "127.0.0.2")
    gateway = start_gateway(
        UPSTREAM_URL=url, UPSTREAM_PROXY=proxy.url, UPSTREAM_ALLOWED_NETWORKS="127.0.0.2/32"
    )

    assert error_of(gateway.post(TICKET)) == (502, "upstream_address_refused")
    assert "/v1/chat" not in proxy.log()


def test_connecting_has_a_limit_of_its_own():
    async def call(port):
        endpoint = outbound.Endpoint(f"https://127.0.0.1:{port}/", {}, ssl.create_default_context())
        try:
            await asyncio.wait_for(endpoint.send("POST", b"{}", connect_seconds=0.1), 30)
        finally:
            await endpoint.close()

    with socket.create_server(("127.0.0.1", 0)) as silent, pytest.raises(outbound.OutboundError):
        asyncio.run(call(silent.getsockname()[1]))


def test_a_connection_that_has_been_idle_for_a_second_is_not_reused(gateway, upstream):
    ports = []

    def note_port(received):
        ports.append(received.request.transport.get_extra_info("peername")[1])
        return "Hello"

    upstream.respond = answering(note_port)
    gateway.post(TICKET)
    time.sleep(1)
    for _ in range(20):
        gateway.post(TICKET)

    assert ports[0] not in ports[1:]
    assert len(set(ports)) < 20
