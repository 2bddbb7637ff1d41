"""Optional rate limits. A caller may spend a minute's requests at once, and earns them back evenly.

A bucket is one number: the time at which it will be full again.
"""

import math
import time
from functools import cache
from typing import Protocol

from django.conf import settings

from gateway_project.access.caller import Caller
from gateway_project.errors import GatewayError

WINDOW_SECONDS = 60.0
# A burst of exactly the limit must not be cut short by rounding.
TOLERANCE_SECONDS = 1e-6


class Buckets(Protocol):
    async def take(self, name: str, cost: float) -> float:
        """Spend `cost` seconds and return 0, or spend nothing and return the seconds to wait."""


class MemoryBuckets:
    def __init__(self) -> None:
        self._full_at: dict[str, float] = {}
        self._swept_at = time.monotonic()

    async def take(self, name: str, cost: float) -> float:
        now = time.monotonic()
        if now - self._swept_at > WINDOW_SECONDS:
            self._full_at = {other: at for other, at in self._full_at.items() if at > now}
            self._swept_at = now
        owed = max(self._full_at.get(name, now) - now, 0) + cost
        if owed > WINDOW_SECONDS + TOLERANCE_SECONDS:
            return owed - WINDOW_SECONDS
        self._full_at[name] = now + owed
        return 0


@cache
def buckets_for(redis_url: str) -> Buckets:
    if not redis_url:
        return MemoryBuckets()
    # The Redis client is slow to import, and most workers never need it.
    from gateway_project.access.redis_buckets import RedisBuckets

    return RedisBuckets(redis_url)


async def admit(caller: Caller) -> None:
    limit = caller.requests_per_minute
    if limit is None:
        limit = settings.GATEWAY_RATE_LIMIT_PER_MINUTE
    if not limit:
        return
    if wait := await buckets_for(settings.REDIS_URL).take(caller.share, WINDOW_SECONDS / limit):
        raise GatewayError("rate_limited", headers={"Retry-After": str(math.ceil(wait))})
