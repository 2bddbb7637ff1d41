"""Providers' quirks that must work, and their failures, which must close."""

import asyncio
import gzip
import json

import httpx
import openai
import pytest
from aiohttp import web

from gateway_project.rehearsal.private_gateway import free_port
from gateway_project.rehearsal.standin import MODEL, answering, completion
from tests.harness.gateway import chat_body, content_of, error_of, wait_until
from tests.harness.models import PHONE, TICKET, hangs, sends, sent_text


def reply(finish_reason="stop", top=None, **message):
    body = completion("Hello", finish_reason) | (top or {})
    if body["choices"]:
        body["choices"][0]["message"] |= message
    return body


@pytest.mark.parametrize(
    ("body", "finish_reason"),
    [
        (reply(tool_calls=[], function_call=None, refusal=None, annotations=[]), "stop"),
        (reply(reasoning_content="thinking about [[GW_PHONE]]"), "stop"),
        (reply(reasoning="thinking"), "stop"),
        (b"\n\n\n" + json.dumps(reply()).encode(), "stop"),
        (reply(top={"usage": None, "error": None}), "stop"),
        (reply(top={"usage": {"prompt_tokens": None, "total_tokens": None}}), "stop"),
        (reply(top={"usage": {"prompt_tokens": 1.5, "total_tokens": "many"}}), "stop"),
        (reply(None), "stop"),
        (reply("STOP"), "stop"),
        (reply("length"), "length"),
        (reply("sensitive"), "content_filter"),
    ],
)
def test_healthy_replies_pass(gateway, upstream, body, finish_reason):
    upstream.respond = sends(body)
    message = {"role": "assistant", "content": "Hello"}
    assert gateway.post(TICKET).json()["choices"] == [
        {"index": 0, "message": message, "finish_reason": finish_reason}
    ]


@pytest.mark.parametrize(
    ("body", "code"),
    [
        (reply(content=None, reasoning_content="thinking"), "upstream_reasoning_only"),
        (reply("length", content="", reasoning="thinking"), "upstream_reasoning_only"),
        (reply("length", content="\n\n", reasoning="thinking"), "upstream_reasoning_only"),
        (reply("length", content=None), "output_limit_too_low"),
        (reply(content=None, refusal="No."), "upstream_refusal"),
        (reply(content=None), "upstream_invalid_reply"),
        (reply(content=[{"type": "image_url"}]), "upstream_invalid_reply"),
        (reply(role="user"), "upstream_invalid_reply"),
        (reply(function_call={"name": "send_sms"}), "upstream_tool_call"),
        (reply("tool_calls"), "upstream_tool_call"),
        (reply("error"), "upstream_error"),
        (reply(top={"error": {"message": "Provider down"}}), "upstream_error"),
        (reply("insufficient_system_resource"), "upstream_incomplete"),
        (reply(top={"choices": []}), "upstream_invalid_reply"),
        (reply(top={"choices": reply()["choices"] * 2}), "upstream_invalid_reply"),
        (b"<html>", "upstream_invalid_reply"),
        (json.dumps(reply()).encode()[:-1], "upstream_invalid_reply"),
        pytest.param(b'{"x":' + b"[" * 10**5, "upstream_invalid_reply", id="deep"),
        pytest.param(b" " * 5 * 2**20, "upstream_reply_too_large", id="huge"),
    ],
)
def test_any_other_reply_is_502_with_its_cause(gateway, upstream, body, code):
    upstream.respond = sends(body)
    assert error_of(gateway.post(TICKET)) == (502, code)


def test_a_compressed_reply_is_not_unpacked(gateway, upstream):
    upstream.respond = sends(
        gzip.compress(json.dumps(reply()).encode()), headers={"Content-Encoding": "gzip"}
    )
    assert error_of(gateway.post(TICKET)) == (502, "upstream_invalid_reply")


@pytest.mark.parametrize(("status", "retry"), [(307, "false"), (400, "false"), (403, "false"), (503, None)])
def test_a_failure_names_the_status_but_not_the_text(gateway, upstream, status, retry):
    upstream.respond = sends({"error": "provider words"}, status, {"Location": upstream.url})

    response = gateway.post(TICKET)

    assert error_of(response) == (502, "upstream_error")
    assert str(status) in response.json()["error"]["message"]
    assert "provider words" not in response.text
    assert response.headers.get("x-should-retry") == retry
    assert len(upstream.received) == 1


