"""Function tools: only those that are listed, only on business IDs, and only once verified."""

import json

import pytest

from gateway_project.rehearsal.standin import completion, event
from masking.placeholders import PLACEHOLDER
from tests.gateway_project.api.support import MODES, ask
from tests.harness.damage import DAMAGE
from tests.harness.gateway import error_of
from tests.harness.models import EMAIL, PHONE, TICKET, first_placeholder, says, sends, streams, tool_call

ORDER = {"order_id": "A-20260928-17"}
every_mode = pytest.mark.parametrize("mode", MODES)


def offer(*names, **definition):
    return [{"type": "function", "function": {"name": name, **definition}} for name in names]


def history(arguments=ORDER, result="shipped", name="get_order", result_of="theirs-get_order"):
    return [
        {"role": "user", "content": "Where is it?"},
        {"role": "assistant", "content": None, "tool_calls": [tool_call(name, arguments)]},
        {"role": "tool", "tool_call_id": result_of, "content": result},
    ]


@pytest.mark.parametrize("fields", [{"tools": offer("get_order")}, {"messages": history()}])
def test_an_entry_point_allows_no_tool_by_default(gateway, upstream, fields):
    response = gateway.post(TICKET, **fields)

    assert error_of(response) == (422, "unsupported_field")
    assert "compliance" in response.json()["error"]["message"]
    assert upstream.received == []


@pytest.mark.parametrize(
    ("fields", "code", "param"),
    [
        ({"tools": offer("get_order", "refund")}, "tool_not_allowed", "tools[1]"),
        ({"messages": history(name="refund")}, "tool_not_allowed", "messages[1].tool_calls[0]"),
        ({"messages": history(result_of="another")}, "invalid_request", "messages[2].content"),
        ({"tools": offer("get_order", "get_order")}, "invalid_request", "tools"),
        ({"tool_choice": "required"}, "invalid_request", "tool_choice"),
        (
            {"tools": offer("get_order"), "tool_choice": offer("send_sms")[0]},
            "invalid_request",
            "tool_choice",
        ),
    ],
)
def test_a_tool_must_be_listed_and_used_consistently(full_gateway, upstream, fields, code, param):
    response = full_gateway.post(TICKET, **fields)

    assert (*error_of(response), response.json()["error"]["param"]) == (422, code, param)
    assert upstream.received == []


@every_mode
def test_calls_on_business_ids_pass_whole(full_gateway, upstream, mode):
    sms = ORDER | {"text": '已发货\n"谢谢"'}
    upstream.respond = says(lambda _: [tool_call("get_order", ORDER), tool_call("send_sms", sms)])

    result = ask(full_gateway, mode, TICKET, tools=["get_order", "send_sms", "Draft"])

    assert result.calls == [("get_order", ORDER), ("send_sms", sms)]
    assert upstream.received[0].json["messages"][0]["content"].endswith(": get_order, send_sms.")


@every_mode
@pytest.mark.parametrize(
    "spell",
    [
        lambda token: json.dumps({"to": token}),
        lambda token: json.dumps({"cc": [{token: 1}]}),
        lambda token: '{"to": "' + "".join(f"\\u{ord(letter):04x}" for letter in token) + '"}',
        lambda token: json.dumps({"to": token[:-10] + "00000000]]"}),
        lambda token: json.dumps({"to": token[-34:-2]}),
    ],
    ids=["value", "key", "escaped", "unknown", "its ID"],
)
def test_a_placeholder_in_a_call_stops_every_call(full_gateway, upstream, mode, spell):
    upstream.respond = says(
        lambda received: [
            tool_call("get_order", ORDER),
            tool_call("send_sms", spell(first_placeholder(received))),
        ]
    )
    result = ask(full_gateway, mode, TICKET, tools=["get_order", "send_sms"])
    assert (result.error, result.calls) == ("placeholder_in_tool_call", [])


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_placeholder_fails_both_kinds_of_tool(full_gateway, upstream, damage):
    errors = []
    for name in ("send_sms", "Draft"):
        upstream.respond = says(
            lambda received, name=name: [tool_call(name, {"to": DAMAGE[damage](first_placeholder(received))})]
        )
        errors.append(ask(full_gateway, "chat", TICKET, tools=[name]).error)
    assert errors[0] == "placeholder_in_tool_call"
    assert errors[1] in ("placeholder_damaged", "placeholder_unknown")


