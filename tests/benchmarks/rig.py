"""What the end-to-end benchmarks share: a model in a process of its own, a gateway, and wrk."""

import json
import multiprocessing
import os
import re
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
django.setup()

from gateway_project.rehearsal import standin  # noqa: E402
from gateway_project.rehearsal.loadtest.run import request_bodies  # noqa: E402
from gateway_project.server.process import raise_open_file_limit  # noqa: E402
from tests.harness.databases import Databases  # noqa: E402
from tests.harness.gateway import Gateway  # noqa: E402

KB = 1024
WRK_SCRIPT = """
local requests, sent = {}, 0
function init(args)
  for body in io.lines(args[1]) do requests[#requests + 1] = wrk.format("POST", nil, nil, body) end
end
function request()
  sent = sent + 1
  return requests[sent % #requests + 1]
end
function done(summary, latency)
  local e = summary.errors
  print(string.format('{"p50": %f, "p99": %f, "rate": %f, "requests": %d, "errors": %d}',
    latency:percentile(50) / 1000, latency:percentile(99) / 1000, summary.requests / summary.duration * 1e6,
    summary.requests, e.connect + e.read + e.write + e.status + e.timeout))
end
"""

raise_open_file_limit()


def _serve_model(parent, text, options):
    write = (lambda received: text + standin.draft(received)) if text else standin.draft
    with standin.StandIn(standin.answering(write, **options), record=False) as server:
        parent.send(server.url)
        parent.recv()


@contextmanager
def model(text="", **options):
    """Yields its URL. Its answer is `text` and then the stand-in's draft."""
    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.get_context("spawn").Process(target=_serve_model, args=(theirs, text, options))
    process.start()
    try:
        yield ours.recv()
    finally:
        ours.send(None)
        process.join()


@contextmanager
def gateway(model_url, **settings):
    """With every default on. It uses PostgreSQL when TEST_DATABASE_URL is set."""
    with tempfile.TemporaryDirectory() as folder:
        databases = Databases(Path(folder))
        try:
            data_dir = Path(tempfile.mkdtemp(dir=folder))
            with Gateway(
                data_dir, model_url, DATABASE_URL=databases.migrated(data_dir), **settings
            ) as running:
                yield running
        finally:
            databases.drop()


def wrk(url, token, *, size, clients, seconds, headers=(), bodies=None):
    """Varied tickets in turn. Latencies are in milliseconds."""
    with tempfile.TemporaryDirectory() as folder:
        script, file = Path(folder, "script.lua"), Path(folder, "bodies")
        script.write_text(WRK_SCRIPT)
        file.write_bytes(b"\n".join(bodies or request_bodies(standin.MODEL, size)))
        command = ["wrk", "-t1", f"-c{clients}", f"-d{seconds}s", "--timeout", "60s", "-s", script]
        for header in (f"Authorization: Bearer {token}", "Content-Type: application/json", *headers):
            command += ["-H", header]
        output = subprocess.check_output([*command, f"{url}/v1/chat/completions", "--", file], text=True)
    return json.loads(output.splitlines()[-1])


def megabytes(pid, field="VmRSS"):
    return int(re.search(rf"{field}:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1024


def cpu_seconds(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().split()
    return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")


def wait_until_idle(pid):
    before = None
    while (now := cpu_seconds(pid)) != before:
        before = now
        time.sleep(0.05)


def seconds_until(condition, limit=60):
    began = time.monotonic()
    while not condition():
        assert time.monotonic() - began < limit
        time.sleep(0.005)
    return time.monotonic() - began