@pytest.mark.parametrize(("given", "passed_on"), [("7", "7"), ("2.2", "3"), ("soon", "1"), (None, "1")])
def test_an_upstream_429_keeps_its_wait(gateway, upstream, given, passed_on):
    upstream.respond = sends({}, 429, given and {"Retry-After": given})
    response = gateway.post(TICKET)
    assert (*error_of(response), response.headers["retry-after"]) == (429, "upstream_rate_limited", passed_on)


def test_the_sdk_does_not_retry_a_placeholder_cut_by_the_output_limit(gateway, upstream):
    upstream.respond = sends(lambda received: completion(sent_text(received)[:20], "length"))

    with pytest.raises(openai.InternalServerError, match="Raise max_tokens") as raised:
        gateway.sdk(max_retries=2).chat.completions.create(**chat_body(PHONE))

    assert raised.value.code == "placeholder_truncated"
    assert len(upstream.received) == 1


def test_a_reset_is_not_retried(gateway, upstream):
    async def resets(received):
        received.request.transport.abort()
        return web.Response()

    gateway.post("leaves a connection to reuse")
    upstream.respond = resets
    assert error_of(gateway.post(TICKET)) == (502, "upstream_unreachable")
    assert len(upstream.received) == 2


def test_a_caller_who_leaves_cancels_the_upstream_call(gateway, upstream):
    upstream.respond = hangs
    headers = {"Authorization": f"Bearer {gateway.masked_token}"}
    with pytest.raises(httpx.ReadTimeout):
        gateway.http.post("/v1/chat/completions", json=chat_body(TICKET), headers=headers, timeout=1)

    wait_until(lambda: upstream.received and upstream.in_flight == 0)
    wait_until(lambda: list(gateway.request_log().values())[-1]["error"] == "client_disconnected")


def test_provider_settings_and_no_cookies_or_proxies(start_gateway, upstream):
    nowhere = f"http://127.0.0.1:{free_port()}"
    gateway = start_gateway(
        UPSTREAM_URL=upstream.url.replace("127.0.0.1", "localhost") + "?api-version=2024-10-21",
        UPSTREAM_AUTH_HEADER="api-key",
        UPSTREAM_API_KEY="$starts-like-a-variable",
        UPSTREAM_EXTRA_BODY='{"enable_thinking": false}',
        UPSTREAM_ALLOWED_NETWORKS="127.0.0.1/32",
        GATEWAY_PLACEHOLDER_INSTRUCTION="off",
        **dict.fromkeys(("HTTP_PROXY", "http_proxy", "ALL_PROXY"), nowhere),
    )
    upstream.respond = sends(reply(), headers={"Set-Cookie": "seen=1"})

    assert [content_of(gateway.post(PHONE)) for _ in range(2)] == ["Hello", "Hello"]

    received = upstream.received[1]
    assert received.path.endswith("?api-version=2024-10-21")
    assert received.headers["api-key"] == "$starts-like-a-variable"
    assert not {"authorization", "cookie"} & set(received.headers)
    messages = [{"role": "user", "content": sent_text(received)}]
    assert received.json == {"model": MODEL, "messages": messages, "enable_thinking": False}


def test_the_deadline_is_total_even_while_blank_lines_arrive(start_gateway, upstream):
    async def trickles(received):
        response = web.StreamResponse()
        await response.prepare(received.request)
        for _ in range(600):
            await response.write(b"\n")
            await asyncio.sleep(0.1)

    gateway = start_gateway(UPSTREAM_DEADLINE_SECONDS="1")
    upstream.respond = trickles
    assert error_of(gateway.post(TICKET)) == (504, "upstream_timeout")
    upstream.respond = answering()
    assert gateway.post(TICKET).status_code == 200


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_an_address_outside_the_allowed_networks_is_never_dialled(start_gateway, upstream, host):
    url = upstream.url.replace("127.0.0.1", host)
    gateway = start_gateway(UPSTREAM_URL=url, UPSTREAM_ALLOWED_NETWORKS="127.0.0.2/32")

    assert error_of(gateway.post(TICKET)) == (502, "upstream_address_refused")
    assert upstream.received == []
