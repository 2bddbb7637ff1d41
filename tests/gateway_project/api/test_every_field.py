"""Puts a canary wherever either contract takes a string, so that no new field can skip the scan."""

import copy

import pytest
from msgspec import inspect

from gateway_project.api.chat.contract import ChatRequest
from gateway_project.api.responses.contract import ResponsesRequest
from gateway_project.rehearsal.standin import MODEL
from tests.harness.models import tool_call

CANARY = "13957120486"
SCHEMA = {"name": "reply", "schema": {"type": "object"}}
FUNCTION = {"name": "get_order", "parameters": {"type": "object"}}
SHARED = {"model": MODEL, "known_values": [{"type": "NAME", "value": "Ann"}]}
CHAT = SHARED | {
    "messages": [
        {"role": "user", "content": [{"type": "text", "text": "hi"}]},
        {"role": "assistant", "content": "hi", "tool_calls": [tool_call("get_order", {})]},
        {"role": "tool", "content": "hi", "tool_call_id": "theirs-get_order"},
    ],
    "stop": ["END"],
    "response_format": {"type": "json_schema", "json_schema": SCHEMA},
    "tools": [{"type": "function", "function": FUNCTION}],
    "tool_choice": {"type": "function", "function": {"name": "get_order"}},
}
RESPONSES = SHARED | {
    "input": [
        {"role": "user", "content": [{"type": "input_text", "text": "hi"}]},
        {"type": "reasoning"},
        {"type": "function_call", "call_id": "a", "name": "get_order", "arguments": "{}"},
        {"type": "function_call", "call_id": "b", "name": "get_order", "arguments": "{}"},
        {"type": "function_call_output", "call_id": "a", "output": [{"type": "input_text", "text": "hi"}]},
    ],
    "text": {"format": {"type": "json_schema", **SCHEMA}},
    "tools": [{"type": "function", **FUNCTION}],
    "tool_choice": {"type": "function", "name": "get_order"},
}


def takes_text(kind):
    match kind:
        case inspect.StrType() | inspect.AnyType() | inspect.DictType() | inspect.RawType():
            return True
        case inspect.UnionType():
            return any(map(takes_text, kind.types))
        case inspect.ListType():
            return takes_text(kind.item_type)
        case inspect.StructType():
            return any(takes_text(field.type) for field in kind.fields)
    harmless = (inspect.NoneType, inspect.BoolType, inspect.IntType, inspect.FloatType, inspect.LiteralType)
    assert isinstance(kind, harmless), f"Teach this walk about {kind}."
    return False


def places(kind, samples, path):
    """Each place for a canary, with the canary. `samples` are the request's values there, by their paths."""
    match kind:
        case inspect.UnionType():
            for option in kind.types:
                yield from places(option, samples, path)
        case inspect.StrType():
            yield from ((at, CANARY) for at in samples)
        case inspect.AnyType() | inspect.DictType() | inspect.RawType():
            yield from ((at, {CANARY: [CANARY, int(CANARY)]}) for at in samples)
        case inspect.ListType() if takes_text(kind):
            lists = {at: value for at, value in samples.items() if isinstance(value, list)}
            items = {(*at, index): item for at, value in lists.items() for index, item in enumerate(value)}
            assert items, f"Give the sample request a list at {path}."
            yield from places(kind.item_type, items, f"{path}[]")
        case inspect.StructType() if takes_text(kind):
            objects = {at: value for at, value in samples.items() if isinstance(value, dict)}
            assert objects, f"Give the sample request an object at {path}."
            for field in kind.fields:
                name = field.encode_name
                values = {(*at, name): value.get(name) for at, value in objects.items()}
                yield from places(field.type, values, f"{path}.{name}")


def with_value(body, at, value):
    node = body = copy.deepcopy(body)
    for step in at[:-1]:
        node = node[step]
    node[at[-1]] = value
    return body


@pytest.mark.parametrize(
    ("route", "contract", "sample"),
    [("chat/completions", ChatRequest, CHAT), ("responses", ResponsesRequest, RESPONSES)],
    ids=["chat", "responses"],
)
def test_every_string_is_masked_dropped_or_refused(full_gateway, upstream, route, contract, sample):
    def post(body):
        headers = {"Authorization": f"Bearer {full_gateway.masked_token}"}
        return full_gateway.http.post(f"/v1/{route}", json=body, headers=headers)

    assert post(sample).status_code == 200
    outcomes = {}
    for at, canary in places(inspect.type_info(contract), {(): sample}, "$"):
        upstream.received.clear()
        response = post(with_value(sample, at, canary))
        sent = "".join(received.body.decode() for received in upstream.received)
        assert response.status_code in (200, 422) and CANARY not in sent + response.text, at
        outcomes[at] = "masked" if "[[GW_PHONE_" in sent else "dropped" if sent else "refused"

    assert all(list(outcomes.values()).count(outcome) >= 5 for outcome in ("masked", "dropped", "refused"))
    assert CANARY not in f"{full_gateway.log()}{full_gateway.audit_rows()}"
