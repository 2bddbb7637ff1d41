"""Who is calling. This is `request.auth`, and it holds no secret, subject or ticket ID."""

import re

import msgspec

REVEAL = "pii:reveal"

# A colon can't occur in the name of a caller account, and "jwt" is refused as one.
MASKED_TOKEN_CALLER = "env:masked"
REVEAL_TOKEN_CALLER = "env:reveal"
JWT_CALLER = "jwt"

# The tenant and the entry point of the environment tokens.
DEFAULT = "default"

# A tenant reaches logs and exports, so it can't be an e-mail address, a formula or a second line.
TENANT = re.compile(r"\A\w[\w .:/-]{0,63}\Z")


class Caller(msgspec.Struct, frozen=True, kw_only=True):
    name: str
    tenant: str
    entry_point: str
    scopes: frozenset[str] = frozenset()
    subject_hash: str = ""
    ticket_hash: str = ""
    # Whether X-Ticket-ID is in the token's claim. None for a key, whose backend checks that itself.
    owns_ticket: bool | None = None
    # None follows GATEWAY_RATE_LIMIT_PER_MINUTE, and 0 is no limit.
    requests_per_minute: int | None = None
    key_id: int | None = None

    @property
    def share(self) -> str:
        """Whose allowance a request spends. Each JWT subject has one, so nobody stops a whole tenant."""
        return f"{self.name}|{self.entry_point}|{self.tenant}|{self.subject_hash}"


def scopes(may_reveal: bool) -> frozenset[str]:
    return frozenset({REVEAL} if may_reveal else ())
