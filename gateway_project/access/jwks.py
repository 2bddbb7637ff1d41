"""The identity provider's signing keys.

One fetch runs at a time, at most one starts every COOLDOWN_SECONDS, and only a token whose key we lack waits.
"""

import asyncio
import math
import time
from typing import Any

import jwt
import msgspec
from django.conf import settings

from gateway_project import outbound
from gateway_project.logs import log_exception

# Algorithm -> the key type and curve that it needs. No HMAC: a public key must never serve as a secret.
ALGORITHMS = {
    **dict.fromkeys(["RS256", "RS384", "RS512", "PS256", "PS384", "PS512"], ("RSA", None)),
    "ES256": ("EC", "P-256"),
    "ES384": ("EC", "P-384"),
    "ES512": ("EC", "P-521"),
    "EdDSA": ("OKP", "Ed25519"),
}
MIN_RSA_BITS = 2048
MAX_BYTES = 256 * 1024
TIMEOUT_SECONDS = 3.0
COOLDOWN_SECONDS = 5.0
REFRESH_SECONDS = 60.0
# How long the last keys outlive an outage of the provider, which may have withdrawn one meanwhile.
TRUSTED_SECONDS = 3600.0

KeyName = tuple[str | None, str]  # A token's kid and alg.


class _Document(msgspec.Struct):
    keys: list[dict[str, Any]]


def parse_keys(document: bytes) -> dict[KeyName, jwt.PyJWK]:
    """A key that we can't use is skipped, so that it doesn't take the others with it."""
    published = msgspec.json.decode(document, type=_Document).keys
    usable = [(jwk.get("kid"), keys) for jwk in published if (keys := _verifiers(jwk))]
    if len(usable) == 1:
        # A provider with a single key need not name it.
        usable.append((None, usable[0][1]))
    return {(kid, key.algorithm_name): key for kid, keys in usable for key in keys}


def _verifiers(jwk: dict[str, Any]) -> list[jwt.PyJWK]:
    try:
        signs = jwk.get("use", "sig") == "sig" and "verify" in jwk.get("key_ops", ["verify"])
        if not signs or "d" in jwk or not isinstance(jwk.get("kid", ""), str):
            return []
        keys = [
            jwt.PyJWK(jwk, algorithm)
            for algorithm, shape in ALGORITHMS.items()
            if shape == (jwk.get("kty"), jwk.get("crv")) and jwk.get("alg", algorithm) == algorithm
        ]
    except (jwt.PyJWTError, TypeError, ValueError):
        return []
    return [key for key in keys if key.key_type != "RSA" or key.key.key_size >= MIN_RSA_BITS]


class SigningKeys:
    def __init__(self, url: str) -> None:
        self._url = url
        self._document = b""
        self._keys: dict[KeyName, jwt.PyJWK] = {}
        self._fetched_at = self._tried_at = -math.inf
        self._fetch: asyncio.Task[None] | None = None
        self._timer: asyncio.TimerHandle | None = None
        self.reachable = False

    def __len__(self) -> int:
        return len(self._keys)

    def get(self, name: KeyName) -> jwt.PyJWK | None:
        return self._keys.get(name) if time.monotonic() - self._fetched_at < TRUSTED_SECONDS else None

    async def look_for(self, name: KeyName) -> None:
        if self.get(name) is None and (fetch := self._start_fetch()):
            # A caller who disconnects must not cancel the fetch that others wait for.
            await asyncio.shield(fetch)

    def _start_fetch(self) -> asyncio.Task[None] | None:
        if self._fetch is None or self._fetch.done():
            if time.monotonic() - self._tried_at < COOLDOWN_SECONDS:
                return None
            self._fetch = asyncio.create_task(self.load())
        return self._fetch

    async def load(self) -> None:
        try:
            document = await outbound.fetch(self._url, MAX_BYTES, TIMEOUT_SECONDS, settings.JWT_CA_BUNDLE)
            if document != self._document or not document:
                self._keys, self._document = parse_keys(document), document
        except (outbound.OutboundError, OSError, ValueError, RecursionError) as error:
            self.reachable = False
            log_exception("jwks_fetch_failed", error)
        else:
            self.reachable = True
            self._fetched_at = time.monotonic()
        finally:
            self._tried_at = time.monotonic()
            if self._timer:
                self._timer.cancel()
            self._timer = asyncio.get_running_loop().call_later(REFRESH_SECONDS, self._start_fetch)
