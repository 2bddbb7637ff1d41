"""POST /v1/responses, judged by the OpenAI SDK's own types."""

import json

import jsonschema_rs
import pytest
from openai.types.responses import Response, ResponseStreamEvent
from openai.types.responses.response_create_params import ResponseCreateParamsNonStreaming
from pydantic import TypeAdapter

from gateway_project.rehearsal.standin import MODEL, answering, completion, event
from tests.gateway_project.api.support import post_response
from tests.harness.gateway import error_of
from tests.harness.models import PHONE, TICKET, echo, says, sends, streams, tool_call

GET_ORDER = {"type": "function", "name": "get_order"}


def events_of(response):
    events = []
    for block in response.text.split("\n\n")[:-1]:
        name, data = block.split("\n")
        events.append(TypeAdapter(ResponseStreamEvent).validate_json(data.removeprefix("data: ")))
        assert name == f"event: {events[-1].type}"
    assert [event.sequence_number for event in events] == list(range(len(events)))
    return events


def test_it_reaches_the_provider_as_a_chat_completion(full_gateway, upstream):
    replayed = {"type": "output_text", "text": "One moment.", "annotations": [], "logprobs": []}
    calls = [
        {"type": "function_call", "call_id": key, "name": "get_order", "arguments": "{}"} for key in "ab"
    ]
    items = [
        {"role": "user", "content": [{"type": "input_text", "text": text} for text in ("Where ", "is it?")]},
        {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "opaque"},
        {"type": "message", "id": "msg_1", "status": "completed", "role": "assistant", "content": [replayed]},
        *calls,
        *({"type": "function_call_output", "call_id": key, "output": key} for key in "ba"),
    ]
    shape = {"name": "reply", "schema": {"type": "object"}, "strict": True}

    post_response(
        full_gateway,
        instructions="Be brief.",
        input=items,
        max_output_tokens=50,
        reasoning={"effort": "low", "summary": "auto"},
        text={"format": {"type": "json_schema", **shape}, "verbosity": "low"},
        tools=[GET_ORDER],
        tool_choice=GET_ORDER,
        temperature=0,
        store=False,
        include=["reasoning.encrypted_content"],
        user="someone",
    )

    function = {"type": "function", "function": {"name": "get_order"}}
    sent_calls = [tool_call("get_order", {}) | {"id": f"call0000{number}"} for number in (1, 2)]
    assert upstream.received[0].json == {
        "model": MODEL,
        "messages": [
            {"role": "system", "content": "Be brief."},
            {"role": "user", "content": "Where is it?"},
            {"role": "assistant", "content": "One moment.", "tool_calls": sent_calls},
            {"role": "tool", "content": "b", "tool_call_id": "call00002"},
            {"role": "tool", "content": "a", "tool_call_id": "call00001"},
        ],
        "temperature": 0,
        "max_completion_tokens": 50,
        "reasoning_effort": "low",
        "verbosity": "low",
        "response_format": {"type": "json_schema", "json_schema": shape},
        "tools": [function],
        "tool_choice": function,
    }


@pytest.mark.parametrize("nothing", [None, []])
def test_any_openai_field_that_is_null_or_an_empty_list_is_absent(gateway, upstream, nothing):
    fields = dict.fromkeys(set(ResponseCreateParamsNonStreaming.__annotations__) - {"model"}, nothing)
    post_response(gateway, **fields | {"input": "hi"})
    assert upstream.received[0].json == {"model": MODEL, "messages": [{"role": "user", "content": "hi"}]}


@pytest.mark.parametrize(
    ("fields", "param", "advice"),
    [
        ({"previous_response_id": "resp_1"}, "previous_response_id", "again in 'input'"),
        ({"conversation": "conv_1"}, "conversation", "again in 'input'"),
        ({"store": True}, "store", "Send false"),
        ({"background": True}, "background", "stream it"),
        ({"prompt": {"id": "pmpt_1"}}, "prompt", "'instructions'"),
        ({"truncation": "auto"}, "truncation", "shorten"),
        ({"include": ["message.output_text.logprobs"]}, "include", "Remove it"),
        ({"tools": [{"type": "web_search"}]}, "tools[0].type", "Built-in"),
        ({"tools": [GET_ORDER]}, "tools", "compliance"),
        ({"input": [{"type": "item_reference", "id": "msg_1"}]}, "input[0].type", "'store' to false"),
        (
            {"input": [{"role": "user", "content": [{"type": "input_image"}]}]},
            "input[0].content[0].type",
            "Images",
        ),
        ({"input": [{"role": "user", "content": "a", "output": "b"}]}, "input[0].output", "Remove it"),
        ({"input": [{"content": "a"}]}, "input[0].role", "user"),
        ({"input": [{"type": "reasoning"}]}, "input", "one or more"),
        ({"text": {"format": {"type": "json_schema"}}}, "text.format.name", "letters"),
        ({"stream": True}, "stream", "GATEWAY_STREAMING"),
    ],
)
def test_a_refusal_says_what_to_do(gateway, upstream, fields, param, advice):
    response = post_response(gateway, **{"input": TICKET} | fields)

    assert (response.status_code, response.json()["error"]["param"]) == (422, param)
    assert advice in response.json()["error"]["message"]
    assert upstream.received == []


