"""Frees what a heavy page left behind, before the next page adds to it.

A request, its form and its response refer to each other, so only the cycle collector frees them. That goes by
the number of containers, and a list of 100,000 terms is one container, so several copies would pile up.
"""

import gc
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

_HEAVY_SECONDS = 0.1  # Of CPU. A collection holds up requests, so ordinary pages cause none.
_is_due = threading.Event()


@contextmanager
def collected() -> Iterator[None]:
    if _is_due.is_set():
        _is_due.clear()
        gc.collect()
    started = time.thread_time()
    yield
    if time.thread_time() - started > _HEAVY_SECONDS:
        _is_due.set()
