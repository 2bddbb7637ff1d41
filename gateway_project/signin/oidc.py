"""The OpenID Connect exchange: the authorization code flow with PKCE, as Authlib implements it."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse

from gateway_project.access.claims import claim_at
from gateway_project.logs import log_exception
from gateway_project.outbound import is_safe_url

TIMEOUT_SECONDS = 10
CLOCK_LEEWAY_SECONDS = 60


class SignOnFailed(Exception):
    """The log has the cause's class and frames. Its message may hold a token, so it is dropped."""


def redirect_to_provider(request: HttpRequest, return_url: str) -> HttpResponse:
    with _failures_logged():
        response: HttpResponse = client().authorize_redirect(request, return_url)
        return response


def verified_claims(request: HttpRequest) -> dict[str, Any]:
    """Exchanges the code that the person came back with. The state, nonce and signature are checked."""
    expected = {
        "iss": {"essential": True, "values": [settings.OIDC_ISSUER]},
        "aud": {"essential": True, "values": [settings.OIDC_CLIENT_ID]},
    }
    with _failures_logged():
        provider = client()
        token = provider.authorize_access_token(request, claims_options=expected, leeway=CLOCK_LEEWAY_SECONDS)
        claims = dict(token["userinfo"])  # Authlib's name for the ID token's claims.
        # Some providers keep the ID token small, and give groups only when asked.
        lacks_groups = claim_at(claims, settings.OIDC_GROUPS_CLAIM) is None
        if lacks_groups and "userinfo_endpoint" in provider.load_server_metadata():
            claims = dict(provider.userinfo(token=token)) | claims
        return claims


def client() -> Any:
    return _discovered(settings.OIDC_ISSUER)


@cache
def _discovered(issuer: str) -> Any:
    # Authlib is large, and a gateway without single sign-on never needs it.
    from authlib.integrations.django_client import OAuth

    proxies = dict.fromkeys(("http", "https"), settings.OIDC_PROXY) if settings.OIDC_PROXY else {}
    provider = OAuth().register(
        "admin",
        client_id=settings.OIDC_CLIENT_ID,
        client_secret=settings.OIDC_CLIENT_SECRET,
        server_metadata_url=f"{issuer.rstrip('/')}/.well-known/openid-configuration",
        client_kwargs={
            "scope": " ".join(dict.fromkeys(["openid", *settings.OIDC_SCOPES])),
            "code_challenge_method": "S256",
            "default_timeout": TIMEOUT_SECONDS,
            "verify": settings.OIDC_CA_BUNDLE or True,
            "proxies": proxies,
            "trust_env": False,
            "max_redirects": 0,
        },
    )
    metadata = provider.load_server_metadata()
    if metadata["issuer"] != issuer or not all(
        is_safe_url(metadata[name]) for name in ("token_endpoint", "jwks_uri")
    ):
        raise SignOnFailed
    return provider


@contextmanager
def _failures_logged() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        log_exception("single_sign_on_failed", error)
        raise SignOnFailed from None


def provider_answers() -> bool:
    """Whether discovery works now, and names this issuer."""
    _discovered.cache_clear()
    try:
        with _failures_logged():
            client()
    except SignOnFailed:
        return False
    return True
