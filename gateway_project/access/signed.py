"""Verifies JWTs. A token is verified once, and holds until it expires or its signing key goes."""

import time
from functools import cache
from typing import NamedTuple

import jwt
from django.conf import settings

from gateway_project.access.claims import BadClaim, Identity, read_identity
from gateway_project.access.jwks import ALGORITHMS, COOLDOWN_SECONDS, KeyName, SigningKeys
from gateway_project.errors import GatewayError

MAX_TOKEN_LENGTH = 16 * 1024
# Remembered tokens are bounded by their total length, since one may list a thousand tickets.
MAX_REMEMBERED_LENGTH = 2 * 1024 * 1024
# For nbf and iat, when the provider's clock is ahead of ours. There is none for exp.
LEEWAY_SECONDS = 30

EXPIRED = "The token has expired."
PROVIDER_DOWN = "The identity provider's keys can't be fetched, so the token can't be verified."
MESSAGES: dict[type[Exception], str] = {
    jwt.ExpiredSignatureError: EXPIRED,
    jwt.ImmatureSignatureError: "The token is not valid yet.",
    jwt.InvalidIssuerError: "The token's 'iss' claim is not this gateway's JWT_ISSUER.",
    jwt.InvalidSignatureError: "The token's signature is wrong.",
}


class Verified(NamedTuple):
    identity: Identity
    expires: int
    key_name: KeyName
    key: jwt.PyJWK


class Verifier:
    def __init__(self, url: str) -> None:
        self._keys = SigningKeys(url)
        self._remembered: dict[str, Verified] = {}
        self._remembered_length = 0

    async def prepare(self, token: str, digest: str) -> None:
        if self._recall(digest) is None and (name := _key_name(token)):
            await self._keys.look_for(name)

    def identify(self, token: str, digest: str) -> Identity:
        verified = self._recall(digest) or self._remember(digest, len(token), self._verify(token))
        if verified.expires <= time.time():
            raise GatewayError("invalid_api_key", EXPIRED)
        return verified.identity

    def _recall(self, digest: str) -> Verified | None:
        verified = self._remembered.get(digest)
        return verified if verified and self._keys.get(verified.key_name) is verified.key else None

    def _remember(self, digest: str, length: int, verified: Verified) -> Verified:
        self._remembered_length += length
        if self._remembered_length > MAX_REMEMBERED_LENGTH:
            self._remembered.clear()
            self._remembered_length = length
        self._remembered[digest] = verified
        return verified

    def _verify(self, token: str) -> Verified:
        name = _key_name(token)
        if name is None:
            raise GatewayError(
                "invalid_api_key",
                f"Send a JWT of at most 16 KiB, signed with one of {', '.join(ALGORITHMS)}.",
            )
        key = self._keys.get(name)
        if key is None and not self._keys.reachable:
            raise GatewayError(
                "identity_unavailable", PROVIDER_DOWN, headers={"Retry-After": f"{COOLDOWN_SECONDS:.0f}"}
            )
        if key is None:
            raise GatewayError(
                "invalid_api_key", "The identity provider publishes no key for the token's 'kid' and 'alg'."
            )
        try:
            claims = jwt.decode(
                token,
                key,
                algorithms=[key.algorithm_name],
                issuer=settings.JWT_ISSUER,
                leeway=LEEWAY_SECONDS,
                # read_identity checks the audience, which some providers put in another claim.
                options={"require": ["exp"], "verify_aud": False, "verify_sub": False, "verify_jti": False},
            )
            return Verified(read_identity(claims), int(claims["exp"]), name, key)
        except jwt.MissingRequiredClaimError as error:
            message = f"The token has no '{error.claim}' claim."
        except BadClaim as error:
            message = str(error)
        except jwt.PyJWTError as error:
            message = MESSAGES.get(type(error), "The token is malformed.")
        raise GatewayError("invalid_api_key", message)


def _key_name(token: str) -> KeyName | None:
    if len(token) > MAX_TOKEN_LENGTH:
        return None
    try:
        # The header alone, so that the payload is decoded once, when it is verified.
        header = jwt.get_unverified_header(token.partition(".")[0] + "..")
    except jwt.PyJWTError:
        return None
    algorithm = header.get("alg")
    return (header.get("kid"), algorithm) if isinstance(algorithm, str) and algorithm in ALGORITHMS else None


@cache
def verifier_for(url: str) -> Verifier:
    return Verifier(url)
