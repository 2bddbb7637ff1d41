"""A real PgBouncer in transaction mode, in front of a test's PostgreSQL cluster."""

import os
import shutil
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

import psycopg

from gateway_project.rehearsal.private_gateway import free_port
from tests.harness.gateway import wait_until
from tests.harness.programs import program


class PgBouncer:
    POOL_SIZE = 3

    def __init__(self, database_url):
        self._program = program("pgbouncer")
        server, port = urlsplit(database_url), free_port()
        self.url = f"postgres://{server.username}@127.0.0.1:{port}{server.path}"
        self._settings = [
            "[databases]",
            f"* = host=127.0.0.1 port={server.port} user={server.username}",
            "[pgbouncer]",
            "listen_addr = 127.0.0.1",
            f"listen_port = {port}",
            "unix_socket_dir =",
            "auth_type = any",
            "pool_mode = transaction",
            f"default_pool_size = {self.POOL_SIZE}",
            "server_round_robin = 1",  # So that a client seldom gets the same server connection twice.
            "server_login_retry = 1",
        ]

    def __enter__(self):
        self._folder = Path(tempfile.mkdtemp(prefix="pii-gateway-pgbouncer-"))
        self._folder.chmod(0o755)
        (self._folder / "pgbouncer.ini").write_text("\n".join(self._settings) + "\n")
        user = "nobody" if os.geteuid() == 0 else None  # It refuses to run as root.
        self._process = subprocess.Popen([self._program, "-q", "pgbouncer.ini"], cwd=self._folder, user=user)
        wait_until(self._answers, 60)
        return self

    def __exit__(self, *_):
        self._process.kill()
        self._process.wait()
        shutil.rmtree(self._folder)

    def _answers(self):
        with suppress(psycopg.OperationalError), psycopg.connect(self.url):
            return True
