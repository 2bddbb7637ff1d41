"""A cap on the requests and bytes that a worker holds at once. Only the event loop touches it.

The last part of each cap is kept for senders that hold little, so that one caller can't shut the others out.
"""

from collections import Counter

from gateway_project.errors import GatewayError

LARGE_BYTES = 128 * 1024
_KEPT_FOR_OTHERS = 8  # One part in this many.


class _Budget:
    def __init__(self, limit: int) -> None:
        self.limit = limit
        self.total = 0
        self._held: Counter[str] = Counter()

    def has_room(self, sender: str, amount: int) -> bool:
        left = self.limit - self.total - amount
        # Inside the reserve, each sender leaves at least as much as it holds.
        return left >= min(self.limit // _KEPT_FOR_OTHERS, self._held[sender])

    def add(self, sender: str, amount: int) -> None:
        self.total += amount
        self._held[sender] += amount
        if not self._held[sender]:
            del self._held[sender]


class Capacity:
    def __init__(self, requests: int, size: int) -> None:
        self._requests = _Budget(requests)
        self._bytes = _Budget(size)

    def take(self, sender: str, size: int) -> None:
        if not self._requests.has_room(sender, 1):
            raise _overloaded()
        self.resize(sender, 0, size)
        self._requests.add(sender, 1)

    def resize(self, sender: str, before: int, after: int) -> None:
        others = self._bytes.total - before
        # One that is alone always fits: otherwise no retry could ever succeed.
        if after > before and others:
            # Large requests never take the last quarter, so they can't crowd ordinary tickets out.
            crowds = after > LARGE_BYTES and others + after > self._bytes.limit * 3 // 4
            if crowds or not self._bytes.has_room(sender, after - before):
                raise _overloaded()
        self._bytes.add(sender, after - before)

    def give_back(self, sender: str, size: int) -> None:
        self._requests.add(sender, -1)
        self._bytes.add(sender, -size)


def _overloaded() -> GatewayError:
    return GatewayError("overloaded", headers={"Retry-After": "1"})
