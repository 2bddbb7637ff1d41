"""What the pipeline tells the audit about a reply."""

from gateway_project.rehearsal.standin import completion
from tests.gateway_project.api.support import MODES, ask
from tests.harness.models import TICKET, first_placeholder, says, sends


def test_a_reply_is_a_reveal_only_for_what_really_left(full_gateway, upstream):
    replies = {
        "no value": lambda received: "Thank you.",
        "one value twice": lambda received: f"{first_placeholder(received)} {first_placeholder(received)}",
        "a fault later": lambda received: f"{first_placeholder(received)}, then [[GW_EMAIL_1]]",
    }
    expected = {}
    for name, write in replies.items():
        upstream.respond = says(write)
        for mode in MODES:
            left = name == "one value twice" or (name == "a fault later" and "stream" in mode)
            expected[ask(full_gateway, mode, TICKET).request_id] = {"PHONE": 1} if left else {}

    rows = full_gateway.audit_rows()
    assert {request_id: rows[request_id]["restored"] for request_id in expected} == expected
    assert all(rows[request_id]["revealed"] == bool(restored) for request_id, restored in expected.items())


def test_tokens_are_recorded_even_for_a_reply_that_fails(gateway, upstream):
    usage = {"usage": {"prompt_tokens": 31, "completion_tokens": 7}}
    responses = []
    for text in ("Hello", "[[GW_PHONE_1]]"):
        upstream.respond = sends(completion(text) | usage)
        responses.append(gateway.post(TICKET))

    rows = gateway.audit_rows()
    for response in responses:
        row = rows[response.headers["x-request-id"]]
        assert (row["prompt_tokens"], row["completion_tokens"], row["providers"]) == (31, 7, ["default"])
