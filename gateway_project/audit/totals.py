"""Counts that can be added together, so that any period is the sum of its hours or days."""

import math
from collections.abc import Iterable

import msgspec

from gateway_project.audit.record import RuleHit

# Latencies are kept as a histogram whose buckets grow by 9%, so a percentile is within 4.5% of the truth.
BUCKETS_PER_DOUBLING = 8
SMALLEST_MS = 0.001

Histogram = dict[int, int]


class Facts(msgspec.Struct, array_like=True, gc=False):
    """The columns of a request that are counted."""

    time: int
    rules: list[RuleHit]
    id: int
    tenant: str
    caller: str
    entry_point: str
    revealed: bool
    upstream_called: bool
    in_progress: bool
    error: str
    detection_ms: float
    upstream_ms: float
    total_ms: float


class Totals(msgspec.Struct):
    requests: int = 0
    reveals: int = 0
    errors: dict[str, int] = {}
    values: dict[tuple[str, str], int] = {}  # By data class and action.
    detection: Histogram = {}
    upstream: Histogram = {}
    total: Histogram = {}
    overhead: Histogram = {}

    def count(self, request: Facts) -> None:
        self.requests += 1
        self.reveals += request.revealed
        if request.error:
            self.errors[request.error] = self.errors.get(request.error, 0) + 1
        for hit in request.rules:
            key = hit.data_class, hit.action
            self.values[key] = self.values.get(key, 0) + hit.count
        if request.detection_ms:
            _observe(self.detection, request.detection_ms)
        if request.upstream_called:
            _observe(self.upstream, request.upstream_ms)
            _observe(self.total, request.total_ms)
            _observe(self.overhead, request.total_ms - request.upstream_ms)

    def add(self, other: "Totals") -> None:
        self.requests += other.requests
        self.reveals += other.reveals
        for name in ("errors", "values", "detection", "upstream", "total", "overhead"):
            counts = getattr(self, name)
            for key, count in getattr(other, name).items():
                counts[key] = counts.get(key, 0) + count


encode = msgspec.msgpack.Encoder().encode
decode = msgspec.msgpack.Decoder(Totals).decode


def summed(parts: Iterable[Totals]) -> Totals:
    whole = Totals()
    for part in parts:
        whole.add(part)
    return whole


def percentile(histogram: Histogram, percent: int) -> float | None:
    """In milliseconds, by nearest rank."""
    remaining = sum(histogram.values()) * percent
    for bucket in sorted(histogram):
        remaining -= histogram[bucket] * 100
        if remaining <= 0:
            return math.exp2(bucket / BUCKETS_PER_DOUBLING)
    return None


def _observe(histogram: Histogram, milliseconds: float) -> None:
    bucket = round(math.log2(max(milliseconds, SMALLEST_MS)) * BUCKETS_PER_DOUBLING)
    histogram[bucket] = histogram.get(bucket, 0) + 1
