"""One caller can't take a whole worker."""

import asyncio
import threading
from contextlib import suppress

import pytest

from gateway_project.errors import GatewayError
from gateway_project.server import turns
from gateway_project.server.capacity import Capacity

LARGE = 1_000_000


def fill(capacity, sender, size):
    taken = 0
    with suppress(GatewayError):
        while True:
            capacity.take(sender, size)
            taken += 1
    return taken


@pytest.mark.parametrize(("requests", "size", "each"), [(2048, 10**9, 1), (10**6, 2048_000, 1000)])
def test_a_sender_at_its_cap_leaves_room_for_others(requests, size, each):
    capacity = Capacity(requests, size)
    shares = [fill(capacity, sender, each) for sender in "abcd"]
    assert shares == [1792, 128, 64, 32]
    capacity.give_back("d", each)
    assert (fill(capacity, "a", each), fill(capacity, "d", each)) == (0, 1)


def test_a_queue_of_small_jobs_delays_only_its_sender(monkeypatch):
    monkeypatch.setattr(turns, "LOOP_PASS_SECONDS", 1e-12)
    order = []

    async def main():
        shared = turns.Turns()
        await asyncio.gather(
            *(shared.run(sender, 100, order.append, sender) for sender in ["busy"] * 30 + ["other"])
        )

    asyncio.run(main())
    assert len(order) == 31 and order.index("other") <= 3


def test_a_large_job_holds_up_only_its_senders_large_jobs_even_if_it_is_abandoned():
    started, release, order = threading.Event(), threading.Event(), []

    def slow():
        started.set()
        release.wait(30)
        order.append("slow")

    async def main():
        shared = turns.Turns()
        first = asyncio.create_task(shared.run("busy", LARGE, slow))
        second = asyncio.create_task(shared.run("busy", LARGE, order.append, "queued"))
        await asyncio.to_thread(started.wait)
        first.cancel()
        await shared.run("other", LARGE, order.append, "another's")
        await shared.run("busy", 70_000, order.append, "smaller")
        release.set()
        await second
        assert first.cancelled()

    asyncio.run(main())
    assert order == ["another's", "smaller", "slow", "queued"]
