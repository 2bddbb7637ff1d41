"""A 403 tells the caller where each credential stands, and tells the log and the audit only the rules."""

import secrets

from gateway_project.pipeline.refusals import MAX_FINDINGS
from tests.gateway_project.api.support import post_response
from tests.harness.gateway import error_of
from tests.harness.models import tool_call


def github_token():
    return "ghp_" + secrets.token_hex(18)


def findings_of(response):
    assert error_of(response) == (403, "credential_detected")
    return response.json()["error"]["findings"]


def test_a_backend_can_cut_the_findings_out_and_retry(gateway, upstream):
    stripe_key = "sk_live_" + secrets.token_hex(12)
    texts = ["Be brief.", f"😀令牌{github_token()}，还有 {stripe_key}。", f"Ｉ saw {github_token()} too"]

    def post():
        return gateway.post(messages=[{"role": "user", "content": text} for text in texts])

    refused = post()
    findings = findings_of(refused)
    for finding in sorted(findings, key=lambda finding: -finding["start"]):
        text = texts[finding["message"]]
        texts[finding["message"]] = f"{text[: finding['start']]}…{text[finding['end'] :]}"

    assert texts == ["Be brief.", "😀令牌…，还有 …。", "Ｉ saw … too"]
    assert post().status_code == 200
    assert all(set(finding) == {"rule_id", "message", "start", "end"} for finding in findings)
    rule_ids = list(dict.fromkeys(finding["rule_id"] for finding in findings))
    assert [rule["id"] for rule in gateway.log_line(refused)["rules"]] == rule_ids and len(rule_ids) == 2
    row = gateway.audit_rows()[refused.headers["x-request-id"]]
    assert sorted(hit["count"] for hit in row["rules"]) == [1, 2]
    assert "start" not in f"{row}{gateway.log_line(refused)}"


def test_a_finding_outside_a_messages_content_names_its_field(full_gateway):
    key = github_token()
    arguments = f'{{"id": "{key}"}}'
    response = full_gateway.post(
        messages=[{"role": "assistant", "tool_calls": [tool_call("get_order", arguments)]}],
        stop=["END", key],
        tools=[{"type": "function", "function": {"name": "get_order", "description": key}}],
    )
    known = full_gateway.post(
        "Hello", known_values=[{"type": "NAME", "value": value} for value in ("Al", key)]
    )

    places = [tuple(found[name] for name in ("message", "param", "start")) for found in findings_of(response)]
    assert places == [
        (None, "messages[0].tool_calls[0].function.arguments", arguments.index(key)),
        (None, "stop[1]", 0),
        (None, "tools[0]", None),
    ]
    assert [found["param"] for found in findings_of(known)] == ["known_values[1].value"]


def test_indexes_are_the_callers_own_in_the_responses_format(gateway):
    parts = [{"type": "input_text", "text": text} for text in ("See ", github_token())]
    items = [{"type": "reasoning", "summary": []}, {"role": "user", "content": parts}]

    findings = findings_of(post_response(gateway, instructions=github_token(), input=items))

    assert [(found["message"], found.get("param"), found["start"]) for found in findings] == [
        (None, "instructions", 0),
        (1, None, 4),
    ]


def test_the_list_is_capped_and_the_audit_still_hears_of_every_rule(gateway):
    text = " ".join([*(github_token() for _ in range(150)), "sk_live_" + secrets.token_hex(12)])
    response = gateway.post(text)

    assert len(findings_of(response)) == MAX_FINDINGS == 100
    assert len(gateway.log_line(response)["rules"]) == 2
