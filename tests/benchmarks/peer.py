"""Latency and throughput beside llm-shield-proxy: one worker each, in alternating rounds.

python -m tests.benchmarks.peer [PATH_OF_llm-shield-proxy]
"""

import os
import secrets
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager
from statistics import median

from gateway_project.rehearsal.private_gateway import free_port, is_listening
from tests.benchmarks import rig
from tests.gateway_project.access.provider import Provider, sign
from tests.gateway_project.access.test_served import ISSUE

ROUNDS, SECONDS = 5, 3
SHAPES = [(size, clients) for size in (rig.KB, 32 * rig.KB) for clients in (1, 32)]


@contextmanager
def peer(executable, model_url):
    port, token = free_port(), secrets.token_hex(16)
    environment = {
        "PATH": os.environ["PATH"],
        "UPSTREAM_BASE_URL": model_url.removesuffix("/v1/chat/completions"),
        "UPSTREAM_API_KEY": "unused",
        "VALID_VIRTUAL_KEYS": token,
        "OTEL_SDK_DISABLED": "true",
        **dict.fromkeys(("ANONYMOUS_USAGE_TRACKING", "TELEMETRY_ENABLED", "ENABLE_EXT_PROC"), "false"),
    }
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as log:
        command = [executable, "--host", "127.0.0.1", "--port", str(port)]
        process = subprocess.Popen(command, env=environment, cwd=folder, stdout=log, stderr=log)
        try:
            rig.seconds_until(lambda: is_listening(port))
            yield f"http://127.0.0.1:{port}", token, process.pid
        finally:
            process.terminate()
            process.wait()


def main():
    with ExitStack() as stack:
        provider = Provider()
        stack.callback(provider.stop)
        model_url = stack.enter_context(rig.model())
        ours = stack.enter_context(rig.gateway(model_url, **provider.settings))
        key = ours.shell(ISSUE)
        rig.seconds_until(lambda: ours.post("hello", token=key).is_success)
        jwt = sign(scope="pii:reveal", tickets=["T-1"], exp=2**31 - 1)
        targets = {
            "pii-gateway": (ours.url, ours.reveal_token, ours.process.pid),
            "  with an API key": (ours.url, key, ours.process.pid),
            "  with a JWT": (ours.url, jwt, ours.process.pid),
        }
        if sys.argv[1:]:
            targets["llm-shield-proxy"] = stack.enter_context(peer(sys.argv[1], model_url))

        for size, clients in SHAPES:
            print(f"\n{size // rig.KB} KB, {clients} clients")
            runs = {name: [] for name in targets if size == rig.KB or not name.startswith(" ")}
            for _ in range(ROUNDS):
                for name, results in runs.items():
                    url, token, _ = targets[name]
                    shape = {"size": size, "clients": clients, "headers": ["X-Ticket-ID: T-1"]}
                    # Untimed: it warms up, and outlasts what the last round left in flight.
                    rig.wrk(url, token, seconds=1, **shape | {"clients": 1})
                    results.append(rig.wrk(url, token, seconds=SECONDS, **shape))
            for name, results in runs.items():
                p50, p99, rate = (median(run[field] for run in results) for field in ("p50", "p99", "rate"))
                errors, memory = sum(run["errors"] for run in results), rig.megabytes(targets[name][2])
                print(f"{name:20} P50 {p50:8.2f} ms  P99 {p99:8.2f} ms  {rate:7.1f}/s", end="")
                print(f"  {errors} errors  {memory:.0f} MB", flush=True)


if __name__ == "__main__":
    main()
