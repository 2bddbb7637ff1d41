"""The one-way form in which the audit keeps a JWT subject or a ticket ID."""

import hmac

from django.conf import settings


def keyed_hash(value: str) -> str:
    """Without AUDIT_HASH_KEY, someone who reads the audit can't test guesses against it."""
    value = value.strip()
    if not value:
        return ""
    message = b"pii-gateway audit\0" + value.encode(errors="replace")
    return hmac.digest(settings.AUDIT_HASH_KEY.encode(), message, "sha256")[:16].hex()
