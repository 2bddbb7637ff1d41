"""A gateway of its own on loopback, for the demo, the load test and the test suite.

It is the real `serve`, in a child process that inherits none of the operator's settings or data.
"""

import os
import secrets
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, Self

from django.core.management import CommandError

from gateway_project.rehearsal.standin import MODEL

INHERITED = ("PATH", "HOME", "LANG", "LC_", "TMPDIR", "PYTHON", "OPENBLAS_", "LD_", "DYLD_")
START_SECONDS = 120


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def is_listening(port: int) -> bool:
    with suppress(OSError), socket.create_connection(("127.0.0.1", port), timeout=1):
        return True
    return False


class LocalGateway:
    """A context manager. `settings` are environment variables."""

    # The folder that holds this package, so that the child runs the same code.
    source = Path(__file__).parents[2]

    def __init__(
        self, data_dir: Path, upstream_url: str, *, port: int = 0, workers: int = 1, **settings: str
    ) -> None:
        self.data_dir = data_dir
        self.log_file = data_dir / "gateway.log"
        self.port = port or free_port()
        self.workers = workers
        self.url = f"http://127.0.0.1:{self.port}"
        self.environment = {
            **{name: value for name, value in os.environ.items() if name.startswith(INHERITED)},
            "GATEWAY_ENV_FILE": os.devnull,
            "GATEWAY_DATA_DIR": str(data_dir),
            "UPSTREAM_URL": upstream_url,
            "UPSTREAM_API_KEY": secrets.token_hex(16),
            "ALLOWED_MODELS": MODEL,
            "GATEWAY_MASKED_CALLER_TOKEN": secrets.token_hex(16),
            "GATEWAY_REVEAL_CALLER_TOKEN": secrets.token_hex(16),
            **settings,
        }
        self.masked_token = self.environment["GATEWAY_MASKED_CALLER_TOKEN"]
        self.reveal_token = self.environment["GATEWAY_REVEAL_CALLER_TOKEN"]
        data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def start(self) -> None:
        command = self._command("serve", "--port", str(self.port), "--workers", str(self.workers))
        with self.log_file.open("ab") as log:
            self.process = subprocess.Popen(command, stdout=log, stderr=log, **self._surroundings())
        try:
            self._wait_until_listening()
        except BaseException:
            self.stop()
            raise

    def _wait_until_listening(self) -> None:
        deadline = time.monotonic() + START_SECONDS
        while not is_listening(self.port):
            if self.process.poll() is not None or time.monotonic() > deadline:
                raise CommandError(f"The gateway did not start:\n{self.log()[-2000:]}")
            time.sleep(0.02)

    def stop(self) -> None:
        self.process.terminate()
        self.process.wait()

    def manage(self, *args: str, stdin: str = "") -> subprocess.CompletedProcess[str]:
        command = self._command(*args)
        return subprocess.run(command, input=stdin, capture_output=True, text=True, **self._surroundings())

    def log(self) -> str:
        return self.log_file.read_text()

    def _command(self, *args: str) -> list[str]:
        return [sys.executable, "-m", "gateway_project", *args]

    def _surroundings(self) -> dict[str, Any]:
        return {"env": self.environment, "cwd": self.source}


@contextmanager
def scratch_gateway(upstream_url: str, **options: Any) -> Iterator[LocalGateway]:
    """One whose data is deleted when it stops."""
    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            # Otherwise SIGTERM would end this process at once, and leave the child and its folder behind.
            previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
            stack.callback(signal.signal, signal.SIGTERM, previous)
        folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="pii-gateway-"))
        yield stack.enter_context(LocalGateway(Path(folder), upstream_url, **options))
