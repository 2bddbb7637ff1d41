"""A provider's error becomes one of ours, with its hints and without its text."""

import json

import pytest

from gateway_project.errors import CATALOGUE
from gateway_project.rehearsal.standin import event
from tests.gateway_project.api.support import ask
from tests.harness.gateway import error_of
from tests.harness.models import TICKET, sends, streams

both_ways = pytest.mark.parametrize("stream", [False, True])
TOO_LONG, FILTERED, OPTION = "context_length_exceeded", "upstream_content_filter", "upstream_option_rejected"
QUOTA, KEY, LIMITED = "upstream_quota_exhausted", "upstream_key_rejected", "upstream_rate_limited"


def error(message="", **fields):
    return {"error": {"message": f"{message} zq-their-words", **fields}}


def minimax(code):
    return {"choices": None, "base_resp": {"status_code": code, "status_msg": "zq-their-words"}}


@both_ways
@pytest.mark.parametrize(
    ("status", "body", "code", "param"),
    [
        (400, error(code="context_length_exceeded", param="messages"), TOO_LONG, None),
        (
            400,
            error("This model's maximum context length is 8192, with max_tokens", code=400),
            TOO_LONG,
            None,
        ),
        (
            400,
            error("Range of input length should be [1, 9]", code="invalid_parameter_error"),
            TOO_LONG,
            None,
        ),
        (400, error(code="content_filter", param="prompt"), FILTERED, None),
        (400, error(code="data_inspection_failed"), FILTERED, None),
        (400, error(code="unsupported_parameter", param="max_tokens"), OPTION, "max_tokens"),
        (400, error(code="unsupported_parameter", param="zq-their-words"), OPTION, None),
        (400, error("This response_format type is unavailable now"), OPTION, "response_format"),
        (422, error("messages[0].role: unknown variant `developer`"), OPTION, "messages"),
        (400, error("developer is not one of ['system', 'user']"), OPTION, "messages"),
        (402, error("Insufficient Balance"), QUOTA, None),
        (429, error(code="insufficient_quota"), QUOTA, None),
        (400, error(code="Arrearage"), QUOTA, None),
        (401, b"<html>", KEY, None),
        (400, [error("Please pass a valid API key", code=400, status="INVALID_ARGUMENT")], KEY, None),
        (429, error("Allocated quota exceeded", code="insufficient_quota"), LIMITED, None),
        (498, error(), LIMITED, None),
        (200, minimax(1002), LIMITED, None),
        (200, minimax(1004), KEY, None),
        (200, minimax(1008), QUOTA, None),
        (200, minimax(1026), FILTERED, None),
        (200, minimax(1000), "upstream_error", None),
        (500, error(code=["odd"], type={}, param=7), "upstream_error", None),
    ],
)
def test_each_error_has_its_own_code(full_gateway, upstream, stream, status, body, code, param):
    upstream.respond = sends(body, status)

    response = full_gateway.post(TICKET, stream=stream)

    assert (*error_of(response), response.json()["error"]["param"]) == (CATALOGUE[code].status, code, param)
    retried = code in (LIMITED, "upstream_error")
    assert response.headers.get("x-should-retry") == (None if retried else "false")
    assert "zq" not in response.text
    assert len(upstream.received) == 1


@pytest.mark.parametrize(
    ("field", "body", "code"),
    [
        ("error", {"code": 400, "type": "exceed_context_size_error"}, TOO_LONG),
        ("data", error(code="data_inspection_failed"), FILTERED),
        ("data", minimax(1027), FILTERED),
        ("event: error\ndata", {"type": "error", **error(type="overloaded_error")}, "upstream_error"),
    ],
)
def test_an_error_inside_a_stream_has_its_code_too(full_gateway, upstream, field, body, code):
    upstream.respond = streams([event({"content": "Hello"}), f"{field}: {json.dumps(body)}\n\n".encode()])
    assert ask(full_gateway, "chat stream", TICKET).error == code


@both_ways
@pytest.mark.parametrize(
    ("status", "theirs", "ours"),
    [
        (503, {"Retry-After": "20"}, {"retry-after": "20"}),
        (429, {"retry-after-ms": "1500", "Retry-After": "9"}, {"retry-after": "2", "retry-after-ms": "1500"}),
        (503, {"retry-after-ms": "999999999"}, {"retry-after": "3600", "retry-after-ms": "3600000"}),
        (503, {"x-should-retry": "false"}, {"x-should-retry": "false"}),
        (429, {"x-should-retry": "false"}, {"retry-after": "1", "x-should-retry": "false"}),
        (404, {"x-should-retry": "true", "retry-after-ms": "soon"}, {}),
    ],
)
def test_hints_about_trying_again_are_kept(full_gateway, upstream, stream, status, theirs, ours):
    upstream.respond = sends({}, status, theirs)
    headers = full_gateway.post(TICKET, stream=stream).headers
    assert {name: value for name, value in headers.items() if "retry" in name} == ours
