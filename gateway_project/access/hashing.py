"""The one-way form in which a caller's key or token is stored and looked up."""

import hashlib


def token_digest(token: str) -> str:
    """Keys are long and random, so a slow or salted hash would add nothing."""
    return hashlib.sha256(token.encode()).hexdigest()
