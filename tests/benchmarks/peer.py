"""Latency and throughput beside llm-shield-proxy: one worker each, in alternating rounds.

python -m tests.benchmarks.peer PATH_OF_llm-shield-proxy [KIND...]

A kind is one of texts.KINDS, or the path of a text file. The default is all of KINDS.
"""

import os
import secrets
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from itertools import product
from pathlib import Path
from statistics import median

from gateway_project.rehearsal.private_gateway import free_port, is_listening
from tests.benchmarks import rig, texts

ROUNDS, SECONDS = 3, 2
SIZES = (rig.KB, 32 * rig.KB)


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


def compare(targets, bodies, clients):
    """The median of each target's rounds."""
    runs = {name: [] for name in targets}
    for _ in range(ROUNDS):
        for name, (url, token, pid) in targets.items():
            runs[name].append(rig.wrk(url, token, size=0, bodies=bodies, clients=clients, seconds=SECONDS))
            rig.wait_until_idle(pid)  # What a round left in flight must not slow the next.
    return [
        {field: median(run[field] for run in results) for field in ("p50", "rate")}
        | {"errors": sum(run["errors"] for run in results)}
        for results in runs.values()
    ]


def main(executable, *kinds):
    with rig.model() as model_url, rig.gateway(model_url) as gateway, peer(executable, model_url) as other:
        targets = {"pii-gateway": (gateway.url, gateway.reveal_token, gateway.process.pid), "peer": other}
        for kind, size in product(kinds or texts.KINDS, SIZES):
            bodies = texts.bodies(kind, size)
            (ours, theirs), (ours_busy, theirs_busy) = (compare(targets, bodies, n) for n in (1, 32))
            print(
                f"{Path(kind).name:12}{size // rig.KB:3} KB  "
                f"P50 {ours['p50']:6.2f} / {theirs['p50']:6.2f} ms = {theirs['p50'] / ours['p50']:.2f}x  "
                f"{ours_busy['rate']:6.0f} / {theirs_busy['rate']:4.0f} a second = "
                f"{ours_busy['rate'] / theirs_busy['rate']:.2f}x  "
                f"errors {ours['errors'] + ours_busy['errors']} / {theirs['errors'] + theirs_busy['errors']}",
                flush=True,
            )
        print("memory", " / ".join(f"{rig.megabytes(pid):.0f} MB" for _, _, pid in targets.values()))


if __name__ == "__main__":
    main(*sys.argv[1:])
