"""HTTP as unusual clients speak it, on a real socket."""

import asyncio
import inspect
import json
import re
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

from uvicorn import Config
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol
from uvicorn.server import ServerState

from gateway_project.rehearsal.standin import answering
from gateway_project.server.protocol import GuardedProtocol
from tests.harness.gateway import chat_body, wait_until
from tests.harness.sockets import connect, head


def statuses(connection):
    with connection.makefile("rb") as received:
        return re.findall(rb"HTTP/1.1 (\d{3})", received.read())


def test_uvicorn_still_calls_the_private_hook_that_we_override():
    handler = inspect.getsource(HttpToolsProtocol.data_received).partition("HttpParserUpgrade")[2]
    assert "self._unsupported_upgrade_warning()" in handler


def test_the_unread_body_of_a_refused_request_is_let_go():
    async def refuse(_scope, _receive, send):
        await send({"type": "http.response.start", "status": 401, "headers": [(b"content-length", b"0")]})
        await send({"type": "http.response.body"})

    async def held_after_the_refusal():
        protocol = GuardedProtocol(Config(refuse, log_config=None), ServerState(), {})
        async with await asyncio.get_running_loop().create_server(lambda: protocol, "127.0.0.1") as server:
            reader, writer = await asyncio.open_connection(*server.sockets[0].getsockname())
            writer.write(b"POST / HTTP/1.1\r\nContent-Length: 5000\r\n\r\n" + b"x" * 4000)
            assert b"401" in await reader.readline()
            protocol.transport.close()
            writer.close()
            await writer.wait_closed()
        return protocol.cycle.body

    assert asyncio.run(held_after_the_refusal()) == b""


def test_a_request_that_is_pipelined_behind_a_large_body_is_served(gateway, upstream):
    body = json.dumps(chat_body("hi")) + " " * 70_000
    with connect(gateway, head(gateway, f"Content-Length: {len(body)}") + body + "GET /heal") as connection:
        wait_until(lambda: upstream.received)
        connection.sendall(b"thz HTTP/1.1\r\nConnection: close\r\n\r\n")
        assert statuses(connection) == [b"200", b"200"]


def test_refusing_a_body_that_was_only_announced_closes_the_connection(gateway):
    with connect(gateway, head(gateway, "Content-Length: 2000000", "Expect: 100-continue")) as connection:
        connection.settimeout(10)  # Less than the read time-out, which would close it too.
        assert statuses(connection) == [b"413"]


def test_small_chunked_bodies_that_come_late_hold_only_their_own_size(gateway):
    body = json.dumps(chat_body("hi"))
    opening = head(gateway, "Transfer-Encoding: chunked", "Connection: close")
    with ExitStack() as stack:
        waiting = [stack.enter_context(connect(gateway, opening)) for _ in range(120)]
        assert gateway.post("hi").status_code == 200
        for connection in waiting:
            connection.sendall(f"{len(body):x}\r\n{body}\r\n0\r\n\r\n".encode())
        assert [statuses(connection) for connection in waiting] == [[b"200"]] * 120


def test_a_hang_up_lets_calls_finish_with_their_audit_rows(start_gateway, upstream):
    inherited = signal.signal(signal.SIGHUP, signal.SIG_DFL)  # The suite itself may run under nohup.
    try:
        gateway = start_gateway()
    finally:
        signal.signal(signal.SIGHUP, inherited)
    upstream.respond = answering(delay=1)
    with ThreadPoolExecutor() as pool:
        call = pool.submit(gateway.post, "hi")
        wait_until(lambda: upstream.in_flight)
        gateway.process.send_signal(signal.SIGHUP)
    assert call.result().status_code == 200 and gateway.process.wait(30) == 0
    assert list(gateway.audit_rows()) == [call.result().headers["x-request-id"]]