@every_mode
@pytest.mark.parametrize(
    ("call", "options", "code"),
    [
        (tool_call("send_sms", ORDER), {}, "tool_not_offered"),
        (tool_call("get_order", ORDER), {"tool_choice": "none"}, "upstream_tool_call"),
        (tool_call("get_order", '{"order_id": "A-'), {}, "upstream_invalid_reply"),
        (tool_call("get_order", "[1]"), {}, "upstream_invalid_reply"),
        (tool_call("get_order", '{"a": "\\ud83d"}'), {}, "upstream_invalid_reply"),
    ],
)
def test_any_other_call_fails_closed(full_gateway, upstream, mode, call, options, code):
    upstream.respond = says(lambda _: [call])
    result = ask(full_gateway, mode, TICKET, tools=["get_order"], **options)
    assert (result.error, result.calls) == (code, [])


def test_a_call_that_the_output_limit_cut_is_not_sent_on(full_gateway, upstream):
    body = completion(None, "length")
    body["choices"][0]["message"]["tool_calls"] = [tool_call("get_order", "")]
    upstream.respond = sends(body)
    assert error_of(full_gateway.post(TICKET, tools=offer("get_order"))) == (502, "output_limit_too_low")


@pytest.mark.parametrize("place", [{}, {"index": 0}], ids=["no index", "one index"])
def test_geminis_whole_calls_in_a_stream_stay_apart(full_gateway, upstream, place):
    calls = [tool_call("get_order", ORDER) | place, tool_call("send_sms", "") | place]
    upstream.respond = streams([*(event({"tool_calls": [call]}) for call in calls), event({}, "stop")])

    result = ask(full_gateway, "chat stream", TICKET, tools=["get_order", "send_sms"])

    assert (result.calls, result.finish_reason) == ([("get_order", ORDER), ("send_sms", {})], "tool_calls")


def test_an_output_tool_is_restored_for_reveal_alone_and_counts_as_one(full_gateway, upstream):
    name = 'Ann "Red" O\\Hara'
    known = {"extra_body": {"known_values": [{"type": "NAME", "value": name}]}}
    upstream.respond = says(
        lambda received: [tool_call("Draft", {"to": first_placeholder(received, "NAME")})]
    )

    revealed = [ask(full_gateway, mode, f"{name} {PHONE}", tools=["Draft"], **known) for mode in MODES]
    masked = [ask(full_gateway, mode, name, tools=["Draft"], reveal=False, **known) for mode in MODES]

    rows = full_gateway.audit_rows()
    for result in revealed:
        row = rows[result.request_id]
        assert result.calls == [("Draft", {"to": name})]
        assert (row["revealed"], row["restored"], row["tools"]) == (True, {"NAME": 1}, ["Draft"])
    for result in masked:
        assert PLACEHOLDER.fullmatch(result.calls[0][1]["to"])
        assert not rows[result.request_id]["revealed"]


def test_definitions_calls_and_results_are_masked_and_stay_json(full_gateway, upstream):
    messages = history({"note": f"for {EMAIL}"}, json.dumps({"phone": int(PHONE), "total": 12.5}))
    messages[1]["tool_calls"][0]["function"]["arguments"] = json.dumps({"mobile": int(PHONE), "to": EMAIL})
    tools = offer("get_order", description=f"Or ask {EMAIL}", parameters={"type": "object"}, strict=True)

    full_gateway.post(
        messages=messages, tools=tools, tool_choice=offer("get_order")[0], parallel_tool_calls=False
    )

    (received,) = upstream.received
    phone, email = first_placeholder(received), first_placeholder(received, "EMAIL")
    *_, assistant, result = received.json["messages"]
    (call,) = assistant["tool_calls"]
    assert json.loads(call["function"]["arguments"]) == {"mobile": phone, "to": email}
    assert json.loads(result["content"]) == {"phone": phone, "total": 12.5}
    assert call["id"] == result["tool_call_id"] == "call00001"
    assert received.json["tools"][0]["function"] == tools[0]["function"] | {"description": f"Or ask {email}"}
    assert received.json["tool_choice"] == offer("get_order")[0]
    assert received.json["parallel_tool_calls"] is False
