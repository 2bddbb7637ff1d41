"""The children of a process that a test started, and a PostgreSQL cluster that a test may break."""

import os
import shutil
import signal
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import psycopg

from gateway_project.rehearsal.private_gateway import free_port
from tests.harness.gateway import wait_until
from tests.harness.programs import program


def children(parent):
    """Their command lines, by process ID."""
    table = subprocess.check_output([program("ps"), "-Aww", "-o", "pid=,ppid=,args="], text=True)
    rows = [line.split(maxsplit=2) for line in table.splitlines()]
    return {int(pid): command for pid, ppid, command in rows if int(ppid) == parent}


class Cluster:
    def __init__(self):
        initdb = program("initdb", *map(str, sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))))
        self._folder = tempfile.mkdtemp(prefix="pii-gateway-postgres-")
        self._options = {"cwd": self._folder, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            shutil.chown(self._folder, "nobody")
            self._options["user"] = "nobody"
        options = ["-D", "data", "-U", "gateway", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"]
        subprocess.run([initdb, *options], check=True, **self._options)
        port = free_port()
        self.url = f"postgres://gateway@127.0.0.1:{port}/postgres"
        server = Path(initdb).resolve().with_name("postgres")
        self._command = [server, "-D", "data", "-h", "127.0.0.1", "-p", str(port), "-k", "", "-F"]

    def __enter__(self):
        self._start()
        return self

    def __exit__(self, *_):
        self._stop()
        shutil.rmtree(self._folder)

    @contextmanager
    def stopped(self):
        self._stop()
        try:
            yield
        finally:
            self._start()

    @contextmanager
    def frozen(self):
        """Connections stay open, and nothing answers on them."""
        self._signal_all(signal.SIGSTOP)
        try:
            yield
        finally:
            self._signal_all(signal.SIGCONT)

    @contextmanager
    def read_only(self):
        """What a managed service does when its disk is full, and what a demoted primary is."""
        with psycopg.connect(self.url, autocommit=True) as connection:
            connection.execute("SET default_transaction_read_only = off")
            connection.execute("ALTER SYSTEM SET default_transaction_read_only = on")
            self._process.send_signal(signal.SIGHUP)
            try:
                yield
            finally:
                connection.execute("ALTER SYSTEM RESET default_transaction_read_only")
                self._process.send_signal(signal.SIGHUP)

    def _signal_all(self, number):
        self._process.send_signal(number)
        for pid in children(self._process.pid):
            with suppress(ProcessLookupError):
                os.kill(pid, number)

    def _start(self):
        self._process = subprocess.Popen(self._command, **self._options)
        wait_until(self._answers, 60)

    def _stop(self):
        self._process.send_signal(
            signal.SIGQUIT
        )  # As in a crash: no goodbye, and recovery on the next start.
        self._process.wait()

    def _answers(self):
        with suppress(psycopg.OperationalError), psycopg.connect(self.url):
            return True
