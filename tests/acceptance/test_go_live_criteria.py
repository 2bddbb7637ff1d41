"""The specification's go-live criteria: the real server, the OpenAI SDK and a recording upstream."""

import openai
import pytest

from gateway_project.rehearsal.standin import MODEL, answering, completion
from masking.packs.loader import builtin_rules
from masking.packs.samples import parse_sample
from masking.placeholders import PLACEHOLDER
from masking.rule import CREDENTIAL
from tests.harness.models import EMAIL, PHONE, TICKET, echo, sends, sent_text


def ask(client, text=TICKET, **options):
    options = {"model": MODEL, "messages": [{"role": "user", "content": text}], **options}
    return client.chat.completions.create(**options)


def test_upstream_never_sees_a_value_or_the_callers_authorization(gateway, upstream):
    ask(gateway.sdk(), extra_headers={"Cookie": "session=visitor", "X-Customer": PHONE})

    (received,) = upstream.received
    wire = f"{received.path}{received.headers}{received.body.decode()}"
    assert not [secret for secret in (PHONE, EMAIL, gateway.masked_token, "visitor") if secret in wire]
    assert "A-20260928-17" in wire
    assert received.headers["authorization"] == f"Bearer {gateway.environment['UPSTREAM_API_KEY']}"
    ours = {"host", "user-agent", "accept-encoding", "content-type", "content-length", "authorization"}
    assert set(received.headers) == ours


def test_every_credential_sample_is_refused_and_audited_with_no_upstream_call(gateway, upstream):
    rules = [rule for rule in builtin_rules() if rule.data_class == CREDENTIAL]
    samples = [parse_sample(sample) for rule in rules for sample in rule.samples]
    client, refused = gateway.sdk(), []
    for text, spans in samples:
        if spans:
            with pytest.raises(openai.PermissionDeniedError, match="Rotate") as raised:
                ask(client, text)
            assert raised.value.body["rule_id"] in {rule.id for rule in rules}
            refused.append(raised.value.request_id)

    rows = gateway.audit_rows()
    assert len(refused) >= len(rules) >= 40
    assert not any(rows[request_id]["upstream_called"] for request_id in refused)
    assert upstream.received == []


def test_only_a_caller_with_the_reveal_scope_gets_values(gateway, upstream):
    upstream.respond = answering(echo)

    masked = ask(gateway.sdk())
    revealed = ask(gateway.sdk(gateway.reveal_token))

    assert len(PLACEHOLDER.findall(masked.choices[0].message.content)) == 2
    assert revealed.choices[0].message.content == TICKET
    visible = masked.to_json() + gateway.log()
    assert PHONE not in visible and EMAIL not in visible


def test_a_placeholder_is_new_in_each_request_and_means_nothing_in_another(gateway, upstream):
    client = gateway.sdk(gateway.reveal_token)
    ask(client, PHONE)
    first = sent_text(upstream.received[0])
    upstream.respond = answering(lambda _: first)

    with pytest.raises(openai.InternalServerError) as raised:
        ask(client, PHONE)

    assert (raised.value.status_code, raised.value.code) == (502, "placeholder_unknown")
    assert PLACEHOLDER.fullmatch(first)
    assert first != sent_text(upstream.received[1])


@pytest.mark.parametrize(
    "options",
    [
        {"stream": True},
        {"tools": [{"type": "function", "function": {"name": "send_sms"}}]},
        {"messages": [{"role": "user", "content": [{"type": "image_url", "image_url": {"url": "x"}}]}]},
        {"messages": [{"role": "user", "content": [{"type": "file", "file": {"file_id": "x"}}]}]},
        {"messages": [{"role": "tool", "content": "x", "tool_call_id": "1"}]},
        {"extra_body": {"can_reveal": True}},
    ],
)
def test_streams_tools_attachments_roles_and_extra_fields_are_refused(gateway, upstream, options):
    with pytest.raises(openai.UnprocessableEntityError):
        ask(gateway.sdk(), **options)
    assert upstream.received == []


@pytest.mark.parametrize("caller", ["masked_token", "reveal_token"])
@pytest.mark.parametrize(
    ("damage", "code"),
    [
        (lambda token: token[:-10] + "00000000]]", "placeholder_unknown"),
        (lambda token: token[:25], "placeholder_damaged"),
        (lambda token: token.replace("_", r"\_"), "placeholder_damaged"),
    ],
)
def test_an_unknown_truncated_or_malformed_placeholder_fails_closed(gateway, upstream, caller, damage, code):
    upstream.respond = answering(lambda received: damage(sent_text(received)))

    with pytest.raises(openai.InternalServerError) as raised:
        ask(gateway.sdk(getattr(gateway, caller)), PHONE)

    assert (raised.value.status_code, raised.value.code) == (502, code)


def test_new_upstream_fields_are_not_reflected(gateway, upstream):
    reply = completion("Hello") | {"id": "novel", "model": "novel", "novel": 1}
    reply["choices"][0]["novel"] = reply["choices"][0]["message"]["novel"] = 1
    reply["usage"] = {"total_tokens": 3, "novel": 1}
    upstream.respond = sends(reply, headers={"X-Novel": "novel", "Set-Cookie": "novel=1"})

    response = gateway.post(TICKET)

    assert response.json()["choices"][0]["message"] == {"role": "assistant", "content": "Hello"}
    assert "novel" not in f"{response.text}{response.headers}".lower()
