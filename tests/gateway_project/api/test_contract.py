import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openai.types.chat import ChatCompletionMessage
from openai.types.chat.completion_create_params import CompletionCreateParamsNonStreaming

from gateway_project.api.chat.contract import ChatRequest, parse_request
from gateway_project.errors import GatewayError
from tests.harness.gateway import chat_body


def refusal(body):
    with pytest.raises(GatewayError) as raised:
        parse_request(body if isinstance(body, bytes) else json.dumps(body).encode())
    return raised.value


def message(**fields):
    return {"messages": [{"role": "user", "content": "hi", **fields}]}


@pytest.mark.parametrize("nothing", [None, []])
def test_any_openai_field_that_is_null_or_an_empty_list_is_absent(nothing):
    fields = dict.fromkeys(set(CompletionCreateParamsNonStreaming.__annotations__) - {"model"}, nothing)
    fields |= message(**dict.fromkeys(set(ChatCompletionMessage.model_fields) - {"role", "content"}, nothing))

    request = parse_request(json.dumps(chat_body("", **fields)).encode())

    assert request.messages[0].parts() == ["hi"]
    assert not request.stream


@pytest.mark.parametrize(
    ("fields", "code", "param"),
    [
        ({"tools": [{"type": "function"}]}, "unsupported_field", "tools"),
        ({"tools": [None]}, "unsupported_field", "tools"),
        ({"user": "someone"}, "unsupported_field", "user"),
        ({"stop": ["\n"]}, "unsupported_field", "stop"),
        ({"metadata": {}}, "unsupported_field", "metadata"),
        ({"surprise": None}, "unsupported_field", None),
        (message(name="someone"), "unsupported_field", "messages[0].name"),
        (message(surprise=1), "unsupported_field", "messages[0]"),
        (
            message(content=[{"type": "text", "text": "", "x": 1}]),
            "unsupported_field",
            "messages[0].content[0]",
        ),
        ({"response_format": {"type": "text", "x": 1}}, "unsupported_field", "response_format"),
        ({"response_format": {"type": "json_schema"}}, "invalid_request", "response_format.type"),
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


def test_more_than_a_thousand_messages_is_413():
    messages = [{"role": "user", "content": ""}] * 1000
    assert len(parse_request(json.dumps(chat_body("", messages=messages)).encode()).messages) == 1000
    assert refusal(chat_body("", messages=[*messages, messages[0]])).status == 413


MARK = "zqcanary"
keys = st.sampled_from([*ChatRequest.__struct_fields__, "role", "content", "type", MARK, f"` - at `$.{MARK}"])
leaves = st.sampled_from([None, True, 1, 1e300, MARK, "user", "text", f"x' - at `$.{MARK}`"])
anything = st.recursive(leaves, lambda inner: st.lists(inner, max_size=2) | st.dictionaries(keys, inner))


@given(st.dictionaries(keys, anything, max_size=2))
def test_a_refusal_never_repeats_the_input(fields):
    try:
        parse_request(json.dumps(chat_body(MARK) | fields).encode())
    except GatewayError as error:
        assert error.status == 422
        assert MARK not in json.dumps(error.body())
