"""What real providers send, whole and streamed."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gateway_project.providers.reasoning import ReasoningFilter
from gateway_project.rehearsal.standin import answering, completion, event
from tests.gateway_project.api.support import ask
from tests.harness.models import PHONE, TICKET, echo, says, sends, streams

both_ways = pytest.mark.parametrize("mode", ["chat", "chat stream"])
HELLO, STOP, DONE = event({"content": "Hello"}), event({}, "stop"), b"data: [DONE]\n\n"
THINKING = {"type": "thinking", "thinking": [{"type": "text", "text": "about [[GW_PHONE]]"}]}


def data(body):
    return f"data: {json.dumps(body)}\n\n".encode()


def replies(mode, choice, **top):
    """One choice, as a whole reply or as a stream of one event."""
    if mode == "chat":
        return sends({"choices": [choice], **top})
    choice = {"delta" if name == "message" else name: value for name, value in choice.items()}
    return streams([data({"choices": [choice], **top}), DONE])


@both_ways
@pytest.mark.parametrize(
    "wrap",
    [
        "<think>\nUse {0}, not [[GW_PHONE_1]].\n</think>\n\nCall {0}",
        "\n <think></think><think>again</think>Call {0}",
        "Call <think>which? [[GW_</think>{0}",
        "<thought>{0}</thought>Call {0}",
        "[THINK]{0}[/THINK]Call {0}",
    ],
)
def test_reasoning_inside_the_text_never_reaches_the_caller(full_gateway, upstream, mode, wrap):
    upstream.respond = says(lambda received: wrap.format(echo(received)))
    result = ask(full_gateway, mode, PHONE)
    assert (result.text, result.error) == (f"Call {PHONE}", None)


@both_ways
@pytest.mark.parametrize(
    "text",
    ["My log shows <think> and </think> tags.", "<thinking>as asked</thinking> Hi", " <b>a < b</b> <th"],
)
def test_tags_of_the_callers_own_stay(full_gateway, upstream, mode, text):
    upstream.respond = answering(echo)
    assert ask(full_gateway, mode, text).text == text


def test_reasoning_with_no_opening_tag_is_dropped_and_then_expected(full_gateway, upstream):
    upstream.respond = answering(lambda _: "The user wants a greeting.\n</think>\n\nHello")

    surprised, *later = (ask(full_gateway, mode, "hi") for mode in ("chat stream", "chat stream", "chat"))
    upstream.respond = answering(lambda _: "No reasoning this time.")
    plain = [full_gateway.post("hi", stream=True).text.count("data:") for _ in range(2)]

    assert surprised.error == "upstream_invalid_reply"
    assert [(result.text, result.error) for result in later] == [("Hello", None)] * 2
    assert plain[0] < plain[1]  # The first was still held to its end, and the second streams again.


@given(
    st.lists(st.sampled_from(["<think>", "</think>", "<thought>", "</thought>", "<", "<th", "a", " ", "\n"])),
    st.integers(1, 9),
)
def test_the_text_is_the_same_however_it_is_split(words, size):
    text = "<think>first</think>" + "".join(words)
    whole, split = ReasoningFilter(b""), ReasoningFilter(b"")
    pieces = [split.feed(text[start : start + size]) for start in range(0, len(text), size)]
    assert "".join(pieces) + split.finish() == whole.feed(text) + whole.finish()


@both_ways
@pytest.mark.parametrize(
    ("choice", "text", "finish_reason"),
    [
        (
            {"message": {"content": [THINKING, {"type": "text", "text": "Hi"}]}, "finish_reason": "stop"},
            "Hi",
            "stop",
        ),
        (
            {"message": {"content": "Hi", "reasoning_details": [THINKING]}, "finish_reason": "stop"},
            "Hi",
            "stop",
        ),
        ({"message": {"content": "I can't"}, "finish_reason": "refusal"}, "I can't", "content_filter"),
        (
            {"message": {"content": "So"}, "finish_reason": "content_filter: RECITATION"},
            "So",
            "content_filter",
        ),
    ],
    ids=["Mistral", "MiniMax", "Anthropic", "Gemini"],
)
def test_a_good_answer_passes(full_gateway, upstream, mode, choice, text, finish_reason):
    upstream.respond = replies(mode, choice, base_resp={"status_code": 0, "status_msg": ""})
    result = ask(full_gateway, mode, TICKET)
    assert (result.text, result.finish_reason) == (text, finish_reason)


@both_ways
@pytest.mark.parametrize(
    ("choice", "code"),
    [
        ({"finish_reason": "content_filter: PROHIBITED_CONTENT", "index": 0}, "upstream_refusal"),
        ({"message": {"content": ""}, "finish_reason": "refusal"}, "upstream_refusal"),
        ({"message": {"content": "<think>Let me"}, "finish_reason": "length"}, "upstream_reasoning_only"),
        ({"message": {"content": [THINKING]}, "finish_reason": "length"}, "upstream_reasoning_only"),
    ],
)
def test_no_answer_is_an_error_that_names_the_cause(full_gateway, upstream, mode, choice, code):
    upstream.respond = replies(mode, choice)
    result = ask(full_gateway, mode, TICKET)
    assert (result.text, result.error) == ("", code)


@pytest.mark.parametrize(
    ("pieces", "finish_reason"),
    [
        ([HELLO, STOP], "stop"),
        ([HELLO, data(completion("Hello"))], "stop"),
        ([HELLO, STOP, data(completion("Hello"))], "stop"),
        ([event({"content": "Hel"}), data(completion("Hello"))], "stop"),
        ([json.dumps(completion("Hello")).encode()], "stop"),
        ([data({"type": "ping"}), HELLO, data({"type": "ping"}), STOP, DONE], "stop"),
        ([HELLO, STOP, data({"choices": [{"finish_reason": "content_filter"}]}), DONE], "content_filter"),
    ],
    ids=["no DONE", "last message", "message after stop", "longer message", "no events", "ping", "Azure"],
)
def test_the_ways_in_which_a_stream_ends(full_gateway, upstream, pieces, finish_reason):
    upstream.respond = streams(pieces)
    result = ask(full_gateway, "chat stream", TICKET)
    assert (result.text, result.error, result.finish_reason) == ("Hello", None, finish_reason)


@both_ways
@pytest.mark.parametrize("cached", ["cached_tokens", "prompt_cache_hit_tokens"], ids=["Moonshot", "DeepSeek"])
def test_usage_inside_the_choice_is_kept(full_gateway, upstream, mode, cached):
    usage = {"prompt_tokens": 9, "completion_tokens": 1, cached: 8}
    upstream.respond = replies(mode, {"message": {"content": "Hi"}, "finish_reason": "stop", "usage": usage})
    options = {"stream": True, "stream_options": {"include_usage": True}} if "stream" in mode else {}

    body = full_gateway.post(TICKET, **options).text

    assert (
        '"usage":{"prompt_tokens":9,"completion_tokens":1,"prompt_tokens_details":{"cached_tokens":8}}'
        in body
    )
