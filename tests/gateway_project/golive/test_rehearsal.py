"""Each acceptance check holds on the real gateway, and fails on one with the fault that it looks for."""

import copy
import dataclasses
import json

import httpx
import pytest
from django.test import override_settings
from msgspec.structs import replace

from gateway_project.golive.checks import load, replies, requests, tools
from gateway_project.golive.report import run_one
from gateway_project.golive.run import ON_STAGE
from gateway_project.golive.stage import StageCaller, rehearse
from gateway_project.golive.ticket import VALUES
from gateway_project.rehearsal.client import Answer
from gateway_project.rehearsal.standin import completion
from masking.packs.loader import builtin_rules
from masking.rule import CREDENTIAL, Action
from rules.authoring import builtin
from rules.models import Release, Rule, Sample
from rules.releases import release_format
from rules.releases.policy import EntryPolicy

POLICIES = [
    EntryPolicy(slug="masked"),
    EntryPolicy(slug="revealing", may_reveal=True, tools=("find_order", "Reply"), output_tools=("Reply",)),
    EntryPolicy(slug="strict", actions={rule.data_class: Action.BLOCK for rule in builtin_rules()}),
    EntryPolicy(slug="exposed", actions={"PHONE": Action.NOT_ONBOARDED}),
    EntryPolicy(slug="off", enabled=False),
]


@pytest.fixture(scope="module")
def whole_stage():
    content = release_format.encode(builtin_rules(), {policy.slug: policy for policy in POLICIES})
    release = Release(number=1, content=content, digest=release_format.digest_of(content))
    with override_settings(GATEWAY_STREAMING=True), rehearse(release) as stage:
        yield stage


@pytest.fixture
def stage(whole_stage, monkeypatch):
    monkeypatch.setattr(load, "SECONDS", 0.2)
    sound = copy.copy(whole_stage)
    sound.actors = [actor for actor in sound.actors if actor.policy.slug != "exposed"]
    return sound


def with_fault(stage, fault):
    """`fault(key, request, forward)` stands in front of the gateway."""
    send = stage.send

    stage.send = lambda key, body: fault(key, body, send)
    stage.audit_rows = dict
    return stage


def problems(check, stage):
    return "\n".join(run_one(check, stage).problems)


@pytest.mark.parametrize("check", ON_STAGE, ids=lambda check: check.id)
def test_it_holds_on_a_sound_gateway(db, stage, check):
    result = run_one(check, stage)
    assert result.problems == []
    assert result.evidence


@pytest.mark.parametrize("check", ON_STAGE, ids=lambda check: check.id)
def test_it_fails_on_a_gateway_that_refuses_everything(db, stage, check):
    stage.audit_rows = dict
    stage.loader = StageCaller(stage.loader.policy, "unknown", False)
    stage.actors = stage.pair = [stage.loader]
    assert "401" in problems(check, stage)


def test_only_entry_points_that_are_on_are_rehearsed(whole_stage):
    assert {actor.policy.slug for actor in whole_stage.actors} == {"masked", "revealing", "strict", "exposed"}


def test_a_phone_that_is_not_onboarded(whole_stage):
    assert problems(requests.nothing_raw_leaves, whole_stage) == "exposed: a raw PHONE reached the model."


def test_a_forwarded_authorization_header(stage):
    def also_forwards(key, request, forward):
        headers = {"Authorization": f"Bearer {key}"}
        body = {"messages": [{"content": ""}]}
        httpx.post(stage.model.url, json=body, headers=headers, trust_env=False, verify=False)
        return forward(key, request)

    assert "caller's key reached" in problems(requests.nothing_raw_leaves, with_fault(stage, also_forwards))


def test_a_credential_sample_that_passes(db, stage):
    builtin.install()
    rule = Rule.objects.filter(data_class=CREDENTIAL).first()
    sample = Sample.sealed(rule=rule, origin="authorised", text="the word is <<open sesame>>")
    rule.live.samples.add(Sample.objects.bulk_create([sample])[0])
    assert problems(requests.credentials_refused, stage) == f"{rule.slug}: got 200. Calls to the model: 1."


def test_a_refusal_with_no_audit_row(db, stage):
    stage.audit_rows = dict
    assert "the audit does not show" in problems(requests.credentials_refused, stage)


def test_revealing_without_the_scope(stage):
    masked, revealing = stage.pair
    with_fault(
        stage, lambda key, request, forward: forward(revealing.key if key == masked.key else key, request)
    )
    assert (
        problems(replies.reveal_needs_scope, stage)
        == "revealing: a caller that may not reveal got a raw value."
    )


