"""The six tests that the specification names."""

import secrets

import pytest

from gateway_project.rehearsal.standin import answering, completion
from masking.placeholders import PLACEHOLDER
from tests.harness.damage import DAMAGE
from tests.harness.gateway import content_of, error_of
from tests.harness.models import EMAIL, PHONE, TICKET, echo, sends, sent_text


def test_same_request_reuses_token_but_requests_are_isolated(gateway, upstream):
    gateway.post(f"{PHONE}，再说一遍{PHONE}")
    first, again = PLACEHOLDER.findall(sent_text(upstream.received[0]))
    upstream.respond = answering(lambda _: first)

    crossed = gateway.post(PHONE, token=gateway.reveal_token)

    assert first == again != sent_text(upstream.received[1])
    assert error_of(crossed) == (502, "placeholder_unknown")
    assert PHONE not in crossed.text


def test_credential_blocks_before_any_redaction(gateway, upstream):
    key = "ghp_" + secrets.token_hex(18)
    messages = [{"role": "user", "content": TICKET}, {"role": "assistant", "content": f"令牌是{key}请查收"}]

    response = gateway.post(messages=messages)

    assert error_of(response) == (403, "credential_detected")
    line = gateway.log_line(response)
    assert [rule["id"] for rule in line["rules"]] == [response.json()["error"]["rule_id"]]
    assert line["masked_count"] == 0
    assert key not in response.text
    assert upstream.received == []


def test_client_cannot_inject_gateway_token_namespace(gateway, upstream):
    split = [{"type": "text", "text": "[[G"}, {"type": "text", "text": "W_PHONE_1]]"}]
    for content in (f"[[GW_PHONE_{secrets.token_hex(16)}]]", "[[GW_PHONE_...]]", split):
        assert error_of(gateway.post(content)) == (422, "placeholder_in_request")
    assert upstream.received == []


@pytest.mark.parametrize("damage", DAMAGE)
def test_unknown_or_damaged_upstream_token_fails_closed(gateway, upstream, damage):
    upstream.respond = answering(lambda received: f"请致电{DAMAGE[damage](sent_text(received))}。")

    for token in (gateway.masked_token, gateway.reveal_token):
        response = gateway.post(PHONE, token=token)
        assert error_of(response) in [(502, "placeholder_unknown"), (502, "placeholder_damaged")]
        assert PHONE not in response.text


def test_response_is_masked_without_reveal_scope(gateway, upstream):
    upstream.respond = answering(echo)

    masked = content_of(gateway.post(TICKET))

    assert PLACEHOLDER.sub("·", masked) == TICKET.replace(PHONE, "·").replace(EMAIL, "·")
    assert content_of(gateway.post(TICKET, token=gateway.reveal_token)) == TICKET


def test_tool_output_is_not_silently_accepted(gateway, upstream):
    reply = completion("Sending it now.")
    reply["choices"][0]["message"]["tool_calls"] = [{"type": "function", "function": {"name": "send_sms"}}]
    upstream.respond = sends(reply)

    assert error_of(gateway.post(TICKET)) == (502, "upstream_tool_call")
