"""What the gateway adds before a stream's first text, and its memory under 500 streams.

python -m tests.benchmarks.streaming
"""

import asyncio
import time
from statistics import median

import aiohttp
import uvloop

from gateway_project.rehearsal.loadtest.run import request_bodies
from gateway_project.rehearsal.standin import MODEL
from tests.benchmarks import rig

STREAMS, SECONDS = 500, 30


async def read(session, url, body):
    """The milliseconds to the first text, and the number of events."""
    began, first, received = time.perf_counter(), None, bytearray()
    async with session.post(url, data=body) as reply:
        async for data in reply.content.iter_any():
            if first is None and b'"content"' in data:
                first = (time.perf_counter() - began) * 1000
            received += data
    assert received.endswith(b"[DONE]\n\n"), received[-300:]
    return first, received.count(b"data:")


def connect(gateway):
    headers = {"Authorization": f"Bearer {gateway.reveal_token}", "Content-Type": "application/json"}
    return aiohttp.ClientSession(headers=headers, connector=aiohttp.TCPConnector(limit=0))


async def first_text(gateway, model):
    timings = {model: [], f"{gateway.url}/v1/chat/completions": []}
    async with connect(gateway) as session:
        for body in request_bodies(MODEL, rig.KB, stream=True)[:200]:
            for url, results in timings.items():
                results.append((await read(session, url, body))[0])
    direct, through = map(median, timings.values())
    print(
        f"first text, P50: {direct:.2f} ms direct, {through:.2f} ms through, {through - direct:.2f} ms added"
    )


async def many(gateway):
    url, bodies = f"{gateway.url}/v1/chat/completions", request_bodies(MODEL, rig.KB, stream=True)
    async with connect(gateway) as session:
        began, memory = time.monotonic(), []
        running = asyncio.gather(*(read(session, url, body) for body in bodies[:STREAMS]))
        while not (await asyncio.wait([running], timeout=5))[0]:
            memory.append(f"{rig.megabytes(gateway.process.pid):.0f}")
    events, elapsed = sum(count for _, count in running.result()), time.monotonic() - began
    print(f"CPU: {rig.cpu_seconds(gateway.process.pid) / elapsed:.0%} of a core")
    print(f"{STREAMS} streams: {events:,} events in {elapsed:.1f} s; MB every 5 s: {' '.join(memory)}")


def main():
    with rig.model("Hello, ", pause=0.001) as model, rig.gateway(model, GATEWAY_STREAMING="true") as gateway:
        uvloop.run(first_text(gateway, model))
    text = "您好 ok " * 10 * SECONDS
    with rig.model(text, pause=0.1) as model, rig.gateway(model, GATEWAY_STREAMING="true") as gateway:
        uvloop.run(many(gateway))


if __name__ == "__main__":
    main()