def test_the_reply_echoes_nothing_and_keeps_to_the_sdk_and_our_own_document(full_gateway, upstream):
    details = {
        "prompt_tokens_details": {"cached_tokens": 4},
        "completion_tokens_details": {"reasoning_tokens": 2},
    }
    body = completion("Hello", "tool_calls") | {
        "usage": {"prompt_tokens": 9, "completion_tokens": 3, **details}
    }
    body["choices"][0]["message"]["tool_calls"] = [tool_call("get_order", {})]
    upstream.respond = sends(body)

    tools = [GET_ORDER | {"description": PHONE}]
    response = post_response(full_gateway, input="hi", instructions=PHONE, tools=tools, metadata={"a": PHONE})
    chat = full_gateway.post("hi", tools=[{"type": "function", "function": {"name": "get_order"}}])

    reply = Response.model_validate(response.json())
    assert [item.type for item in reply.output] == ["message", "function_call"]
    assert (reply.output_text, reply.status, reply.usage.total_tokens) == ("Hello", "completed", 12)
    assert reply.usage.input_tokens_details.cached_tokens == 4
    assert reply.usage.output_tokens_details.reasoning_tokens == 2
    assert chat.json()["usage"] == body["usage"]
    assert PHONE not in response.text and "theirs" not in response.text + chat.text
    paths = full_gateway.http.get("/openapi.json").json()["paths"]
    for each in (response, chat):
        promised = paths[each.url.path]["post"]["responses"]["200"]["content"]["application/json"]["schema"]
        jsonschema_rs.validate(promised, each.json())


def test_a_stream_has_every_event_in_order_and_ends_with_the_whole_text(full_gateway, upstream):
    upstream.respond = answering(echo)

    events = events_of(
        post_response(full_gateway, input=TICKET, stream=True, token=full_gateway.reveal_token)
    )

    deltas = [event.delta for event in events if event.type == "response.output_text.delta"]
    assert "".join(deltas) == events[-1].response.output_text == TICKET and len(deltas) > 3
    assert [kind.removeprefix("response.") for kind in dict.fromkeys(event.type for event in events)] == [
        "created",
        "in_progress",
        "output_item.added",
        "content_part.added",
        "output_text.delta",
        "output_text.done",
        "content_part.done",
        "output_item.done",
        "completed",
    ]
    assert events[-1].response.usage.total_tokens == 0


def test_a_streamed_call_has_its_events_and_no_empty_message(full_gateway, upstream):
    upstream.respond = says(lambda _: [tool_call("get_order", {"id": 1})])

    events = events_of(post_response(full_gateway, input="hi", stream=True, tools=[GET_ORDER]))

    (item,) = events[-1].response.output
    assert [event.delta for event in events if event.type.endswith("arguments.delta")] == [item.arguments]
    assert json.loads(item.arguments) == {"id": 1}


def test_the_output_limit_makes_a_response_incomplete(full_gateway, upstream):
    upstream.respond = streams([event({"content": "Hel"}, "length")])
    last = events_of(post_response(full_gateway, input="hi", stream=True))[-1]
    assert (last.type, last.response.incomplete_details.reason) == (
        "response.incomplete",
        "max_output_tokens",
    )


def test_a_failure_ends_a_stream_with_our_code_and_no_completion(full_gateway, upstream):
    upstream.respond = answering(lambda received: f"Hello, {echo(received)[:-1]} there")

    response = post_response(full_gateway, input=PHONE, stream=True)

    *_, error, failed = events_of(response)
    assert (error.code, failed.response.status) == ("placeholder_damaged", "failed")
    assert "GW_" not in response.text and "completed" not in response.text
    assert error_of(post_response(full_gateway, input=PHONE)) == (502, "placeholder_damaged")
