import time

import jwt
import pytest

from gateway_project.access import signed
from gateway_project.access.jwks import ALGORITHMS
from gateway_project.audit.hashing import keyed_hash
from tests.gateway_project.access.helpers import call_signed
from tests.gateway_project.access.provider import claims, private_key, public_jwk, sign


@pytest.fixture
def call(provider, run):
    return lambda token, **options: run(call_signed(token, **options))


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_each_listed_algorithm_verifies(provider, call, algorithm):
    provider.keys = [public_jwk("one", algorithm)]
    caller = call(sign(algorithm=algorithm)).caller
    assert (caller.name, caller.tenant, caller.entry_point) == ("jwt", "acme", "default")
    assert (caller.subject_hash, caller.ticket_hash) == (keyed_hash("agent-4471"), keyed_hash("T-1"))
    assert "agent-4471" not in repr(caller)


@pytest.mark.parametrize(
    ("changes", "reveals"),
    [
        ({}, False),
        ({"scope": "pii:reveal"}, True),
        ({"scope": "openid pii:reveal profile"}, True),
        ({"scope": ["openid", "pii:reveal"]}, True),
        ({"scope": "pii:revealed no-pii:reveal"}, False),
        ({"scope": ["not pii:reveal"]}, False),
        ({"can_reveal": True}, False),
        ({"scope": "pii:reveal", "entry_point": "masked"}, False),
    ],
)
def test_revealing_needs_the_scope_and_an_entry_point_that_may(call, changes, reveals):
    result = call(sign(**changes))
    assert (result.status, result.reveals) == (200, reveals)


@pytest.mark.parametrize(
    ("changes", "named"),
    [
        *[({name: None}, f"'{name}'") for name in ("exp", "sub", "tenant", "entry_point", "iss", "aud")],
        ({"exp": 1}, "expired"),
        ({"exp": "soon"}, "malformed"),
        ({"exp": float("inf")}, "malformed"),
        ({"nbf": 2**33}, "not valid yet"),
        ({"iss": "https://other.example"}, "'iss'"),
        ({"aud": "another-service"}, "'aud'"),
        ({"sub": " "}, "'sub'"),
        ({"sub": True}, "'sub'"),
        ({"entry_point": ["default"]}, "'entry_point'"),
        ({"scope": {"pii:reveal": False}}, "'scope'"),
        ({"tickets": [["T-1"]]}, "'tickets'"),
        *[
            ({"tenant": t}, "'tenant'")
            for t in ("li@example.com", "a\n", "=1+1", "<b>", "x" * 65, "\ud800", "a\0")
        ],
        ({"padding": "x" * 20_000}, "16 KiB"),
    ],
)
def test_a_bad_claim_gets_401_that_names_it_but_not_its_value(call, changes, named):
    result = call(sign(**changes))
    assert result.status == 401
    assert named in result.error.message
    assert not any(len(str(value)) > 3 and str(value) in result.error.message for value in changes.values())


def test_a_token_with_a_wrong_or_no_signature_gets_401(call):
    header = {"kid": "one"}
    head, _, signature = sign().split(".")
    tokens = [
        jwt.encode(claims(), private_key("ES256", "other"), "ES256", header),
        jwt.encode(claims(), private_key("RS256", "one"), "RS256", header),
        jwt.encode(claims(), None, "none", header),
        jwt.encode(claims(), public_jwk("one")["x"], "HS256", header),
        f"{head}.{sign(scope='pii:reveal').split('.')[1]}.{signature}",
        f"{head}.é.{signature}",
        "..",
        "a.b.c",
    ]
    assert call(sign()).status == 200
    assert [call(token).status for token in tokens] == [401] * len(tokens)


def test_a_fast_clock_at_the_provider_is_tolerated_but_expiry_is_exact(call):
    now = int(time.time())
    assert call(sign(iat=now + 10, nbf=now + 10)).status == 200
    assert call(sign(exp=now - 1)).status == 401


