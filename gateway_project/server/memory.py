"""Gives freed memory back to the system. glibc keeps it, so a worker would otherwise stay at its peak."""

import ctypes
import platform

_libc = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_M_ARENA_MAX = -8  # From malloc.h.


def limit_fragmentation() -> None:
    """Call it before any thread starts."""
    if _libc:
        _libc.mallopt(_M_ARENA_MAX, 2)


def give_back() -> None:
    if _libc:
        _libc.malloc_trim(0)
