"""What one worker's requests share."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from django.conf import settings

from gateway_project.audit.writer import AuditWriter
from gateway_project.providers.upstream import Upstream
from gateway_project.server.capacity import Capacity
from rules.releases.live import LiveRelease

T = TypeVar("T")

# Above this, a scan would hold up the other requests for longer than a thread costs.
INLINE_BYTES = 64 * 1024
SCANS_PER_LOOP_PASS = 32
# How long a worker serves its release without being able to confirm that it is still the live one.
UNCONFIRMED_SECONDS = 30


class Worker:
    def __init__(self, upstream: Upstream, audit: AuditWriter) -> None:
        self.upstream = upstream
        self.audit = audit
        self.loaded: LiveRelease | None = None
        self.confirmed_at = 0.0
        self.capacity = Capacity(settings.GATEWAY_MAX_IN_FLIGHT, settings.GATEWAY_MAX_BYTES_IN_FLIGHT)
        self._turns = asyncio.Semaphore(SCANS_PER_LOOP_PASS)
        # One thread: more would only take the GIL from the event loop more often.
        self._large_jobs = ThreadPoolExecutor(1, thread_name_prefix="large-bodies")

    @property
    def release(self) -> LiveRelease | None:
        """None while there are no rules to trust."""
        return self.loaded if time.monotonic() - self.confirmed_at < UNCONFIRMED_SECONDS else None

    async def wait_for_turn(self) -> None:
        """In a burst, lets scanned requests leave for the model before all the others are scanned."""
        await self._turns.acquire()
        asyncio.get_running_loop().call_soon(self._turns.release)

    async def compute(self, function: Callable[..., T], data: bytes, *args: Any) -> T:
        if len(data) <= INLINE_BYTES:
            return function(data, *args)
        return await asyncio.get_running_loop().run_in_executor(self._large_jobs, function, data, *args)
