import json

import openai
import pytest

from gateway_project.rehearsal.standin import MODEL
from tests.clients.model import AFTER_LOOKUP, GREETING, Draft, get_order
from tests.harness.models import PHONE, TICKET

PARAMETERS = {"type": "object", "properties": {"order_id": {"type": "string"}}, "required": ["order_id"]}
FUNCTION = {"name": "get_order", "parameters": PARAMETERS | {"additionalProperties": False}, "strict": True}
whole_and_streamed = pytest.mark.parametrize("stream", [False, True])


@pytest.fixture
def client(connection):
    with openai.OpenAI(**connection) as client:
        yield client


def chat(client, stream, **options):
    if not stream:
        return client.chat.completions.parse(model=MODEL, **options).choices[0].message
    with client.chat.completions.stream(model=MODEL, **options) as events:
        return events.get_final_completion().choices[0].message


def respond(client, stream, **options):
    if not stream:
        return client.responses.parse(model=MODEL, **options)
    with client.responses.stream(model=MODEL, **options) as events:
        return events.get_final_response()


def test_plain_text_in_both_formats(client):
    reply = client.chat.completions.create(
        model=MODEL, messages=[{"role": "user", "content": TICKET}], user="u"
    )
    response = client.responses.create(model=MODEL, instructions="Be brief.", input=TICKET)
    assert reply.choices[0].message.content == response.output_text == GREETING


@whole_and_streamed
@pytest.mark.filterwarnings("ignore:Pydantic serializer warnings")  # The SDK's own, as it dumps `parsed`.
def test_chat_parses_a_structured_answer_and_takes_it_back_as_history(client, stream):
    messages = [{"role": "user", "content": TICKET}]
    for _ in range(2):
        message = chat(client, stream, messages=messages, response_format=Draft)
        assert message.parsed == Draft(to=PHONE, text=GREETING)
        messages += [message, {"role": "user", "content": "Again"}]


@whole_and_streamed
def test_responses_parse_a_structured_answer_and_take_it_back_as_history(client, stream):
    items = [{"role": "user", "content": TICKET}]
    for _ in range(2):
        response = respond(client, stream, input=items, text_format=Draft)
        assert response.output_parsed == Draft(to=PHONE, text=GREETING)
        items += [*response.output, {"role": "user", "content": "Again"}]


@whole_and_streamed
def test_a_tool_loop_in_chat(client, stream):
    messages, tools = [{"role": "user", "content": TICKET}], [{"type": "function", "function": FUNCTION}]

    first = chat(client, stream, messages=messages, tools=tools)
    (call,) = first.tool_calls
    result = get_order(**json.loads(call.function.arguments))
    messages += [first, {"role": "tool", "tool_call_id": call.id, "content": result}]

    assert chat(client, stream, messages=messages, tools=tools).content == AFTER_LOOKUP


@whole_and_streamed
def test_a_tool_loop_in_responses(client, stream):
    items, tools = [{"role": "user", "content": TICKET}], [{"type": "function", **FUNCTION}]

    (call,) = respond(client, stream, input=items, tools=tools).output
    result = get_order(**json.loads(call.arguments))
    items += [call, {"type": "function_call_output", "call_id": call.call_id, "output": result}]

    assert respond(client, stream, input=items, tools=tools).output_text == AFTER_LOOKUP
