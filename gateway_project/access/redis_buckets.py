"""Rate-limit buckets that all workers share. While Redis is down, a caller with a limit gets 503."""

import asyncio
import time
from contextlib import suppress

from redis.asyncio import Redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.exceptions import RedisError

from gateway_project.access.limits import WINDOW_SECONDS
from gateway_project.errors import GatewayError
from gateway_project.logs import log_exception

TIMEOUT_SECONDS = 2.0
# After a failure, requests are refused at once for this long, instead of each waiting for its own time-out.
PAUSE_SECONDS = 1.0
MAX_CONNECTIONS = 32
WINDOW_MICROSECONDS = int(WINDOW_SECONDS * 1e6)

# In whole microseconds, by Redis's clock, so the nodes' clocks need not agree.
TAKE = """
local clock = redis.call('TIME')
local now = clock[1] * 1000000 + clock[2]
local window = tonumber(ARGV[2])
local owed = math.min(math.max((redis.call('GET', KEYS[1]) or 0) - now, 0), window) + ARGV[1]
if owed > window then return owed - window end
redis.call('SET', KEYS[1], string.format('%.0f', now + owed), 'PX', math.ceil(owed / 1000) + 1)
return 0
"""


class RedisBuckets:
    def __init__(self, url: str) -> None:
        # The one retry replaces a connection that Redis closed while it was idle.
        self._redis = Redis.from_url(url, retry=Retry(NoBackoff(), 1))
        self._take = self._redis.register_script(TAKE)
        self._connections = asyncio.Semaphore(MAX_CONNECTIONS)
        self._paused_until = 0.0

    async def take(self, name: str, cost: float) -> float:
        # Outside the time-out: a long queue in a busy worker says nothing about Redis.
        async with self._connections:
            if time.monotonic() >= self._paused_until:
                try:
                    return await self._ask(name, cost)
                except (RedisError, OSError) as error:
                    if time.monotonic() >= self._paused_until:
                        log_exception("rate_limit_store_failed", error)
                    self._paused_until = time.monotonic() + PAUSE_SECONDS
                    # After a fail-over these connections lead to a replica, and new ones to the primary.
                    with suppress(RedisError, OSError):
                        await self._redis.connection_pool.disconnect(inuse_connections=False)
        raise GatewayError("rate_limit_unavailable", headers={"Retry-After": "1"})

    async def _ask(self, name: str, cost: float) -> float:
        async with asyncio.timeout(TIMEOUT_SECONDS):
            wait = await self._take([f"pii-gateway:rate:{name}"], [int(cost * 1e6), WINDOW_MICROSECONDS])
        return int(wait) / 1e6

    async def close(self) -> None:
        await self._redis.aclose()
