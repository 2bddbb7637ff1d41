import asyncio
import json
import socket

import openai
import pytest

from gateway_project.rehearsal.standin import answering, event, events, send_stream
from tests.harness.gateway import chat_body, error_of, wait_until
from tests.harness.models import PHONE, TICKET, echo, hangs, sends, sent_text, streams

HELLO, STOP, DONE = event({"content": "Hello"}), event({}, "stop"), b"data: [DONE]\n\n"


@pytest.fixture(scope="session")
def streaming_gateway(start_shared_gateway):
    return start_shared_gateway(GATEWAY_STREAMING="true", GATEWAY_STREAM_STALL_SECONDS="3")


@pytest.fixture
def gateway(streaming_gateway, upstream):
    return streaming_gateway


def open_stream(gateway, text=TICKET, **options):
    sdk = gateway.sdk(gateway.reveal_token)
    return sdk.chat.completions.create(**chat_body(text), stream=True, **options)


def text_of(chunks):
    return "".join(choice.delta.content or "" for chunk in chunks for choice in chunk.choices)


def test_the_sdk_streams_restored_text_then_the_finish_then_usage(gateway, upstream):
    upstream.respond = answering(echo)

    *chunks, finish, usage = open_stream(gateway, stream_options={"include_usage": True})

    assert text_of(chunks) == TICKET and len(chunks) > 3
    assert chunks[0].choices[0].delta.role == "assistant"
    assert finish.choices[0].finish_reason == "stop"
    assert (usage.choices, usage.usage.total_tokens) == ([], 0)
    assert upstream.received[0].json["stream_options"] == {"include_usage": True}
    assert PHONE.encode() not in upstream.received[0].body


def test_the_async_sdk_streams_too(gateway, upstream):
    async def read():
        async with gateway.sdk(gateway.reveal_token, openai.AsyncOpenAI) as sdk:
            return [
                chunk async for chunk in await sdk.chat.completions.create(**chat_body(TICKET), stream=True)
            ]

    upstream.respond = answering(echo)
    chunks = asyncio.run(read())
    assert text_of(chunks) == TICKET
    assert all(chunk.choices for chunk in chunks)


def test_a_message_that_the_sdk_assembled_from_a_stream_is_accepted_as_history(gateway, upstream):
    sdk = gateway.sdk(gateway.reveal_token)
    with sdk.chat.completions.stream(**chat_body(TICKET)) as stream:
        message = stream.get_final_completion().choices[0].message

    assert (
        PHONE in sdk.chat.completions.create(**chat_body("", messages=[message])).choices[0].message.content
    )


def test_provider_quirks_lose_no_text_and_add_no_field(gateway, upstream):
    quirks = [
        b": OPENROUTER PROCESSING\n\n",
        b'event: ping\ndata: {"type": "ping"}\n\n',
        b'data: {"choices": [], "novel": 1}\r\n\r\n',
        b'data:{"choices": [{"index": 0, "novel": 1}]}\n\n',
        event({"role": "assistant", "content": None, "reasoning_content": "novel", "tool_calls": []}),
        event({"content": "一\u2028二", "novel": 1}),
        event({"content": "["}, "stop"),
        b"data: [DONE]",
    ]
    upstream.respond = streams([bytes([byte]) for byte in b"".join(quirks)])

    assert text_of(open_stream(gateway)) == "一\u2028二["
    assert "novel" not in gateway.post(TICKET, stream=True).text


@pytest.mark.parametrize(
    ("rest", "code"),
    [
        (lambda token: events(token[:-1] + " more"), "placeholder_damaged"),
        (lambda token: events(token.replace("PHONE", "NAME")), "placeholder_unknown"),
        (lambda token: [event({"content": token[:30]}, "length"), DONE], "placeholder_truncated"),
        (lambda token: [event({"content": token[:30]}), DONE], "upstream_incomplete"),
        (lambda token: [], "upstream_incomplete"),
        (lambda token: [STOP, HELLO, DONE], "upstream_invalid_reply"),
        (lambda token: [event({"tool_calls": [{"index": 0}]}), STOP, DONE], "upstream_tool_call"),
        (lambda token: [b"data: {\n\n", STOP, DONE], "upstream_invalid_reply"),
        (lambda token: [b'data: {"error": {"message": "GW_"}}\n\n'], "upstream_error"),
        (lambda token: [b"event: error\ndata: GW_\n\n"], "upstream_error"),
        (lambda token: [event({"content": "x" * 2**20})], "upstream_reply_too_large"),
    ],
)
def test_a_failure_is_one_error_event_with_no_finish_and_no_held_text(gateway, upstream, rest, code):
    upstream.respond = streams(lambda received: [HELLO, *rest(sent_text(received))])

    body = gateway.post(PHONE, stream=True).text
    with pytest.raises(openai.APIError) as raised:
        list(open_stream(gateway, PHONE))

    first, last = (json.loads(line.removeprefix("data: ")) for line in body.split("\n\n")[:-1])
    assert first["choices"][0]["delta"]["content"] == "Hello"
    assert last["error"]["code"] == raised.value.code == code
    assert "GW_" not in body


