"""Sends tickets to a gateway for a bounded time, and measures each request."""

import asyncio
import random
import re
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from itertools import cycle

import msgspec
import uvloop

from gateway_project import outbound
from gateway_project.rehearsal.client import Answer, GatewayClient
from gateway_project.rehearsal.loadtest.tickets import ticket

STAGES = ("detection", "upstream", "total")
POOL_BYTES = 4 * 1024 * 1024
MAX_REQUESTS = 2_000_000

ShowProgress = Callable[[float, int, int], None]  # Seconds so far, requests, errors.


class Percentiles(msgspec.Struct):
    p50: float
    p95: float
    p99: float

    @classmethod
    def of(cls, values: list[float]) -> "Percentiles":
        ordered = sorted(values)
        return cls(*(round(ordered[(len(ordered) * rank - 1) // 100], 3) for rank in (50, 95, 99)))


class LoadReport(msgspec.Struct):
    seconds: float
    clients: int
    ticket_bytes: int
    requests: int
    errors: int
    errors_by_kind: dict[str, int]
    requests_per_second: float
    # In milliseconds, of the requests that succeeded. Empty if none did.
    latency: dict[str, Percentiles]


def request_bodies(model: str, size: int, seed: int | None = None, **fields: object) -> list[bytes]:
    rng = random.Random(seed)
    count = min(2000, max(8, POOL_BYTES // size))
    messages = ([{"role": "user", "content": ticket(rng, size)}] for _ in range(count))
    return [msgspec.json.encode({"model": model, "messages": message, **fields}) for message in messages]


def run_load(
    url: str,
    token: str,
    model: str,
    *,
    seconds: float,
    clients: int,
    size: int = 1024,
    progress: ShowProgress = lambda *_: None,
) -> LoadReport:
    """`url` is the gateway's origin."""
    load = _Load(request_bodies(model, size))
    elapsed = uvloop.run(load.run(url, token, seconds, clients, progress))
    return LoadReport(
        seconds=round(elapsed, 2),
        clients=clients,
        ticket_bytes=size,
        requests=load.requests,
        errors=load.errors.total(),
        errors_by_kind=dict(load.errors),
        requests_per_second=round((load.requests - load.errors.total()) / elapsed, 1),
        latency={stage: Percentiles.of(load.timings[stage]) for stage in STAGES if load.timings[stage]},
    )


class _Load:
    def __init__(self, bodies: list[bytes]) -> None:
        self.requests = 0
        self.errors: Counter[str] = Counter()
        self.timings: defaultdict[str, list[float]] = defaultdict(list)
        self._bodies = cycle(bodies)

    async def run(self, url: str, token: str, seconds: float, clients: int, progress: ShowProgress) -> float:
        began = time.monotonic()
        async with GatewayClient(url, token) as client:
            running = {
                asyncio.create_task(self._keep_asking(client, began + seconds)) for _ in range(clients)
            }
            while running:
                done, running = await asyncio.wait(running, timeout=1)
                await asyncio.gather(*done)
                progress(time.monotonic() - began, self.requests, self.errors.total())
        return time.monotonic() - began

    async def _keep_asking(self, client: GatewayClient, until: float) -> None:
        while time.monotonic() < until and self.requests < MAX_REQUESTS:
            try:
                error = self._note(await client.ask(next(self._bodies)))
            except (outbound.OutboundError, TimeoutError):
                error = "no reply"
            self.requests += 1
            if error:
                self.errors[error] += 1
                await asyncio.sleep(0.05)  # A refusal is instant, and must not turn the test into a flood.

    def _note(self, answer: Answer) -> str | None:
        """Keeps a success's timings, or returns the kind of error."""
        if answer.status != 200:
            return f"HTTP {answer.status}"
        self.timings["total"].append(answer.seconds * 1000)
        timing = answer.headers.get("server-timing", "")
        for stage, duration in re.findall(r"(detection|upstream);dur=([0-9.]+)", timing):
            self.timings[stage].append(float(duration))
        return None
