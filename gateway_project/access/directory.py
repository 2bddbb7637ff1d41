"""The API keys that a worker accepts, held in memory so that a request never waits for the database."""

import math
import time
from datetime import UTC, datetime
from typing import NamedTuple

from django.db.models import Q

from gateway_project.access.caller import Caller, scopes
from gateway_project.access.models import ApiKey, Reveal
from gateway_project.errors import GatewayError

KEY_PREFIX = "piigw_"
# A worker that can't read the keys can't see a revocation either, so it stops trusting its copy.
TRUSTED_SECONDS = 10.0
LAST_USED_SECONDS = 60.0
# The rest wait their turn, so that many busy keys never delay the next look for revocations.
WRITES_A_REFRESH = 25
STALE = "API keys can't be checked while the gateway can't read its database."


class KeyEntry(NamedTuple):
    caller: Caller
    expires: float


class Directory:
    """`find` runs on the event loop and `refresh` on a thread. They share only atomic operations."""

    def __init__(self) -> None:
        self._entries: dict[str, KeyEntry] = {}
        self._read_at = -math.inf
        self._used: dict[str, float] = {}
        self._written: dict[str, float] = {}

    def find(self, digest: str) -> Caller | None:
        if time.monotonic() - self._read_at > TRUSTED_SECONDS:
            raise GatewayError("identity_unavailable", STALE, headers={"Retry-After": "1"})
        entry = self._entries.get(digest)
        now = time.time()
        if entry is None or entry.expires <= now:
            return None
        self._used[digest] = now
        return entry.caller

    def refresh(self) -> None:
        started = time.monotonic()
        self._entries = _read_entries()
        self._read_at = started
        due = [d for d in list(self._used) if started - self._written.get(d, -math.inf) >= LAST_USED_SECONDS]
        for digest in due[:WRITES_A_REFRESH]:
            self._written[digest] = started
            _write_last_used(digest, datetime.fromtimestamp(self._used.pop(digest), UTC))


def _read_entries() -> dict[str, KeyEntry]:
    rows = ApiKey.objects.active().values_list(
        "pk",
        "digest",
        "expires_at",
        "reveal",
        "account__name",
        "account__tenant",
        "account__entry_point__slug",
        "account__requests_per_minute",
    )
    return {
        digest: KeyEntry(
            Caller(
                name=name,
                tenant=tenant,
                entry_point=entry_point,
                scopes=scopes(reveal == Reveal.GRANTED),
                requests_per_minute=limit,
                key_id=key_id,
            ),
            expires_at.timestamp() if expires_at else math.inf,
        )
        for key_id, digest, expires_at, reveal, name, tenant, entry_point, limit in rows
    }


def _write_last_used(digest: str, when: datetime) -> None:
    # Another worker may have written a later time.
    earlier = Q(last_used_at=None) | Q(last_used_at__lt=when)
    ApiKey.objects.filter(earlier, digest=digest).update(last_used_at=when)


directory = Directory()