def test_a_model_that_keeps_the_connection_open_after_done_still_finishes(gateway, upstream):
    upstream.respond = streams([HELLO, STOP, DONE], then_hang=True)
    assert text_of(open_stream(gateway)) == "Hello"


def test_a_stall_ends_the_stream(gateway, upstream):
    upstream.respond = streams([HELLO], then_hang=True)
    with pytest.raises(openai.APIError) as raised:
        list(open_stream(gateway))
    assert raised.value.code == "upstream_timeout"


@pytest.mark.parametrize(
    ("respond", "expected"),
    [
        (sends({}, 429), (429, "upstream_rate_limited")),
        (sends({}, 500), (502, "upstream_error")),
        (streams([b": working\n\n"]), (502, "upstream_incomplete")),
        (streams([b'data: {"error": "down"}\n\n']), (502, "upstream_error")),
        (hangs, (504, "upstream_timeout")),
    ],
)
def test_a_failure_before_the_first_event_is_an_http_error(gateway, upstream, respond, expected):
    upstream.respond = respond
    assert error_of(gateway.post(TICKET, stream=True)) == expected


def test_the_row_precedes_the_text_and_a_disconnect_closes_the_upstream(start_gateway, upstream):
    gateway = start_gateway(GATEWAY_STREAMING="true")
    upstream.respond = streams([HELLO], then_hang=True)
    with open_stream(gateway) as stream:
        assert text_of([next(stream)]) == "Hello"
        request_id = stream.response.headers["x-request-id"]
        assert gateway.audit_rows()[request_id]["upstream_called"]
        assert upstream.in_flight == 1

    wait_until(lambda: upstream.in_flight == 0)
    wait_until(lambda: request_id in gateway.request_log())
    assert gateway.audit_rows()[request_id]["error"] == "client_disconnected"


def test_a_slow_reader_holds_the_model_back(gateway, upstream):
    total, written = 30_000, []

    def pieces():
        for number in range(total):
            written.append(number)
            yield event({"content": "字" * 100, "padding": "." * 1500})

    upstream.respond = lambda received: send_stream(received, pieces())
    body = json.dumps(chat_body("hi", stream=True))
    with socket.socket() as caller:
        caller.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
        caller.connect(("127.0.0.1", gateway.port))
        caller.sendall(
            f"POST /v1/chat/completions HTTP/1.1\r\nAuthorization: Bearer {gateway.masked_token}\r\n"
            f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()
        )
        counts = [-1] * 50
        wait_until(lambda: counts.append(len(written)) or counts[-1] == counts[-50] > 0, 60)
        assert len(written) < total and upstream.in_flight == 1
    wait_until(lambda: upstream.in_flight == 0)


def test_shutdown_lets_a_stream_finish_and_ends_the_rest_at_the_deadline(start_gateway, upstream):
    gateway = start_gateway(GATEWAY_STREAMING="true", GATEWAY_SHUTDOWN_SECONDS="4")
    upstream.respond = answering(echo, pause=0.05)
    finishing = open_stream(gateway)
    upstream.respond = streams([HELLO], then_hang=True)
    endless = open_stream(gateway)

    gateway.process.terminate()

    assert text_of(finishing) == TICKET
    with pytest.raises(openai.APIError) as raised:
        list(endless)
    assert raised.value.code == "shutting_down"
    assert gateway.process.wait(30) == 0
    assert sorted(row["error"] or "" for row in gateway.audit_rows().values()) == ["", "shutting_down"]