def test_revealing_where_the_entry_point_may_not(stage):
    revealing = stage.pair[1]
    stage.actors = [StageCaller(replace(revealing.policy, may_reveal=False), revealing.key, True)]
    assert "may not reveal got a raw value" in problems(replies.reveal_needs_scope, stage)


def test_not_restoring_for_a_caller_with_the_scope(stage):
    masked = stage.pair[0]
    stage.actors = stage.pair
    with_fault(stage, lambda key, request, forward: forward(masked.key, request))
    assert "did not get the values back" in problems(replies.reveal_needs_scope, stage)


def test_an_error_that_quotes_the_request(stage):
    def quotes(key, request, forward):
        answer = forward(key, request)
        if answer.status == 422:
            answer.body = json.dumps({"error": {"message": str(request)}})
        return answer

    assert "an error repeats a raw value" in problems(replies.reveal_needs_scope, with_fault(stage, quotes))


def test_a_raw_value_in_the_log(stage, monkeypatch):
    log = stage.gateway.log
    monkeypatch.setattr(stage.gateway, "log", lambda: log() + VALUES["EMAIL"])
    stage.audit_rows = dict
    assert "The log or the audit holds" in problems(replies.reveal_needs_scope, stage)


def test_placeholders_that_outlive_their_request(stage):
    cache = {}

    def remembers(key, request, forward):
        if key not in cache:
            cache[key] = forward(key, request), list(stage.model.received)
        answer, stage.model.received[:] = cache[key]
        return answer

    assert problems(replies.requests_isolated, with_fault(stage, remembers)).splitlines() == [
        "Two requests got the same placeholder.",
        "Another request's placeholder got 200.",
    ]


def test_unknown_fields_that_are_dropped_silently(stage):
    def drops(key, request, forward):
        return forward(key, {name: request[name] for name in ("model", "messages")})

    found = problems(requests.unsupported_refused, with_fault(stage, drops))
    assert "built-in tools: got 200" in found
    assert "can_reveal: got 200" in found


def test_a_stream_that_is_accepted_while_streaming_is_off(stage):
    stage.streams = [False]
    assert problems(requests.unsupported_refused, stage) == "stream: got 200. Calls to the model: 1."


def test_a_damaged_placeholder_that_is_passed_on(stage):
    def lenient(key, request, forward):
        answer = forward(key, request)
        return Answer(200, {}, json.dumps(completion("A guess"))) if answer.status == 502 else answer

    found = problems(replies.replies_verified, with_fault(stage, lenient)).splitlines()
    assert found == [f"{name}: the caller got 200." for name in [*replies.DAMAGE, "tool-call"]]


def test_a_stream_that_ends_normally_after_an_error(stage):
    def finishes(key, request, forward):
        answer = forward(key, request)
        answer.body += "data: [DONE]\n\n" if request["stream"] and answer.status == 200 else ""
        return answer

    assert "placeholder_" in problems(replies.replies_verified, with_fault(stage, finishes))


def test_a_models_header_that_is_reflected(stage):
    def reflects(key, request, forward):
        answer = forward(key, request)
        answer.headers["x-new-header"] = replies.MARKER
        return answer

    assert "that the model added" in problems(replies.replies_verified, with_fault(stage, reflects))


def test_an_entry_point_is_held_to_its_own_list_of_tools(stage):
    revealing = stage.pair[1]
    claimed = replace(revealing.policy, output_tools=("find_order",))
    stage.actors = [StageCaller(claimed, revealing.key, True)]
    found = problems(tools.tools_listed, stage)
    assert "a call of Reply with a placeholder in it was passed on" in found and "got 502" in found


def test_named_providers_and_compact_placeholders_are_rehearsed(settings):
    provider = dataclasses.replace(settings.UPSTREAMS["default"], name="cn", placeholders="compact")
    settings.UPSTREAMS = {"cn": provider}
    content = release_format.encode(
        builtin_rules(), {"a": EntryPolicy(slug="a", may_reveal=True, providers=("cn",))}
    )
    with rehearse(Release(number=1, content=content, digest=release_format.digest_of(content))) as stage:
        isolated, verified = (
            run_one(check, stage) for check in (replies.requests_isolated, replies.replies_verified)
        )
    assert isolated.problems + verified.problems == [] and "[[" not in isolated.evidence[0]
