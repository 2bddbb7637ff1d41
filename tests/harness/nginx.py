"""nginx on loopback with deploy/nginx.conf, changed only in its addresses and paths."""

import ssl
import subprocess
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import trustme

from gateway_project.rehearsal.private_gateway import free_port, is_listening
from tests.harness.gateway import wait_until
from tests.harness.programs import program

SHIPPED = Path(__file__).parents[2] / "deploy" / "nginx.conf"
TEMPORARY = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")


@contextmanager
def nginx(folder, first, second):
    executable, port, authority = program("nginx"), free_port(), trustme.CA()
    certificate = authority.issue_cert("127.0.0.1")
    certificate.cert_chain_pems[0].write_to_path(folder / "certificate.pem")
    certificate.private_key_pem.write_to_path(folder / "key.pem")
    site = SHIPPED.read_text()
    for shipped, local in {
        "gateway-1:8080": f"127.0.0.1:{first.port}",
        "gateway-2:8080": f"127.0.0.1:{second.port}",
        "listen 8443": f"listen 127.0.0.1:{port}",
        "/etc/nginx/tls": str(folder),
    }.items():
        assert shipped in site
        site = site.replace(shipped, local)
    paths = "".join(f"{name}_temp_path {folder / name};" for name in TEMPORARY)
    main = f"daemon off; master_process off; pid {folder}/pid; events {{}} http {{ {paths}\n{site} }}"
    (folder / "nginx.conf").write_text(main)

    with (folder / "log").open("ab") as log:
        command = [executable, "-e", "stderr", "-c", folder / "nginx.conf"]
        process = subprocess.Popen(command, stdout=log, stderr=log)
    try:
        wait_until(lambda: is_listening(port) or process.poll() is not None)
        assert process.poll() is None, (folder / "log").read_text()
        # Without its folders, nginx fails any request for which it would use the disk.
        for name in TEMPORARY:
            (folder / name).rmdir()
        tls = ssl.create_default_context()
        authority.configure_trust(tls)
        yield SimpleNamespace(url=f"https://127.0.0.1:{port}", tls=tls, log=(folder / "log").read_text)
    finally:
        process.terminate()
        process.wait()
