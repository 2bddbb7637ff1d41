"""Signatures under AUDIT_SEAL_KEY, which someone who can only write to the database can't make."""

import hashlib
import hmac
from functools import cache

from django.conf import settings


def sign(content: bytes) -> str:
    return _signature(settings.AUDIT_SEAL_KEY, content)


def is_signed(content: bytes, signature: object) -> bool:
    """Whether the present key, or one of its fallbacks, made this signature."""
    given = ascii(signature)[1:-1]  # It comes from the database, so it may be anything.
    keys = [settings.AUDIT_SEAL_KEY, *settings.AUDIT_SEAL_KEY_FALLBACKS]
    return any(hmac.compare_digest(_signature(key, content), given) for key in keys)


def _signature(key: str, content: bytes) -> str:
    mac = _keyed(key).copy()
    mac.update(content)
    return mac.hexdigest()


@cache
def _keyed(key: str) -> "hashlib.blake2b":
    # Derived, because the same secret may also sign sessions. Keyed BLAKE2 is a MAC, and the quickest one.
    derived = hmac.digest(key.encode(), b"pii-gateway seal", "sha256")
    return hashlib.blake2b(key=derived, digest_size=16)
