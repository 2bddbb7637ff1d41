"""Structured output: every string of a schema is scanned, and the model is never pushed to invent a value."""

import json
import secrets

import jsonschema_rs
import pytest

from masking.placeholders import PLACEHOLDER
from tests.gateway_project.api.support import ask
from tests.harness.gateway import content_of, error_of
from tests.harness.models import EMAIL, PHONE, TICKET, first_placeholder, says, sent_text, tool_call


def shaped(schema, name="answer_shape", **more):
    return {
        "response_format": {"type": "json_schema", "json_schema": {"name": name, "schema": schema, **more}}
    }


def fields(**properties):
    return {"type": "object", "properties": properties, "required": list(properties)}


def sent_schema(upstream):
    return upstream.received[-1].json["response_format"]["json_schema"]["schema"]


def test_a_schema_without_a_value_reaches_the_model_unchanged(gateway, upstream):
    count = {"type": "integer", "minimum": -(2**53) + 1, "maximum": 2**31 - 1, "default": 3}
    schema = fields(
        name={"type": "string", "title": "Name", "description": "The customer's full name"},
        password={"type": ["string", "null"], "title": "Password", "default": None},
        email={"type": "string", "title": "Email", "format": "email", "maxLength": 254},
        ranker={"type": "number", "title": "Ranker"},
        order={"type": "string", "pattern": r"^A-\d{8}-\d+$"},
        tone={"enum": ["formal", "friendly", "道歉"], "default": "formal"},
        items={"type": "array", "items": {"$ref": "#/$defs/Item"}, "minItems": 1},
    ) | {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "$defs": {"Item": fields(count=count)},
        "additionalProperties": False,
        "x-order": ["name", "tone"],
    }
    request = shaped(schema, strict=True, description="A reply")

    gateway.post("Where is my order?", **request)

    assert upstream.received[0].json["response_format"] == request["response_format"]


@pytest.mark.parametrize(
    "schema",
    [
        {"description": f"Call {PHONE}", "title": PHONE, "$comment": PHONE, "$id": PHONE, "format": PHONE},
        {"type": PHONE, "required": [PHONE], "$ref": f"https://schemas.example/{PHONE}"},
        fields(**{PHONE: {"type": "string"}}),
        fields(to={"enum": [PHONE, "none"], "default": PHONE, "const": PHONE}),
        fields(to={"examples": [int(PHONE), {"nested": [PHONE]}], "default": int(PHONE)}),
        fields(to={"type": "integer", "minimum": int(PHONE), "maximum": int(PHONE)}),
        fields(to={"pattern": f"^{PHONE}$"}, cc={"pattern": EMAIL.replace(".", r"\.")}),
        {"anyOf": [{"items": [{"not": {PHONE: 1, "x-owner": {EMAIL: [PHONE]}}}]}], "properties": [PHONE]},
        fields(ssn={"type": "string", "examples": ["078051120"]}),
    ],
)
def test_no_value_leaves_from_any_place_in_a_schema(gateway, upstream, schema):
    assert gateway.post("Hello", **shaped(schema, name=f"n{PHONE}", description=EMAIL)).status_code == 200

    sent = PLACEHOLDER.sub("", upstream.received[0].body.decode())
    assert [value for value in (PHONE, "li.wei", "wei@example", "078051120") if value in sent] == []
    assert upstream.received[0].json["response_format"]["json_schema"]["name"] == "answer"


def test_a_masked_schema_still_describes_the_restored_answer(gateway, upstream):
    schema = fields(**{EMAIL: {"$ref": f"#/$defs/{PHONE}"}}) | {"$defs": {PHONE: {"enum": [PHONE, "none"]}}}

    def masked_answer(received):
        return {first_placeholder(received, "EMAIL"): first_placeholder(received)}

    upstream.respond = says(lambda received: json.dumps(masked_answer(received)))

    answer = json.loads(content_of(gateway.post("Hello", token=gateway.reveal_token, **shaped(schema))))

    assert jsonschema_rs.is_valid(sent_schema(upstream), masked_answer(upstream.received[0]))
    assert answer == {EMAIL: PHONE}


