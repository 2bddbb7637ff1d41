"""Several providers: each with its own key and dialect, and fail-over only to those that are allowed."""

import re
import secrets
from types import SimpleNamespace

import pytest
from aiohttp import web

from gateway_project.providers import provider
from gateway_project.rehearsal.private_gateway import free_port
from gateway_project.rehearsal.standin import MODEL, StandIn, answering, event
from masking.placeholders import PLACEHOLDER
from tests.gateway_project.api.support import MODES, ask, make_policy_live
from tests.harness.gateway import content_of, error_of, wait_until
from tests.harness.models import PHONE, TICKET, echo, hangs, says, sends, sent_text, streams, tool_call

CODE = re.compile(r"Phone_\d{6}")


@pytest.fixture(scope="module")
def deployment(start_shared_gateway):
    """`new` comes first and serves MODEL, but it is not allowed. Nothing listens where `gone` is."""
    with StandIn() as new, StandIn() as cn, StandIn() as us:
        providers = {
            "NEW": (new.url, f"{MODEL},new-only"),
            "GONE": (f"http://127.0.0.1:{free_port()}/v1", "rescued"),
            "CN": (cn.url, f"{MODEL}=their-name,cn-only"),
            "US": (us.url, f"{MODEL},rescued"),
        }
        environment = {"UPSTREAMS": ",".join(providers), "ALLOWED_MODELS": "", "GATEWAY_STREAMING": "true"}
        for name, (url, models) in providers.items():
            own = {"URL": url, "MODELS": models, "API_KEY": secrets.token_hex(16)}
            environment |= {f"UPSTREAM_{name}_{setting}": value for setting, value in own.items()}
        gateway = start_shared_gateway(
            **environment,
            UPSTREAM_DEADLINE_SECONDS="5",
            UPSTREAM_CN_DEADLINE_SECONDS="2",
            UPSTREAM_CN_PLACEHOLDERS="compact",
            UPSTREAM_CN_COMPAT="system_role,max_tokens",
            UPSTREAM_US_EXTRA_BODY='{"max_tokens": 500}',
        )
        tools = {"tools": ["Draft", "send_sms"], "output_tools": ["Draft"]}
        make_policy_live(gateway, {"providers": ["cn", "gone", "us"], **tools})
        # Until the worker loads that policy, it serves every provider that was set at its first start.
        wait_until(lambda: "new-only" not in [model.id for model in gateway.sdk().models.list()])
        yield SimpleNamespace(gateway=gateway, new=new, cn=cn, us=us)
        gateway.stop()


@pytest.fixture
def site(deployment):
    deployment.cn.respond = deployment.us.respond = answering(echo)
    deployment.gateway.post("An answer ends the provider's rest.", model="cn-only")
    deployment.cn.received.clear()
    deployment.us.received.clear()
    yield deployment
    assert deployment.new.received == []


async def resets(received):
    received.request.transport.abort()
    return web.Response()


def test_a_provider_that_the_entry_point_does_not_list_gets_nothing(site):
    assert [model.id for model in site.gateway.sdk().models.list()] == [MODEL, "rescued", "cn-only"]
    assert error_of(site.gateway.post(TICKET, model="new-only")) == (403, "provider_not_allowed")


def test_each_provider_gets_its_own_key_model_name_and_dialect(site):
    site.cn.respond = sends({}, 503)
    messages = [{"role": "developer", "content": "Be brief."}, {"role": "user", "content": PHONE}]

    response = site.gateway.post(messages=messages, max_completion_tokens=50, token=site.gateway.reveal_token)

    (cn,), (us,) = site.cn.received, site.us.received
    assert (content_of(response), response.json()["model"]) == (PHONE, MODEL)
    for name, received in ("CN", cn), ("US", us):
        assert (
            received.headers["authorization"]
            == f"Bearer {site.gateway.environment[f'UPSTREAM_{name}_API_KEY']}"
        )
    assert cn.json | {"messages": None} == {"model": "their-name", "messages": None, "max_tokens": 50}
    assert us.json | {"messages": None} == {"model": MODEL, "messages": None, "max_completion_tokens": 50}
    assert [message["role"] for message in cn.json["messages"]] == ["system", "user"]
    assert [message["role"] for message in us.json["messages"]] == ["system", "developer", "user"]
    assert CODE.fullmatch(sent_text(cn)) and PLACEHOLDER.fullmatch(sent_text(us))
    assert site.gateway.audit_rows()[response.headers["x-request-id"]]["providers"] == ["cn", "us"]


