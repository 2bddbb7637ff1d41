"""What one busy caller costs another, and a worker's memory at its cap.

python -m tests.benchmarks.sharing [queue] [slow_rule] [slow_model] [memory]
"""

import asyncio
import sys
import time
from collections import Counter

import httpx
import uvloop

from tests.benchmarks import rig

# isort: split
from gateway_project.rehearsal.client import GatewayClient
from tests.benchmarks import texts
from tests.harness.gateway import chat_body
from tests.harness.publishing import publishing

SPACED_NUMBERS = "1 2 3 4 5 6 7 8 9 0 "


def _longest_stall(gateway, flooding):
    """On a thread, so that the flood's own client can't hold it up. The event loop answers this at once."""
    longest = 0
    with httpx.Client(base_url=gateway.url, trust_env=False, timeout=60) as client:
        client.get("/healthz")
        while not flooding.done():
            longest = max(longest, client.get("/healthz").elapsed.total_seconds())
            time.sleep(0.005)
    return longest


async def _beside(gateway, flood, probe):
    """The other caller's longest wait and the loop's longest stall during the flood, and the statuses."""
    async with (
        GatewayClient(gateway.url, gateway.reveal_token) as busy,
        GatewayClient(gateway.url, gateway.masked_token) as other,
    ):
        flooding = asyncio.get_running_loop().create_future()
        stall = asyncio.create_task(asyncio.to_thread(_longest_stall, gateway, flooding))
        await asyncio.sleep(0.2)
        sent = asyncio.gather(*map(busy.ask, flood))
        sent.add_done_callback(flooding.set_result)
        answers = []
        while not sent.done():
            answers.append(await other.ask(probe))
            await asyncio.sleep(0.01)
    wait, statuses = max(answer.seconds for answer in answers), {answer.status for answer in answers}
    own, stalled = dict(Counter(answer.status for answer in await sent)), await stall
    return f"the other waits {wait * 1000:.0f} ms {statuses}, the loop {stalled * 1000:.0f} ms; its own {own}"


def queue():
    with rig.model() as model, rig.gateway(model) as gateway:
        cases = {
            "32 x 60 KB of spaced numbers": ([chat_body(SPACED_NUMBERS * 3000)] * 32, chat_body("hello")),
            "200 x 4 KB of them": ([chat_body(SPACED_NUMBERS * 200)] * 200, chat_body("hello")),
            "6 x 1 MB of them": (
                [chat_body(SPACED_NUMBERS * 50_000)] * 6,
                texts.bodies("tickets", 70_000)[0],
            ),
        }
        for name, case in cases.items():
            print(f"{name}: {uvloop.run(_beside(gateway, *case))}", flush=True)


def slow_rule():
    with rig.model() as model, rig.gateway(model) as gateway:
        gateway.shell(publishing(pattern=r"M\d+(.*Z)?", samples=("card <<M12345678>>", "room 12")))
        rig.seconds_until(lambda: "GW_MEMBER" in gateway.post("card M12345678").text)
        for size in (4_000, 60_000, 1_000_000):
            result = uvloop.run(_beside(gateway, [chat_body("M1 " * (size // 3))] * 4, chat_body("hello")))
            print(f"4 x {size // 1000} KB that suit a slow rule: {result}", flush=True)


def slow_model():
    with rig.model(delay=5) as model, rig.gateway(model) as gateway:
        print(f"2,048 slow calls: {uvloop.run(_beside(gateway, [chat_body('hi')] * 2048, chat_body('hi')))}")


def memory():
    with rig.model(delay=20) as model, rig.gateway(model) as gateway:
        flood = (texts.bodies("tickets", 1_000_000) * 10)[:80] + texts.bodies("tickets", 100_000) * 15
        print(f"at the byte cap: {uvloop.run(_beside(gateway, flood, chat_body('hi')))}")
        time.sleep(12)
        peak, now = (rig.megabytes(gateway.process.pid, field) for field in ("VmHWM", "VmRSS"))
        print(f"{peak:.0f} MB at the peak, {now:.0f} MB afterwards")


if __name__ == "__main__":
    for name in sys.argv[1:] or ["queue", "slow_rule", "slow_model", "memory"]:
        globals()[name]()
