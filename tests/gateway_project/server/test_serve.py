import json
import re
import resource
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import pytest

from gateway_project.rehearsal.private_gateway import is_listening
from tests.harness.gateway import Gateway, chat_body, error_of, wait_until
from tests.harness.models import TICKET, hangs
from tests.harness.sockets import connect, head


def test_nodes_that_start_together_on_an_empty_database_install_one_release(upstream, databases, tmp_path):
    url = databases.empty()
    nodes = [Gateway(tmp_path, upstream.url, workers=workers, DATABASE_URL=url) for workers in (1, 1, 2)]
    with ExitStack() as running, ThreadPoolExecutor(3) as pool:
        list(pool.map(running.enter_context, nodes))
        assert [node.post(TICKET).status_code for node in nodes] == [200] * 3

    assert nodes[0].shell("from rules.models import Release; print(Release.objects.count())") == "1"
    assert len(nodes[0].audit_rows()) == 3
    assert not [path for path in tmp_path.glob("*.sqlite3") if path.stat().st_mode & 0o077]


def test_workers_stop_when_their_supervisor_is_killed(start_gateway):
    gateway = start_gateway(workers=2)
    gateway.process.kill()
    wait_until(lambda: not is_listening(gateway.port), 60)


def test_a_port_in_use_is_named(gateway):
    result = gateway.manage("serve", "--port", str(gateway.port))
    assert result.returncode == 1 and f"port {gateway.port}" in result.stderr


def test_the_admin_and_its_static_files_are_served(gateway):
    page = gateway.http.get("/", follow_redirects=True)

    files = re.findall(r'(?:href|src)="(/static/[^"]+)"', page.text)
    assert files and {gateway.http.get(path).status_code for path in files} == {200}
    assert "default-src 'self'" in page.headers["content-security-policy"]


def test_log_in_attempts_are_throttled(start_gateway):
    gateway = start_gateway()
    password = gateway.add_user("owner")
    gateway.http.get("/admin/login/")
    form = {"username": "owner", "csrfmiddlewaretoken": gateway.http.cookies["csrftoken"]}

    attempts = [gateway.http.post("/admin/login/", data=form | {"password": p}) for p in [*"abcde", password]]

    assert [attempt.status_code for attempt in attempts] == [200] * 4 + [429] * 2


if sys.platform == "linux":

    def test_core_dumps_are_off_and_the_file_limit_is_raised(start_gateway):
        limits = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (512, limits[1]))
        try:
            pid = start_gateway().process.pid
        finally:
            resource.setrlimit(resource.RLIMIT_NOFILE, limits)

        table = Path(f"/proc/{pid}/limits").read_text()
        assert re.search(r"Max core file size +0 +0 ", table)
        assert re.search(rf"Max open files +{limits[1]} ", table)


@pytest.fixture(scope="module")
def tight(start_shared_gateway):
    limits = {"GATEWAY_MAX_IN_FLIGHT": "2", "GATEWAY_MAX_MIB_IN_FLIGHT": "2"}
    return start_shared_gateway(GATEWAY_READ_TIMEOUT_SECONDS="1", **limits)


def test_work_past_the_caps_gets_503_until_there_is_room(tight, upstream):
    answer, upstream.respond = upstream.respond, hangs
    small = json.dumps(chat_body("hi"))
    large = json.dumps(chat_body("." * 10**6))
    with connect(tight, head(tight, f"Content-Length: {len(large)}") + large):
        wait_until(lambda: upstream.in_flight == 1)
        assert error_of(tight.post(content=large)) == (503, "overloaded")
        with connect(tight, head(tight, f"Content-Length: {len(small)}") + small):
            wait_until(lambda: upstream.in_flight == 2)
            refused = tight.post("hi")
    upstream.respond = answer

    assert (*error_of(refused), refused.headers["retry-after"]) == (503, "overloaded", "1")
    wait_until(lambda: tight.post(content=large).status_code == 200)


def test_a_requests_mapping_counts_towards_the_cap(tight, upstream):
    upstream.respond = hangs
    dense = json.dumps(chat_body(" ".join(f"u{number}@example.com" for number in range(6000))))
    with connect(tight, head(tight, f"Content-Length: {len(dense)}") + dense):
        wait_until(lambda: upstream.in_flight == 1)
        assert error_of(tight.post(content=dense)) == (503, "overloaded")


@pytest.mark.parametrize(
    ("sent", "reply"),
    [
        (lambda _: "", b""),
        (lambda _: "POST /v1/chat/completions HTTP/1.1\r\nX-Slow: ", b""),
        (lambda gateway: head(gateway, "Content-Length: 100") + "{", b"HTTP/1.1 408"),
        (lambda _: "POST /admin/login/ HTTP/1.1\r\nContent-Length: 100\r\n\r\n", b"HTTP/1.1 408"),
        (lambda _: "GET /healthz HTTP/1.1\r\nX-Long: " + "x" * 66_000, b"HTTP/1.1 400"),
    ],
    ids=["idle", "slow head", "slow body", "slow page", "huge head"],
)
def test_slow_idle_and_oversized_senders_are_cut_off(tight, sent, reply):
    with connect(tight, sent(tight)) as connection, connection.makefile("rb") as received:
        assert received.read()[:12] == reply
