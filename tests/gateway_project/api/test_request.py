"""What the caller may send, and what the model receives."""

import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from gateway_project.providers.instruction import instruction
from gateway_project.rehearsal.standin import MODEL, answering
from masking.placeholders import PLACEHOLDER, in_namespace
from tests.gateway_project.api.support import ask
from tests.harness.gateway import chat_body, content_of, error_of
from tests.harness.models import PHONE, TICKET, echo, first_placeholder, sent_text

INSTRUCTION = instruction("long")


def numbered(text):
    """Placeholders as P1, E1 and so on, in order of appearance."""
    seen = list(dict.fromkeys(PLACEHOLDER.findall(text)))
    return PLACEHOLDER.sub(lambda match: f"{match[0][5]}{seen.index(match[0]) + 1}", text)


@pytest.mark.parametrize(
    ("contents", "expected"),
    [
        (["13800138000", "13900139000，不是13800138000"], "P1|P2，不是P1"),
        (["13800138000@example.com b@example.com c@example.com"], "E1 E2 E3"),
        ([["电话138001", "38000"]], "电话P1"),
        ([["电话13800138000", "2件"]], "电话P12件"),
        (["  GW_TIMEOUT\r\n\x00 "], "  GW_TIMEOUT\r\n\x00 "),
    ],
)
def test_one_value_has_one_placeholder_and_other_text_is_untouched(gateway, upstream, contents, expected):
    contents = [c if isinstance(c, str) else [{"type": "text", "text": t} for t in c] for c in contents]
    gateway.post(messages=[{"role": "user", "content": content} for content in contents])

    sent = [message for message in upstream.received[0].json["messages"] if message["role"] == "user"]
    assert numbered("|".join(message["content"] for message in sent)) == expected


@pytest.mark.parametrize("repeats", [1, 3000], ids=["on the event loop", "in a thread"])
def test_an_echo_is_restored_exactly(gateway, upstream, repeats):
    upstream.respond = answering(echo)
    text = "㈱😀… a@example.com，13800138000。" * repeats
    assert content_of(gateway.post(text, token=gateway.reveal_token)) == text


def test_requests_at_once_never_share_a_value(gateway, upstream):
    upstream.respond = answering(echo, delay=0.05)
    phones = [f"138001380{number:02}" for number in range(20)]
    with ThreadPoolExecutor(20) as pool:
        replies = pool.map(lambda phone: gateway.post(phone, token=gateway.reveal_token), phones)
    assert list(map(content_of, replies)) == phones


def test_the_upstream_body_is_rebuilt_from_what_the_caller_set(gateway, upstream):
    options = {"temperature": 0, "seed": 7, "reasoning_effort": "low", "response_format": {"type": "text"}}
    history = [{"role": "assistant", "content": "hi", "refusal": None, "tool_calls": []}]
    for limit in ("max_tokens", "max_completion_tokens"):
        gateway.post(messages=history, n=1, stream=False, tools=[], top_p=None, **options, **{limit: 9})

        messages = [{"role": "assistant", "content": "hi"}]
        assert upstream.received[-1].json == {"model": MODEL, "messages": messages, **options, limit: 9}


def test_the_instruction_joins_the_first_system_message_or_stands_first(gateway, upstream):
    user, system = {"role": "user", "content": PHONE}, {"role": "system", "content": "Be brief."}
    gateway.post(messages=[user])
    gateway.post(messages=[user, system, system])

    alone, joined = (received.json["messages"] for received in upstream.received)
    assert alone[0] == {"role": "system", "content": INSTRUCTION}
    assert [message["content"] for message in joined[1:]] == [f"Be brief.\n\n{INSTRUCTION}", "Be brief."]
    assert not in_namespace(INSTRUCTION)


def test_known_values_are_masked_and_never_forwarded(gateway, upstream):
    known = [{"type": "PROJECT_NAME", "value": "blue heron"}, {"type": "LOYALTY_7", "value": "k-77"}]
    gateway.post("blue heron, k-77", known_values=known)

    assert set(upstream.received[0].json) == {"model", "messages"}
    assert re.sub("_[0-9a-f]{32}", "", sent_text(upstream.received[0])) == "[[GW_PROJECT_NAME]], [[GW_OTHER]]"


def test_restored_values_keep_json_mode_valid(gateway, upstream):
    upstream.respond = answering(lambda received: json.dumps({"to": sent_text(received)}))
    name = 'Ann "Red" O\\Hara'
    options = {"response_format": {"type": "json_object"}, "known_values": [{"type": "NAME", "value": name}]}
    assert json.loads(content_of(gateway.post(name, token=gateway.reveal_token, **options))) == {"to": name}


def test_a_body_without_a_length_is_read_and_capped(gateway, upstream):
    assert gateway.post(content=iter([json.dumps(chat_body("hi")).encode()])).status_code == 200
    assert error_of(gateway.post(content=iter([b" " * 65536] * 17))) == (413, "request_too_large")


