import hmac

import pytest
from hypothesis import HealthCheck, given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st

from gateway_project.audit.hashing import keyed_hash
from tests.gateway_project.access.helpers import call


@pytest.fixture(autouse=True)
def tokens(settings):
    settings.GATEWAY_MASKED_CALLER_TOKEN = "for-masked"
    settings.GATEWAY_REVEAL_CALLER_TOKEN = "for.the.backend"


def test_each_token_is_a_caller_of_the_default_entry_point():
    masked, reveal = call("for-masked"), call("for.the.backend")
    assert (masked.caller.name, masked.caller.entry_point, masked.reveals) == ("env:masked", "default", False)
    assert (reveal.caller.name, reveal.caller.entry_point, reveal.reveals) == ("env:reveal", "default", True)


@pytest.mark.parametrize(
    "token", [None, "", " ", "for-maske", "for-maskedd", "FOR-MASKED", "for-masked x", "é"]
)
def test_a_missing_or_wrong_token_gets_401(token):
    result = call(token)
    assert (result.status, result.error.headers["WWW-Authenticate"]) == (401, "Bearer")


@pytest.mark.parametrize(("scheme", "status"), [("bearer", 200), ("BEARER ", 200), ("Basic", 401), ("", 401)])
def test_the_scheme_is_bearer_in_any_case(scheme, status):
    assert call("for-masked", scheme=scheme).status == status


def test_an_unset_token_matches_nothing(settings):
    settings.GATEWAY_REVEAL_CALLER_TOKEN = ""
    assert [call(token).status for token in ("", "for.the.backend", "for-masked")] == [401, 401, 200]


def test_one_value_in_both_variables_does_not_reveal(settings):
    settings.GATEWAY_REVEAL_CALLER_TOKEN = "for-masked"
    assert not call("for-masked").reveals


@pytest.mark.parametrize("token", ["for-masked", "for.the.backend", "x"])
def test_both_tokens_are_always_compared_at_one_length(monkeypatch, token):
    lengths = []
    monkeypatch.setattr(hmac, "compare_digest", lambda a, b: lengths.append((len(a), len(b))) or a == b)
    call(token)
    assert lengths == [(64, 64), (64, 64)]


def test_a_ticket_is_optional_and_kept_only_as_a_keyed_hash():
    assert call("for-masked", ticket=None).caller.ticket_hash == ""
    caller = call("for-masked", ticket="工单-77").caller
    assert caller.ticket_hash == keyed_hash(" 工单-77 ") != keyed_hash("工单-78")
    assert "工单" not in repr(caller)


def test_the_hash_depends_on_the_installations_key(settings):
    before = keyed_hash("T-1")
    settings.AUDIT_HASH_KEY = "another"
    assert keyed_hash("T-1") != before


@hypothesis_settings(max_examples=100, derandomize=True, suppress_health_check=list(HealthCheck))
@given(st.binary(max_size=60))
def test_any_header_bytes_get_401(header):
    assert call(header.decode("latin-1")).status == 401
