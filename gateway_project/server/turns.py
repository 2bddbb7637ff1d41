"""Shares a worker's processor between callers, so that one caller's scans never hold up another's for long.

Small work runs on the event loop, a few milliseconds in each pass of it. Larger work runs in threads. Either
way a sender's jobs of one size wait in a lane of their own, so a queue delays only the sender that made it.
"""

import asyncio
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from gateway_project.server.capacity import LARGE_BYTES

T = TypeVar("T")

# The worst text of this size, under the worst rule, still takes well under 50 ms.
INLINE_BYTES = 4 * 1024
LOOP_PASS_SECONDS = 0.005
# The threads share the GIL, so more of them add no speed. They let a short job pass a long one.
_THREADS = 3


class Turns:
    def __init__(self) -> None:
        self._spent = 0.0  # On the event loop, in its current pass.
        # Small jobs by sender. The first sender has the next turn, and then goes to the back.
        self._waiting: dict[str, deque[tuple[asyncio.Future[Any], Callable[[], Any]]]] = {}
        self._lanes: WeakValueDictionary[tuple[str, int], asyncio.Lock] = WeakValueDictionary()
        self._threads = [ThreadPoolExecutor(_THREADS, thread_name_prefix="scan") for _ in range(2)]

    async def run(self, sender: str, size: int, function: Callable[..., T], *args: Any) -> T:
        """Calls `function(*args)`, whose cost grows with `size` bytes, when it is the sender's turn."""
        work = partial(function, *args)
        if size > INLINE_BYTES:
            is_large = size > LARGE_BYTES
            async with self._lanes.setdefault((sender, is_large), asyncio.Lock()):
                return await _run_in_thread(self._threads[is_large], work)
        if self._spent < LOOP_PASS_SECONDS:
            return self._run_inline(work)
        result: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        self._waiting.setdefault(sender, deque()).append((result, work))
        return await result

    def _run_inline(self, work: Callable[[], T]) -> T:
        if not self._spent:
            asyncio.get_running_loop().call_soon(self._begin_pass)
        began = time.perf_counter()
        try:
            return work()
        finally:
            self._spent += time.perf_counter() - began

    def _begin_pass(self) -> None:
        self._spent = 0.0
        while self._waiting and self._spent < LOOP_PASS_SECONDS:
            sender = next(iter(self._waiting))
            jobs = self._waiting.pop(sender)
            result, work = jobs.popleft()
            if jobs:
                self._waiting[sender] = jobs
            if not result.cancelled():
                try:
                    result.set_result(self._run_inline(work))
                except Exception as error:
                    result.set_exception(error)


async def _run_in_thread(threads: ThreadPoolExecutor, work: Callable[[], T]) -> T:
    job = threads.submit(work)
    result = asyncio.wrap_future(job)
    try:
        return await asyncio.shield(result)
    except asyncio.CancelledError:
        # A thread can't be stopped, so a sender who hangs up keeps the lane until the work has ended.
        if not job.cancel():
            await asyncio.gather(result, return_exceptions=True)
        raise
