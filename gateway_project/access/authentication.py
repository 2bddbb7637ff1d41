"""Turns the Authorization header into a Caller, from memory alone."""

import hmac
from functools import cache
from typing import TYPE_CHECKING

from django.conf import settings
from django.http import HttpRequest
from msgspec.structs import replace
from rest_framework.authentication import BaseAuthentication
from rest_framework.request import Request

from gateway_project.access.caller import DEFAULT, MASKED_TOKEN_CALLER, REVEAL_TOKEN_CALLER, Caller, scopes
from gateway_project.access.directory import KEY_PREFIX, directory
from gateway_project.access.hashing import token_digest
from gateway_project.audit.hashing import keyed_hash
from gateway_project.errors import GatewayError

if TYPE_CHECKING:
    from gateway_project.access.signed import Verifier


async def prepare(request: HttpRequest) -> None:
    """Fetch the signing key that the request's JWT needs, if we lack it. DRF can't wait for that."""
    if settings.JWT_JWKS_URL and _is_jwt(token := _bearer_token(request)):
        await _verifier().prepare(token, token_digest(token))


class CallerAuthentication(BaseAuthentication):
    """Environment tokens, API keys and JWTs. The view sets `release` first."""

    def authenticate(self, request: Request) -> tuple[None, Caller]:
        token = _bearer_token(request._request)
        if not token:
            raise GatewayError("invalid_api_key")
        digest = token_digest(token)
        ticket = _ticket_id(request._request)
        caller = _environment_caller(digest)
        if caller is None and token.startswith(KEY_PREFIX):
            caller = directory.find(digest)
        if caller is None and settings.JWT_JWKS_URL and _is_jwt(token):
            caller = _signed_caller(request, token, digest, ticket)
        if caller is None:
            raise GatewayError("invalid_api_key")
        return None, replace(caller, ticket_hash=keyed_hash(ticket)) if ticket else caller


def _bearer_token(request: HttpRequest) -> str:
    scheme, _, token = request.META.get("HTTP_AUTHORIZATION", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


def _ticket_id(request: HttpRequest) -> str:
    # Django reads headers as Latin-1, and clients write a Chinese ticket ID as UTF-8.
    header: str = request.META.get("HTTP_X_TICKET_ID", "")
    return header.encode("latin-1").decode(errors="replace").strip()


def _verifier() -> "Verifier":
    # PyJWT and cryptography are large, and a gateway with no identity provider never needs them.
    from gateway_project.access import signed

    return signed.verifier_for(settings.JWT_JWKS_URL)


def _is_jwt(token: str) -> bool:
    return token.count(".") == 2


def _environment_caller(digest: str) -> Caller | None:
    """Compares digests, and always all of them, so the time taken tells neither content nor length."""
    found = None
    for known, caller in _environment_callers(
        settings.GATEWAY_MASKED_CALLER_TOKEN, settings.GATEWAY_REVEAL_CALLER_TOKEN
    ):
        if hmac.compare_digest(digest, known):
            found = caller
    return found


@cache
def _environment_callers(masked_token: str, reveal_token: str) -> list[tuple[str, Caller]]:
    tokens = [(reveal_token, REVEAL_TOKEN_CALLER, True), (masked_token, MASKED_TOKEN_CALLER, False)]
    return [
        (token_digest(token), Caller(name=name, tenant=DEFAULT, entry_point=DEFAULT, scopes=scopes(reveals)))
        for token, name, reveals in tokens
        if token
    ]


def _signed_caller(request: Request, token: str, digest: str, ticket: str) -> Caller:
    identity = _verifier().identify(token, digest)
    entry_point = identity.caller.entry_point
    # Only an entry point that exists may reach the audit and the metrics. An empty one is refused.
    release = request.parser_context["view"].release
    known = release is not None and entry_point in release.entry_points
    return replace(
        identity.caller, entry_point=entry_point if known else "", owns_ticket=ticket in identity.tickets
    )
