"""One worker under pressure, and how quickly it starts.

python -m tests.benchmarks.capacity [in_flight] [large] [start] [publish] [soak]
"""

import sys
import time
from concurrent.futures import ThreadPoolExecutor
from statistics import median

from gateway_project.rehearsal.loadtest.run import request_bodies, run_load
from gateway_project.rehearsal.standin import MODEL
from tests.benchmarks import rig
from tests.harness.gateway import Gateway, content_of
from tests.harness.publishing import MEMBER_NUMBER, PUBLISH


def in_flight():
    with rig.model(delay=3) as model, rig.gateway(model) as gateway:
        # All 1,000 connect and send at the same instant, so the first wave sets the P99.
        run = rig.wrk(gateway.url, gateway.reveal_token, size=rig.KB, clients=1000, seconds=30)
        print(
            f"1,000 in flight to a 3 s model: {run['requests']:,} requests, {run['errors']} errors,", end=" "
        )
        print(f"P50 {run['p50']:.0f} ms, P99 {run['p99']:.0f} ms,", _peak(gateway))


def large():
    with rig.model() as model, rig.gateway(model) as gateway, ThreadPoolExecutor(1) as pool:
        caller, bodies = (gateway.url, gateway.reveal_token), request_bodies(MODEL, 1_040_000)
        alone = rig.wrk(*caller, size=0, bodies=bodies, clients=1, seconds=5)
        print(f"1 MiB alone: P50 {alone['p50']:.0f} ms, {alone['errors']} errors")
        running = pool.submit(rig.wrk, *caller, size=0, bodies=bodies, clients=4, seconds=22)
        small = run_load(*caller, MODEL, seconds=20, clients=4)
        total, big = small.latency["total"], running.result()
        print(f"1 KB beside {big['requests']} requests of 1 MiB: P50 {total.p50:.1f} ms,", end=" ")
        print(f"P99 {total.p99:.1f} ms, {small.errors + big['errors']} errors,", _peak(gateway))


def start():
    with rig.model() as model, rig.gateway(model) as gateway:
        timings = []
        for _ in range(5):
            gateway.stop()
            began = time.monotonic()
            gateway.start()
            assert gateway.http.get("/readyz").is_success
            timings.append(time.monotonic() - began)
        print(f"start to ready: {median(timings):.2f} s, {rig.megabytes(gateway.process.pid):.0f} MB")


def publish():
    with rig.model() as model, rig.gateway(model) as first, ThreadPoolExecutor(1) as pool:
        database = first.environment["DATABASE_URL"]
        with Gateway(first.data_dir, model, DATABASE_URL=database) as second:
            published = pool.submit(first.shell, f"{PUBLISH}    import time; print(time.time())")
            for node in (first, second):
                rig.seconds_until(lambda node=node: "GW_" in content_of(node.post(MEMBER_NUMBER)))
            print(f"a publish reaches two nodes in {time.time() - float(published.result()):.2f} s")


def soak(minutes=10):
    with rig.model() as model, rig.gateway(model) as gateway:
        for minute in range(1, minutes + 1):
            runs = [
                rig.wrk(gateway.url, gateway.reveal_token, size=size, clients=32, seconds=seconds)
                for size, seconds in ((32 * rig.KB, 15), (rig.KB, 45))
            ]
            requests, errors = (sum(run[field] for run in runs) for field in ("requests", "errors"))
            memory = rig.megabytes(gateway.process.pid)
            print(f"minute {minute}: {requests:,} requests, {errors} errors, {memory:.1f} MB", flush=True)


def _peak(gateway):
    return f"peak {rig.megabytes(gateway.process.pid, 'VmHWM'):.0f} MB"


if __name__ == "__main__":
    for name in sys.argv[1:] or ["in_flight", "large", "start", "publish"]:
        globals()[name]()
