"""A cap on the requests and bytes that a worker holds at once. Only the event loop touches it."""

from gateway_project.errors import GatewayError

LARGE_BODY_BYTES = 128 * 1024


class Capacity:
    def __init__(self, requests: int, size: int) -> None:
        self.free_requests = requests
        self.free_bytes = size
        # Large bodies never take the last quarter, so they can't crowd ordinary tickets out.
        self._kept_for_small = size // 4

    def take(self, size: int) -> None:
        floor = self._kept_for_small if size > LARGE_BODY_BYTES else 0
        if self.free_requests < 1 or self.free_bytes - size < floor:
            raise GatewayError("overloaded", headers={"Retry-After": "1"})
        self.free_requests -= 1
        self.free_bytes -= size

    def give_back(self, size: int) -> None:
        self.free_requests += 1
        self.free_bytes += size
