"""Process-wide settings for a process that holds raw values."""

import multiprocessing
import os
import resource
import signal
import threading
from contextlib import suppress
from pathlib import Path

from gateway_project.logs import capture_uncaught
from gateway_project.server.memory import limit_fragmentation


def harden() -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # Linux ignores that limit when it pipes dumps to a collector, so leave all memory out of them too.
    with suppress(OSError):
        Path("/proc/self/coredump_filter").write_text("0")
    raise_open_file_limit()
    limit_fragmentation()
    capture_uncaught()


def drain_on_hang_up() -> None:
    """By default SIGHUP kills at once, and the calls in flight would leave no audit row."""
    if signal.getsignal(signal.SIGHUP) is signal.SIG_DFL:  # Under nohup it stays ignored.
        signal.signal(signal.SIGHUP, lambda *_: os.kill(os.getpid(), signal.SIGTERM))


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