@pytest.mark.parametrize("mode", ["chat", "responses stream"])
@pytest.mark.parametrize(
    "fault",
    [
        resets,
        sends({}, 429),
        sends({}, 500),
        sends({}, 402),
        sends({"base_resp": {"status_code": 1002}}),
        hangs,
    ],
    ids=["reset", "429", "500", "402", "inside 200", "its own deadline"],
)
def test_a_fault_fails_over(site, mode, fault):
    site.cn.respond = fault
    assert ask(site.gateway, mode, TICKET).text == TICKET
    assert (len(site.cn.received), len(site.us.received)) == (1, 1)


def test_a_refused_connection_fails_over(site):
    assert ask(site.gateway, "chat", TICKET, model="rescued").text == TICKET


@pytest.mark.parametrize(
    ("respond", "code"),
    [
        (sends({}, 400), "upstream_error"),
        (sends({}, 401), "upstream_key_rejected"),
        (sends({"error": {"code": "data_inspection_failed"}}, 500), "upstream_content_filter"),
        (answering(lambda _: "Phone_48291"), "placeholder_damaged"),
    ],
)
def test_an_answer_that_is_no_outage_does_not(site, respond, code):
    site.cn.respond = respond
    assert (ask(site.gateway, "chat", TICKET).error, site.us.received) == (code, [])


@pytest.mark.parametrize("mode", ["chat stream", "responses stream"])
def test_a_stream_fails_over_until_text_has_left_and_never_after(site, mode):
    site.cn.respond = streams([event({"role": "assistant", "reasoning_content": "Hm"})])
    before = ask(site.gateway, mode, TICKET)
    site.cn.respond = streams([event({"content": "Hello"})])
    after = ask(site.gateway, mode, TICKET)

    assert (before.text, before.error) == (TICKET, None)
    assert (after.text, after.error) == ("Hello", "upstream_incomplete")
    assert len(site.us.received) == 1


def test_when_all_fail_the_caller_hears_the_last(site):
    site.cn.respond, site.us.respond = sends({}, 500), hangs
    assert error_of(site.gateway.post(TICKET)) == (504, "upstream_timeout")


def test_a_provider_that_keeps_failing_is_skipped_but_stays_the_last_resort(site):
    site.cn.respond = sends({}, 500)
    assert [site.gateway.post(TICKET).status_code for _ in range(6)] == [200] * 6
    assert len(site.cn.received) == 3

    site.cn.respond, site.us.respond = answering(echo), sends({}, 500)
    assert site.gateway.post(TICKET).status_code == 200


def test_after_its_rest_one_call_tries_a_provider_again(monkeypatch):
    clock = SimpleNamespace(monotonic=lambda: 0)
    monkeypatch.setattr(provider, "time", clock)
    health = provider.Health()
    for _ in range(3):
        assert not health.is_resting
        health.note_fault()
    assert health.is_resting

    clock.monotonic = lambda: provider.REST_SECONDS
    assert not health.is_resting
    health.note_call()
    assert health.is_resting
    health.note_answer()
    assert not health.is_resting


@pytest.mark.parametrize("mode", MODES)
def test_callers_never_see_a_compact_placeholder(site, mode):
    masked = ask(site.gateway, mode, PHONE, reveal=False)
    revealed = ask(site.gateway, mode, TICKET)

    assert PLACEHOLDER.fullmatch(masked.text) and revealed.text == TICKET
    assert not any(PLACEHOLDER.search(received.body.decode()) for received in site.cn.received)


def test_a_compact_placeholder_cant_be_forged_replayed_cut_or_given_to_a_tool(site):
    def outcome(write, **options):
        site.cn.respond = says(lambda received: write(sent_text(received)))
        return ask(site.gateway, "chat", PHONE, **options)

    output = outcome(lambda code: [tool_call("Draft", {"to": code})], tools=["Draft"])
    earlier = sent_text(site.cn.received[0])

    assert output.calls == [("Draft", {"to": PHONE})]
    assert ask(site.gateway, "chat", f"Call {earlier}").error == "placeholder_in_request"
    assert outcome(lambda _: earlier).error == "placeholder_unknown"
    assert outcome(lambda code: code[:8], stop="7").error == "placeholder_truncated"
    assert [outcome(str, stop=stop).error for stop in ("Ph", "h", "_")] == ["invalid_request"] * 3
    acting = outcome(lambda code: [tool_call("send_sms", {"to": code})], tools=["send_sms"])
    assert acting.error == "placeholder_in_tool_call"
