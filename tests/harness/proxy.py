"""A real forward proxy, tinyproxy, on loopback. It wants a password."""

import secrets
import subprocess
from contextlib import contextmanager
from types import SimpleNamespace

from gateway_project.rehearsal.private_gateway import free_port, is_listening
from tests.harness.gateway import wait_until
from tests.harness.programs import program


@contextmanager
def forward_proxy(folder):
    executable, port, password = program("tinyproxy"), free_port(), secrets.token_hex(8)
    settings, log = folder / "tinyproxy.conf", folder / "tinyproxy.log"
    settings.write_text(f'Listen 127.0.0.1\nPort {port}\nBasicAuth gateway {password}\nLogFile "{log}"\n')
    process = subprocess.Popen([executable, "-d", "-c", settings])
    try:
        wait_until(lambda: is_listening(port))
        url = f"http://gateway:{password}@127.0.0.1:{port}"
        yield SimpleNamespace(url=url, password=password, log=log.read_text, process=process)
    finally:
        process.kill()
        process.wait()
