"""A cap on the requests and bytes that a worker holds at once. Only the event loop touches it."""

from gateway_project.errors import GatewayError

LARGE_BYTES = 128 * 1024


class Capacity:
    def __init__(self, requests: int, size: int) -> None:
        self._free_requests = requests
        self._limit = size
        self._held = 0

    def take(self, size: int) -> None:
        if self._free_requests < 1:
            raise _overloaded()
        self.resize(0, size)
        self._free_requests -= 1

    def resize(self, before: int, after: int) -> None:
        others = self._held - before
        # Large requests never take the last quarter, so they can't crowd ordinary tickets out.
        limit = self._limit * 3 // 4 if after > LARGE_BYTES else self._limit
        # One that is alone always fits: otherwise no retry could ever succeed.
        if after > before and others and others + after > limit:
            raise _overloaded()
        self._held = others + after

    def give_back(self, size: int) -> None:
        self._free_requests += 1
        self._held -= size


def _overloaded() -> GatewayError:
    return GatewayError("overloaded", headers={"Retry-After": "1"})