def test_claim_names_can_be_configured(call, settings):
    names = {"SUBJECT": "oid", "TENANT": "tid", "ENTRY_POINT": "https://x/ep", "SCOPE": "scp", "TICKETS": "c"}
    for claim, name in names.items():
        setattr(settings, f"JWT_{claim}_CLAIM", name)
    assert call(sign()).status == 401
    theirs = {"oid": 7, "tid": "华东区", "https://x/ep": "default", "scp": "pii:reveal", "c": ["C-9"]}
    result = call(sign(sub=None, tenant=None, entry_point=None, **theirs), ticket="C-9")
    assert (result.reveals, result.caller.tenant, result.caller.subject_hash) == (
        True,
        "华东区",
        keyed_hash("7"),
    )


@pytest.mark.parametrize(("entry_point", "recorded"), [("off", "off"), ("13800138000", "")])
def test_a_closed_entry_point_gets_403_and_an_unknown_name_is_not_kept(call, entry_point, recorded):
    result = call(sign(entry_point=entry_point))
    assert (result.error.code, result.caller.entry_point) == ("entry_point_closed", recorded)


@pytest.mark.parametrize(
    ("changes", "ticket", "status"),
    [
        ({}, "T-2", 200),
        ({}, "T-3", 403),
        ({}, None, 403),
        ({}, "", 403),
        ({}, "T-1,T-2", 403),
        ({"tickets": None}, "T-1", 403),
        ({"tickets": ""}, "", 403),
        ({"tickets": ["*"]}, "T-1", 403),
        ({"tickets": "T-100"}, "T-100", 200),
        ({"tickets": "T-100"}, "T-1", 403),
        ({"tickets": [1042]}, "1042", 200),
        ({"tickets": ["工单-7"]}, "工单-7", 200),
        ({"tickets": None, "entry_point": "batch"}, None, 200),
    ],
)
def test_ticket_ownership(call, changes, ticket, status):
    assert call(sign(**changes), ticket=ticket).status == status


def test_a_remembered_token_is_still_checked_for_its_ticket_and_expiry(call, clock, monkeypatch):
    token = sign()
    assert call(token).status == 200
    monkeypatch.delattr(jwt, "decode")
    assert [call(token, ticket=ticket).status for ticket in ("T-2", "T-3")] == [200, 403]
    clock.ahead = 601
    assert call(token).error.message == "The token has expired."


def test_remembered_tokens_are_bounded(call, provider, monkeypatch):
    monkeypatch.setattr(signed, "MAX_REMEMBERED_LENGTH", 5 * len(sign()))
    assert {call(sign(sub=f"agent-{n:04}")).status for n in range(22)} == {200}
    assert len(signed.verifier_for(provider.url)._remembered) <= 5


def test_an_access_token_in_cognitos_shape(call, settings):
    settings.JWT_AUDIENCE_CLAIM, settings.JWT_REVEAL_SCOPE = "client_id", "gw/pii:reveal"
    shape = {"aud": None, "client_id": "pii-gateway", "scope": "openid gw/pii:reveal"}
    assert call(sign(**shape)).reveals
    assert not call(sign(**shape | {"scope": "pii:reveal"})).reveals
    assert "'client_id'" in call(sign(client_id="another")).error.message


@pytest.mark.parametrize(
    ("path", "claim"),
    [
        ("realm_access.roles", {"realm_access": {"roles": ["pii:reveal"]}}),
        (
            "resource_access.gw.example.roles",
            {"resource_access": {"gw": {}, "gw.example": {"roles": ["pii:reveal"]}}},
        ),
        ("https://example.com/roles", {"https://example.com/roles": ["pii:reveal"]}),
    ],
)
def test_a_claim_may_be_nested_or_have_dots_in_its_name(call, settings, path, claim):
    settings.JWT_SCOPE_CLAIM = path
    assert call(sign(**claim)).reveals and not call(sign(scope="pii:reveal", realm_access="roles")).reveals
