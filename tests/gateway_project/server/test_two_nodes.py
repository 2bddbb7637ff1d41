"""Two nodes that share only PostgreSQL and Redis, behind the nginx configuration that we ship."""

import re
import secrets
import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import httpx
import openai
import pytest

from gateway_project.rehearsal.standin import answering, event
from tests.faults.processes import Cluster
from tests.gateway_project.access.test_served import ISSUE, REVOKE
from tests.harness.gateway import Gateway, chat_body, content_of, error_of, wait_until
from tests.harness.models import PHONE, TICKET, echo, streams
from tests.harness.nginx import nginx
from tests.harness.publishing import MEMBER_NUMBER, PUBLISH


@pytest.fixture(scope="module")
def site(stand_in, tmp_path_factory):
    shared = {
        "SECRET_KEY": secrets.token_urlsafe(50),
        "GATEWAY_MASKED_CALLER_TOKEN": secrets.token_hex(16),
        "GATEWAY_REVEAL_CALLER_TOKEN": secrets.token_hex(16),
        "GATEWAY_BEHIND_TLS_PROXY": "true",
        "GATEWAY_TRUSTED_PROXIES": "127.0.0.1",
        "GATEWAY_STREAMING": "true",
    }
    with (
        Cluster() as database,
        Gateway(tmp_path_factory.mktemp("node"), stand_in.url, DATABASE_URL=database.url, **shared) as first,
        Gateway(tmp_path_factory.mktemp("node"), stand_in.url, DATABASE_URL=database.url, **shared) as second,
        nginx(tmp_path_factory.mktemp("nginx"), first, second) as proxy,
        httpx.Client(
            base_url=proxy.url,
            verify=proxy.tls,
            headers={"Authorization": f"Bearer {first.reveal_token}"},
            timeout=60,
            trust_env=False,
        ) as http,
    ):
        yield SimpleNamespace(nodes=(first, second), proxy=proxy, http=http)


def test_nginx_passes_on_a_token_of_the_largest_size(site):
    reply = site.http.get("/v1/models", headers={"Authorization": f"Bearer {'x' * 16 * 1024}"})
    assert (reply.status_code, reply.json()["error"]["code"]) == (401, "invalid_api_key")


def test_a_rolling_restart_drops_no_request(site, upstream):
    upstream.respond = answering(echo, delay=0.05)
    replies, stopping = [], threading.Event()

    def call():
        while not stopping.wait(0.005) and len(replies) < 20_000:
            replies.append(site.http.post("/v1/chat/completions", json=chat_body(TICKET)))

    with ThreadPoolExecutor(4) as pool:
        callers = [pool.submit(call) for _ in range(4)]
        try:
            for node in site.nodes:
                served = len(node.request_log())
                wait_until(lambda node=node, served=served: len(node.request_log()) > served + 10)
                node.stop()
                node.start()
        finally:
            stopping.set()

    assert [caller.result() for caller in callers] == [None] * 4
    assert set(map(content_of, replies)) == {TICKET}
    assert {reply.headers["x-request-id"] for reply in replies} <= set(site.nodes[0].audit_rows())


def test_a_stream_passes_through_nginx_unbuffered(site, upstream):
    upstream.respond = streams([event({"content": "Hello"})], then_hang=True)
    http_client = openai.DefaultHttpxClient(verify=site.proxy.tls)
    sdk = site.nodes[0].sdk(base_url=f"{site.proxy.url}/v1", http_client=http_client, timeout=30)

    with sdk.chat.completions.create(**chat_body(TICKET), stream=True) as stream:
        assert next(stream).choices[0].delta.content == "Hello"
        assert upstream.in_flight == 1
    wait_until(lambda: upstream.in_flight == 0)


def test_nginx_puts_no_body_on_disk_and_no_url_in_its_log(site, upstream):
    upstream.respond = answering(echo)
    text = TICKET * 4000

    assert content_of(site.http.post("/v1/chat/completions", json=chat_body(text))) == text
    assert error_of(site.http.post("/v1/chat/completions", json=chat_body(text * 3))) == (
        413,
        "request_too_large",
    )
    assert site.http.post(f"/admin/login/?q={PHONE}", files={"file": text.encode()}).status_code == 403
    wait_until(lambda: " 403 " in site.proxy.log())
    assert PHONE not in site.proxy.log()


def test_an_admin_session_works_across_both_nodes(site):
    password = site.nodes[0].add_user("admin", superuser=True)
    token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', site.http.get("/admin/login/").text)[1]
    form = {"username": "admin", "password": password, "csrfmiddlewaretoken": token}

    logged_in = site.http.post("/admin/login/", data=form, headers={"Origin": site.proxy.url})

    assert "Secure" in logged_in.headers["set-cookie"]
    assert [site.http.get("/admin/").status_code for _ in range(4)] == [200] * 4


def test_a_publish_and_a_revocation_reach_both_nodes(site, upstream):
    first, _ = site.nodes

    def on_both(condition):
        return all(condition(node.post(MEMBER_NUMBER, token=key)) for node in site.nodes)

    key = first.shell(ISSUE)
    wait_until(lambda: on_both(lambda reply: reply.is_success and "[[GW_MEMBER_" not in reply.text))
    first.shell(PUBLISH)
    wait_until(lambda: on_both(lambda reply: "[[GW_MEMBER_" in reply.text))
    first.shell(REVOKE)
    wait_until(lambda: on_both(lambda reply: reply.status_code == 401))