@pytest.mark.parametrize("repeats", [1, 3000])
def test_a_request_that_offers_http2_is_served_over_http1(gateway, upstream, repeats):
    upstream.respond = answering(echo)
    offer = {"Connection": "Upgrade, HTTP2-Settings", "Upgrade": "h2c", "HTTP2-Settings": "AAMAAABk"}
    assert (
        content_of(gateway.post(TICKET * repeats, token=gateway.reveal_token, headers=offer))
        == TICKET * repeats
    )


def test_the_size_limit_is_one_mebibyte(gateway, upstream):
    body = json.dumps(chat_body("hi")).ljust(1024 * 1024)
    assert gateway.post(content=body).status_code == 200
    assert error_of(gateway.post(content=body + " ")) == (413, "request_too_large")


@pytest.mark.parametrize(
    ("options", "expected", "advice"),
    [
        ({"headers": {"Authorization": ""}}, (401, "invalid_api_key"), "Bearer"),
        ({"token": "wrong"}, (401, "invalid_api_key"), "Bearer"),
        ({"model": "another"}, (422, "model_not_allowed"), "/v1/models"),
        ({"stream": True}, (422, "streaming_disabled"), "GATEWAY_STREAMING"),
        ({"stream_options": {"include_usage": True}}, (422, "invalid_request"), "'stream'"),
        ({"content": "{"}, (400, "invalid_json"), "JSON"),
        ({"headers": {"Content-Type": "text/plain"}}, (415, "unsupported_media_type"), "application/json"),
        (
            {"headers": {"Content-Type": "a/b; c*=zz''%41"}},
            (415, "unsupported_media_type"),
            "application/json",
        ),
        ({"headers": {"Content-Encoding": "gzip"}}, (415, "unsupported_media_type"), "uncompressed"),
    ],
)
def test_a_refusal_has_openais_shape_and_says_what_to_change(gateway, upstream, options, expected, advice):
    response = gateway.post(TICKET, **options)

    assert error_of(response) == expected
    assert set(response.json()["error"]) == {"message", "type", "param", "code"}
    assert advice in response.json()["error"]["message"]
    assert response.headers["x-should-retry"] == "false"
    assert response.headers["cache-control"] == "no-store"
    assert upstream.received == []


def test_a_reply_has_its_headers_and_one_log_line_of_allowed_fields(gateway, upstream):
    response = gateway.post(TICKET, headers={"Accept": "text/event-stream", "X-Request-ID": "mine"})

    assert re.findall(r"(\w+);dur=", response.headers["server-timing"]) == ["detection", "upstream", "total"]
    assert response.headers["cache-control"] == "no-store"
    line = gateway.log_line(response)
    assert gateway.log().count(line.pop("request_id")) == 1
    assert line.pop("latency_ms") > 0
    assert [set(rule) for rule in line.pop("rules")] == [{"id", "version"}] * 2
    assert line == {"tenant_id": "default", "masked_count": 2, "permission": "masked", "error": None}


def test_the_other_routes(gateway):
    assert [model.id for model in gateway.sdk().models.list()] == [MODEL]
    assert error_of(gateway.http.get("/v1/models")) == (401, "invalid_api_key")
    assert error_of(gateway.http.get("/v1/chat/completions")) == (405, "method_not_allowed")
    assert error_of(gateway.http.post("/v1/embeddings")) == (404, "not_found")
    assert gateway.http.get("/healthz").json() == {"status": "ok"}
    assert gateway.http.get("/readyz").json() == {"status": "ok", "rules": True, "audit": True}


def test_harmless_fields_are_accepted_and_go_nowhere(gateway, upstream):
    marked = dict.fromkeys(("user", "safety_identifier", "prompt_cache_key"), "zq-mark")
    switches = {"store": False, "logprobs": False, "parallel_tool_calls": False, "tool_choice": "none"}
    response = gateway.post(
        messages=[{"role": "user", "content": "hi", "name": "zq-mark"}],
        metadata={"zq-mark": "zq-mark"},
        stream_options={"include_obfuscation": False},
        **marked,
        **switches,
    )

    assert upstream.received[0].json == chat_body("hi")
    assert "zq-mark" not in f"{response.text}{gateway.log_line(response)}{gateway.audit_rows()}"


def test_stop_is_forwarded_once_it_is_scanned(gateway, upstream):
    gateway.post(TICKET, stop=["\n\n", PHONE], verbosity="low", service_tier="flex")
    gateway.post(TICKET, stop="END")

    first, second = upstream.received
    assert first.json["stop"] == ["\n\n", first_placeholder(first)]
    assert (first.json["verbosity"], first.json["service_tier"], second.json["stop"]) == (
        "low",
        "flex",
        ["END"],
    )


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("stop", ["[", " [[", "[[GW", "[G", "GW", "W", "_", "PHONE", "]", "]]"])
def test_a_stop_that_cuts_a_placeholder_fails_closed(full_gateway, upstream, stop, stream):
    upstream.respond = answering(lambda received: sent_text(received).partition(stop)[0])

    result = ask(full_gateway, "chat stream" if stream else "chat", f"Call {PHONE}", stop=stop)

    assert result.error == ("invalid_request" if "[" in stop else "placeholder_truncated")
