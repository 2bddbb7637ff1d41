"""Counts that can be added together, so that any period is the sum of its hours or days."""

import math
from collections.abc import Iterable
from typing import Any

import msgspec

from gateway_project.audit.record import RuleHit

# Latencies are kept as a histogram whose buckets grow by 9%, so a percentile is within 4.5% of the truth.
BUCKETS_PER_DOUBLING = 8
SMALLEST_MS = 0.001

Histogram = dict[int, int]


class Facts(msgspec.Struct, array_like=True, gc=False):
    """The columns of a request that are counted."""

    time: int  # In microseconds since 1970.
    rules: list[RuleHit]
    restored: dict[str, int] | None
    id: int
    key_id: int | None
    model: str
    prompt_tokens: int | None
    completion_tokens: int | None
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
    """It is stored, so a new field needs a default."""

    requests: int = 0
    reveals: int = 0
    errors: dict[str, int] = {}
    values: dict[tuple[str, str], int] = {}  # By data class and action.
    detection: Histogram = {}
    upstream: Histogram = {}
    total: Histogram = {}
    overhead: Histogram = {}
    confirmed_reveals: int = 0  # The reveals whose rows say what was restored.
    restored: dict[str, int] = {}  # By data class.
    prompt_tokens: dict[tuple[str, str], int] = {}  # By caller and model.
    completion_tokens: dict[tuple[str, str], int] = {}

    def count(self, request: Facts) -> None:
        self.requests += 1
        self.reveals += request.revealed
        if request.error:
            _add(self.errors, request.error, 1)
        for hit in request.rules:
            _add(self.values, (hit.data_class, hit.action), hit.count)
        if request.restored:
            self.confirmed_reveals += 1
            for data_class, count in request.restored.items():
                _add(self.restored, data_class, count)
        if request.prompt_tokens or request.completion_tokens:
            _add(self.prompt_tokens, (request.caller, request.model), request.prompt_tokens or 0)
            _add(self.completion_tokens, (request.caller, request.model), request.completion_tokens or 0)
        if request.detection_ms:
            _observe(self.detection, request.detection_ms)
        if request.upstream_called:
            _observe(self.upstream, request.upstream_ms)
            _observe(self.total, request.total_ms)
            _observe(self.overhead, request.total_ms - request.upstream_ms)

    def add(self, other: "Totals") -> None:
        for name in self.__struct_fields__:
            ours, theirs = getattr(self, name), getattr(other, name)
            if isinstance(ours, int):
                setattr(self, name, ours + theirs)
                continue
            for key, count in theirs.items():
                ours[key] = ours.get(key, 0) + count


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
    _add(histogram, round(math.log2(max(milliseconds, SMALLEST_MS)) * BUCKETS_PER_DOUBLING), 1)


def _add(counts: dict[Any, int], key: object, count: int) -> None:
    counts[key] = counts.get(key, 0) + count
