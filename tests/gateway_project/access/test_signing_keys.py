import asyncio
import json

import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import rsa

from gateway_project.access import jwks
from tests.gateway_project.access.helpers import call_signed
from tests.gateway_project.access.provider import claims, private_key, public_jwk, sign


@pytest.fixture
def status(run):
    return lambda token: run(call_signed(token)).status


async def until(condition):
    async with asyncio.timeout(10):
        while not await condition():  # noqa: ASYNC110
            await asyncio.sleep(0.01)


def test_a_new_key_is_fetched_when_a_token_names_it(provider, status, clock):
    assert status(sign()) == 200
    provider.keys.append(public_jwk("two"))
    clock.ahead = jwks.COOLDOWN_SECONDS
    assert [status(sign("two")), status(sign("one")), provider.fetches] == [200, 200, 2]


def test_a_withdrawn_key_stops_even_a_remembered_token(provider, status, run, monkeypatch):
    monkeypatch.setattr(jwks, "COOLDOWN_SECONDS", 0)
    monkeypatch.setattr(jwks, "REFRESH_SECONDS", 0.02)
    token = sign()
    assert status(token) == 200
    provider.keys = []

    async def refused():
        return (await call_signed(token)).status == 401

    run(until(refused))


def test_unknown_kids_cost_the_provider_one_fetch_a_cooldown(provider, run, clock):
    async def burst():
        tokens = [
            jwt.encode(claims(), private_key("ES256", "one"), "ES256", {"kid": f"k{n}"}) for n in range(50)
        ]
        return {result.status for result in await asyncio.gather(*map(call_signed, tokens))}

    assert [run(burst()), run(burst()), provider.fetches] == [{401}, {401}, 1]
    clock.ahead = jwks.COOLDOWN_SECONDS
    assert [run(burst()), provider.fetches] == [{401}, 2]


def test_a_slow_fetch_holds_up_only_those_who_need_it(provider, status, run, clock, settings):
    settings.GATEWAY_MASKED_CALLER_TOKEN = "for-masked"
    assert status(sign()) == 200
    provider.keys.append(public_jwk("two"))
    provider.answering.clear()
    clock.ahead = jwks.COOLDOWN_SECONDS

    async def fetching():
        return provider.fetches == 2

    async def story():
        leaver, stayer = (asyncio.create_task(call_signed(sign("two"))) for _ in range(2))
        await until(fetching)
        assert (await call_signed(sign(sub="someone-new"))).status == 200
        assert (await call_signed("for-masked")).status == 200
        assert not stayer.done()
        leaver.cancel()
        provider.answering.set()
        assert (await stayer).status == 200

    run(story())


def test_cached_keys_outlive_an_outage_for_an_hour_and_service_resumes(provider, status, run, clock):
    token = sign(exp=2**33)
    assert status(token) == 200
    provider.stop()
    clock.ahead = jwks.TRUSTED_SECONDS - 60
    assert [status(sign("two")), status(token), status(sign(exp=2**33 + 1))] == [503, 200, 200]
    clock.ahead = jwks.TRUSTED_SECONDS
    error = run(call_signed(token)).error
    assert (error.code, error.headers) == ("identity_unavailable", {"Retry-After": "5"})
    provider.start()
    clock.ahead += jwks.COOLDOWN_SECONDS
    assert status(token) == 200


@pytest.mark.parametrize(
    "fault",
    [
        {"status": 500},
        {"status": 302},
        {"body": ""},
        {"body": "<html>"},
        {"body": '{"keys": 1}'},
        {"body": '{"keys": [{"a":' + "[" * 100_000},
        {"body": " " * jwks.MAX_BYTES + '{"keys": []}'},
    ],
    ids=["error", "redirect", "empty", "html", "shape", "deep", "huge"],
)
def test_a_bad_answer_gives_503_and_is_not_asked_for_again_at_once(provider, status, fault, capfd):
    vars(provider).update(fault)
    assert [status(sign()), status(sign()), provider.fetches] == [503, 503, 1]
    assert "jwks_fetch_failed" in capfd.readouterr().err


def test_a_provider_that_hangs_gives_503(provider, status, monkeypatch):
    monkeypatch.setattr(jwks, "TIMEOUT_SECONDS", 0.05)
    provider.answering.clear()
    assert status(sign()) == 503


def test_a_token_may_leave_out_kid_only_when_there_is_one_key(provider, status):
    assert status(jwt.encode(claims(), private_key("ES256", "one"), "ES256")) == 200
    two = json.dumps({"keys": [public_jwk("one"), public_jwk("two")]}).encode()
    assert set(jwks.parse_keys(two)) == {("one", "ES256"), ("two", "ES256")}


def test_unusable_keys_are_skipped():
    as_jwk = jwt.get_algorithm_by_name("RS256").to_jwk
    published = [
        public_jwk("encrypts", use="enc"),
        public_jwk("wraps", key_ops=["wrapKey"]),
        public_jwk("broken", x="!"),
        public_jwk("mislabelled", alg="HS256"),
        public_jwk("one") | {"kid": ["list"]},
        as_jwk(rsa.generate_private_key(65537, 1024).public_key(), as_dict=True) | {"kid": "short"},
        as_jwk(private_key("RS256", "one"), as_dict=True) | {"kid": "private", "key_ops": ["verify"]},
        {"kty": "oct", "k": "AAAA", "kid": "symmetric"},
        {},
        public_jwk("one", "RS256", alg="PS256"),
        public_jwk("two"),
    ]
    assert set(jwks.parse_keys(json.dumps({"keys": published}).encode())) == {
        ("one", "PS256"),
        ("two", "ES256"),
    }
