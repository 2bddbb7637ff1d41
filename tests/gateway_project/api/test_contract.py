import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openai.types.chat import ChatCompletionMessage
from openai.types.chat.completion_create_params import CompletionCreateParamsNonStreaming

from gateway_project.api.chat.contract import ChatRequest
from gateway_project.api.chat.request import read_chat
from gateway_project.errors import GatewayError
from gateway_project.providers.prompt import Controls
from gateway_project.rehearsal.standin import MODEL
from tests.harness.gateway import chat_body


def refusal(body):
    with pytest.raises(GatewayError) as raised:
        read_chat(body if isinstance(body, bytes) else json.dumps(body).encode())
    return raised.value


def message(**fields):
    return {"messages": [{"role": "user", "content": "hi", **fields}]}


@pytest.mark.parametrize("nothing", [None, []])
def test_any_openai_field_that_is_null_or_an_empty_list_is_absent(nothing):
    fields = dict.fromkeys(set(CompletionCreateParamsNonStreaming.__annotations__) - {"model"}, nothing)
    fields |= message(**dict.fromkeys(set(ChatCompletionMessage.model_fields) - {"role", "content"}, nothing))

    request = read_chat(json.dumps(chat_body("", **fields)).encode())

    assert request.messages[0].text.parts == ["hi"]
    assert request.controls == Controls(model=MODEL)


@pytest.mark.parametrize(
    ("fields", "code", "param"),
    [
        ({"tools": [{"type": "function"}]}, "invalid_request", "tools[0].function"),
        ({"tools": [{"type": "custom", "custom": {}}]}, "invalid_request", "tools[0].type"),
        ({"tools": [None]}, "invalid_request", "tools[0]"),
        ({"functions": [{"name": "send_sms"}]}, "unsupported_field", "functions"),
        ({"store": True}, "unsupported_field", "store"),
        ({"logprobs": True}, "unsupported_field", "logprobs"),
        ({"logit_bias": {"1": 1}}, "unsupported_field", "logit_bias"),
        ({"top_k": 20}, "unsupported_field", "top_k"),
        ({"user": 7}, "invalid_request", "user"),
        ({"stop": ["a"] * 17}, "invalid_request", "stop"),
        ({"verbosity": "13800138000"}, "invalid_request", "verbosity"),
        ({"surprise": None}, "unsupported_field", None),
        (message(refusal="No"), "unsupported_field", "messages[0].refusal"),
        (message(role="tool"), "invalid_request", "messages[0].tool_call_id"),
        (message(tool_call_id="1"), "invalid_request", "messages[0].tool_call_id"),
        (message(content=[]), "invalid_request", "messages[0].content"),
        (message(surprise=1), "unsupported_field", "messages[0]"),
        (
            message(content=[{"type": "text", "text": "", "x": 1}]),
            "unsupported_field",
            "messages[0].content[0]",
        ),
        ({"response_format": {"type": "text", "x": 1}}, "unsupported_field", "response_format"),
        ({"response_format": {"type": "json_schema"}}, "invalid_request", "response_format.json_schema"),
        (message(content=[{"type": "image_url"}]), "invalid_request", "messages[0].content[0].type"),
        (message(content=None), "invalid_request", "messages[0].content"),
        (message(content=7), "invalid_request", "messages[0].content"),
        (message(role="function"), "invalid_request", "messages[0].role"),
        ({"messages": [{"role": "user"}]}, "invalid_request", "messages[0].content"),
        ({"messages": []}, "invalid_request", "messages"),
        ({"n": 2}, "invalid_request", "n"),
        ({"n": True}, "invalid_request", "n"),
        ({"temperature": "0.5"}, "invalid_request", "temperature"),
        ({"temperature": 2.5}, "invalid_request", "temperature"),
        ({"temperature": [None]}, "invalid_request", "temperature"),
        ({"temperature": [1]}, "invalid_request", "temperature"),
        ({"max_tokens": 0}, "invalid_request", "max_tokens"),
        ({"known_values": [{"type": "NAME", "value": "x"}] * 201}, "invalid_request", "known_values"),
        (
            {"known_values": [{"type": "NAME", "value": "x" * 501}]},
            "invalid_request",
            "known_values[0].value",
        ),
    ],
)
def test_anything_else_is_refused_with_the_field_to_change(fields, code, param):
    error = refusal(chat_body("hi", **fields))
    assert (error.status, error.code, error.extra["param"]) == (422, code, param)


@pytest.mark.parametrize(
    "body",
    [
        b"",
        b"{",
        b'{"tools": [1], ',
        b'{"model": "\xff"}',
        b'{"model": "\\ud800"}',
        b'{"n": NaN}',
        b"[" * 10**5,
    ],
)
def test_malformed_json_is_400(body):
    assert refusal(body).status == 400


@pytest.mark.parametrize(("text", "is_cut"), [("好\ud83d", True), ("\ude00好", True), ("😀 \\ud83d", False)])
def test_a_cut_emoji_is_named_as_the_cause(text, is_cut):
    body = json.dumps(chat_body(text)).encode()
    error = refusal(body if is_cut else body[:-1])
    assert (error.code, "emoji" in error.message) == ("invalid_json", is_cut)


def test_a_providers_own_option_is_named_with_where_it_belongs():
    message = refusal(chat_body("hi", enable_thinking=False)).message
    assert "'enable_thinking'" in message and "UPSTREAM_EXTRA_BODY" in message


def test_more_than_a_thousand_messages_is_413():
    messages = [{"role": "user", "content": ""}] * 1000
    assert len(read_chat(json.dumps(chat_body("", messages=messages)).encode()).messages) == 1000
    assert refusal(chat_body("", messages=[*messages, messages[0]])).status == 413


MARK = "zqcanary"
keys = st.sampled_from([*ChatRequest.__struct_fields__, "role", "content", "type", MARK, f"` - at `$.{MARK}"])
leaves = st.sampled_from([None, True, 1, 1e300, MARK, "user", "text", f"x' - at `$.{MARK}`"])
anything = st.recursive(leaves, lambda inner: st.lists(inner, max_size=2) | st.dictionaries(keys, inner))


@given(st.dictionaries(keys, anything, max_size=2))
def test_a_refusal_never_repeats_the_input(fields):
    try:
        read_chat(json.dumps(chat_body(MARK) | fields).encode())
    except GatewayError as error:
        assert error.status == 422
        assert MARK not in json.dumps(error.body())
