import secrets
from dataclasses import replace
from types import SimpleNamespace

import pytest

from gateway_project.golive.checks import production
from gateway_project.golive.report import run_one


def problems(check):
    return "\n".join(run_one(check, None).problems)


@pytest.fixture(autouse=True)
def chosen_secret_key(settings):
    settings.SECRET_KEY_IS_GENERATED = False


@pytest.fixture
def behind_tls(settings):
    settings.SECURE_SSL_REDIRECT = settings.SESSION_COOKIE_SECURE = settings.CSRF_COOKIE_SECURE = True
    settings.SECURE_HSTS_INCLUDE_SUBDOMAINS = settings.SECURE_HSTS_PRELOAD = True
    settings.SECURE_HSTS_SECONDS = 3600


def test_serving_without_tls_gets_one_remedy():
    assert (
        problems(production.settings_fit)
        == "Serve behind a TLS proxy, and set GATEWAY_BEHIND_TLS_PROXY=true."
    )


@pytest.mark.parametrize(("vendor", "fails"), [("sqlite", False), ("postgresql", True)])
def test_nodes_that_share_a_database_must_share_a_key(behind_tls, settings, monkeypatch, vendor, fails):
    monkeypatch.setattr(production, "connection", SimpleNamespace(vendor=vendor))
    assert problems(production.settings_fit) == ""
    settings.SECRET_KEY_IS_GENERATED = True
    assert ("SECRET_KEY" in problems(production.settings_fit)) == fails


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("DEBUG", True),
        ("OIDC_ISSUER", "http://id.example"),
        ("JWT_JWKS_URL", "http://id.example/keys"),
        ("ALLOWED_HOSTS", ["*"]),
        ("GATEWAY_MASKED_CALLER_TOKEN", "guessable"),
        ("METRICS_TOKEN", "guessable"),
    ],
)
def test_a_setting_that_is_not_fit_is_named(behind_tls, settings, name, value):
    assert problems(production.settings_fit) == ""
    setattr(settings, name, value)
    found = problems(production.settings_fit)
    assert name in found
    assert "guessable" not in found


def test_a_provider_that_is_not_fit_is_named(behind_tls, settings):
    settings.UPSTREAMS = {
        "cn": replace(settings.UPSTREAMS["default"], name="cn", url="http://model.example/v1")
    }
    assert "UPSTREAM_CN_URL" in problems(production.settings_fit)


def test_a_reveal_token_in_the_environment(settings):
    assert problems(production.no_reveal_token) == ""
    settings.GATEWAY_REVEAL_CALLER_TOKEN = secrets.token_hex(32)
    assert "GATEWAY_REVEAL_CALLER_TOKEN is set" in problems(production.no_reveal_token)


def test_an_identity_provider_with_no_key_or_no_answer(provider):
    assert problems(production.services_answer) == ""
    provider.keys = []
    assert "no signing key" in problems(production.services_answer)
    provider.status = 404
    assert "did not answer" in problems(production.services_answer)


def test_a_redis_that_is_down(redis_server):
    assert problems(production.services_answer) == ""
    redis_server.stop()
    assert "REDIS_URL did not answer" in problems(production.services_answer)