def test_a_placeholder_fits_wherever_its_value_would(gateway, upstream):
    schema = fields(
        phone={"type": "string", "pattern": r"^1\d{10}$", "description": "A mobile number"},
        email={"anyOf": [{"type": "string", "format": "email"}, {"type": "null"}]},
        sms={"type": "string", "maxLength": 20},
        at={"type": "string", "format": "date-time"},
    )

    gateway.post(TICKET, **shaped(schema))

    phone, email = (first_placeholder(upstream.received[0], name) for name in ("PHONE", "EMAIL"))
    sent, answer = sent_schema(upstream), {"phone": phone, "email": email, "sms": phone}
    assert jsonschema_rs.is_valid(sent, answer | {"at": "2026-09-28T10:00:00Z"}, validate_formats=True)
    assert sent["properties"]["at"] == schema["properties"]["at"]
    description = sent["properties"]["phone"]["description"]
    assert description.startswith("A mobile number\n") and description.endswith(r"pattern ^1\d{10}$")


@pytest.mark.parametrize("mode", ["chat", "chat stream"])
def test_a_customers_name_in_a_programs_words_leaves_them_usable(full_gateway, upstream, mode):
    schema = fields(unit_price={"enum": ["price", "free"]}, customer={"type": "string"})
    known = {"known_values": [{"type": "NAME", "value": "Price"}]}
    tools = [{"type": "function", "function": {"name": "get_order", "parameters": schema}}]

    def answer(received):
        tools = received.json.get("tools")
        sent = tools[0]["function"]["parameters"] if tools else sent_schema(upstream)
        key, choices = next(iter(sent["properties"].items()))
        fields = {key: choices["enum"][0]}
        return (
            [tool_call("get_order", fields)]
            if tools
            else json.dumps(fields | {"customer": sent_text(received)})
        )

    upstream.respond = says(answer)
    draft = ask(full_gateway, mode, "Price", reveal=False, extra_body=known, **shaped(schema))
    call = ask(full_gateway, mode, "Price", reveal=False, extra_body=known | {"tools": tools})

    assert PLACEHOLDER.sub("…", draft.text) == '{"unit_price": "price", "customer": "…"}'
    assert call.calls == [("get_order", {"unit_price": "price"})]
    assert not any(b"price" in received.body.lower() for received in upstream.received)


def test_a_title_that_repeats_a_masked_key_is_left_out(gateway, upstream):
    known = [{"type": "NAME", "value": "Vexmoor"}]
    gateway.post("Hello", known_values=known, **shaped(fields(vexmoor={"title": "Vexmoor"})))
    assert b"vexmoor" not in upstream.received[0].body.lower()


def nested(depth):
    schema = {}
    for _ in range(depth - 1):
        schema = {"items": schema}
    return schema


@pytest.mark.parametrize(
    ("schema", "code", "advice"),
    [
        (fields(key={"default": "ghp_" + secrets.token_hex(18)}), "credential_detected", "Rotate"),
        (fields(password={"default": "x9" + secrets.token_hex(6)}), "credential_detected", "Rotate"),
        ({"title": "[[GW_PHONE_1]]"}, "placeholder_in_request", "original text"),
        (fields(phone={"enum": [int(PHONE)]}), "invalid_request", "a string"),
        (nested(65), "invalid_request", "64 levels"),
        ({"description": "x" * 128 * 1024}, "invalid_request", "128 KiB"),
    ],
    ids=["key", "password", "placeholder", "number", "deep", "large"],
)
def test_what_cant_be_masked_is_refused(gateway, upstream, schema, code, advice):
    response = gateway.post("Hello", **shaped(schema))

    assert error_of(response)[1] == code
    assert advice in response.json()["error"]["message"]
    assert upstream.received == []


def test_the_deepest_schema_passes_and_an_endless_one_is_refused(gateway):
    assert gateway.post("Hello", **shaped(nested(64))).status_code == 200
    endless = '{"metadata": {"a": ' + "[" * 10**5 + "]" * 10**5 + "}}"
    assert error_of(gateway.post(content=endless)) == (400, "invalid_json")
