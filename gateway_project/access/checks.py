"""System checks for the settings that identify callers. `serve` refuses to start on any of them."""

import re
from collections.abc import Iterator
from typing import Any

from django.conf import settings
from django.core import checks

from gateway_project.checks import TAG, Problem, as_errors
from gateway_project.outbound import is_safe_url

TOKENS = ("GATEWAY_MASKED_CALLER_TOKEN", "GATEWAY_REVEAL_CALLER_TOKEN")
PROVIDER = ("JWT_JWKS_URL", "JWT_ISSUER", "JWT_AUDIENCE")


@checks.register(TAG, deploy=True)
def check_access(**_: Any) -> list[checks.CheckMessage]:
    return as_errors("access", _problems())


def _problems() -> Iterator[Problem]:
    masked, reveal = (getattr(settings, name) for name in TOKENS)
    if masked and masked == reveal:
        yield 1, f"{' and '.join(TOKENS)} are the same.", "Give each its own value."
    for name, token in zip(TOKENS, (masked, reveal), strict=True):
        if not re.fullmatch(r"[ -~]*", token):
            yield 2, f"{name} has a character that a header can't carry.", "Use ASCII."
        if token and any(token == provider.api_key for provider in settings.UPSTREAMS.values()):
            yield 3, f"{name} is also a provider's key.", "Whoever holds it could go round the gateway."
    missing = [name for name in PROVIDER if not getattr(settings, name)]
    if len(missing) < len(PROVIDER):
        for name in missing:
            yield 4, f"{name} is not set.", f"Signed claims need all of {', '.join(PROVIDER)}."
    if settings.JWT_JWKS_URL and not is_safe_url(settings.JWT_JWKS_URL):
        yield 5, "JWT_JWKS_URL must be an https URL, with no user or password.", "Only loopback may use http."
    if settings.REDIS_URL and not _is_redis_url(settings.REDIS_URL):
        yield 6, "REDIS_URL can't be read.", "Write it like redis://cache.internal:6379/0."


def _is_redis_url(url: str) -> bool:
    from redis.asyncio import ConnectionPool

    try:
        ConnectionPool.from_url(url).make_connection()
    except (ValueError, TypeError):
        return False
    return True
