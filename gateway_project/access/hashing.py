"""One-way forms of what callers send."""

import hashlib
import hmac

from django.conf import settings


def keyed_hash(value: str) -> str:
    """What the audit stores for a subject or a ticket ID. Without the key, guesses can't be tested."""
    value = value.strip()
    if not value:
        return ""
    message = b"pii-gateway audit\0" + value.encode(errors="replace")
    return hmac.digest(settings.AUDIT_HASH_KEY.encode(), message, "sha256")[:16].hex()


def token_digest(token: str) -> str:
    """Keys are long and random, so a slow or salted hash would add nothing."""
    return hashlib.sha256(token.encode()).hexdigest()
