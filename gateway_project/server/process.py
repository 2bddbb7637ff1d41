"""Process-wide settings for a process that holds raw values."""

import multiprocessing
import os
import resource
import signal
import threading
from contextlib import suppress
from pathlib import Path

from gateway_project.logs import capture_uncaught


def harden() -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # Linux ignores that limit when it pipes dumps to a collector, so leave all memory out of them too.
    with suppress(OSError):
        Path("/proc/self/coredump_filter").write_text("0")
    raise_open_file_limit()
    capture_uncaught()


def stop_with_supervisor() -> None:
    """A worker whose supervisor was killed would otherwise hold the port against the restart."""
    if supervisor := multiprocessing.parent_process():

        def watch() -> None:
            supervisor.join()
            os.kill(os.getpid(), signal.SIGTERM)

        threading.Thread(target=watch, name="supervisor-watch", daemon=True).start()


def raise_open_file_limit() -> None:
    """A call in flight takes two sockets, and the usual soft limit is 1,024."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    # macOS reports no hard limit, but refuses more than this.
    wanted = max(soft, 24_576) if hard == resource.RLIM_INFINITY else hard
    resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
