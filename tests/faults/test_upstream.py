import asyncio
import gzip
import socket
import struct

import msgspec
import pytest
from aiohttp import web

from gateway_project.rehearsal.standin import answering, completion
from tests.faults.load import ANSWERED, CLIENTS, Load
from tests.harness.gateway import wait_until
from tests.harness.models import hangs, sends

REPLY = msgspec.json.encode(completion("Hello"))


async def begin(received):
    response = web.StreamResponse(headers={"Content-Type": "application/json"})
    await response.prepare(received.request)
    return response


async def resets(received):
    transport = received.request.transport
    transport.get_extra_info("socket").setsockopt(
        socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0)
    )
    transport.abort()
    return web.Response()


async def resets_half_way(received):
    await (await begin(received)).write(REPLY[:40])
    await asyncio.sleep(0.01)
    return await resets(received)


async def trickles(received):
    response = await begin(received)
    for byte in REPLY:  # Each read is quick, and the whole would take 20 s.
        await response.write(bytes([byte]))
        await asyncio.sleep(0.1)
    return response


async def floods(received):
    response = await begin(received)
    for _ in range(1024):
        await response.write(b" " * 65536)
    await response.write(REPLY)
    return response


FAULTS = {
    "hangs": (hangs, "upstream_timeout"),
    "trickles": (trickles, "upstream_timeout"),
    "resets": (resets, "upstream_unreachable"),
    "resets half way": (resets_half_way, "upstream_unreachable"),
    "sends a huge reply": (floods, "upstream_reply_too_large"),
    "compresses": (
        sends(gzip.compress(b" " * 2**23 + REPLY), headers={"Content-Encoding": "gzip"}),
        "upstream_invalid_reply",
    ),
}


@pytest.fixture(scope="module")
def impatient(start_shared_gateway):
    gateway = start_shared_gateway(UPSTREAM_DEADLINE_SECONDS="1.5")
    yield gateway
    gateway.stop()


@pytest.mark.parametrize("fault", FAULTS)
def test_the_model_misbehaves_and_recovers(impatient, upstream, fault):
    respond, code = FAULTS[fault]
    # With so short a deadline, a busy machine can time out a sound call too.
    with Load(impatient, upstream, {code, "upstream_timeout"}) as load:
        load.wait_for(ANSWERED)
        upstream.respond = respond
        load.wait_for(code, times=CLIENTS)
        upstream.respond = answering()
        load.wait_for(ANSWERED)
    bodies = [received.json["messages"][-1]["content"].split()[-1] for received in upstream.received]
    assert len(bodies) == len(set(bodies))  # No call was sent twice.
    wait_until(lambda: upstream.in_flight == 0)  # And none was left open.
