"""The series. Labels come from the configuration and the error catalogue, never from a caller."""

import os
from functools import cache
from typing import Any

from django.conf import settings
from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, generate_latest
from prometheus_client.multiprocess import MultiProcessCollector

from gateway_project.audit.record import RequestRecord
from gateway_project.errors import CATALOGUE

AUDIT_FAULTS = ("write_failed", "row_refused", "row_dropped", "row_unsigned")
PLACEHOLDER_FAULTS = {f"placeholder_{kind}": kind for kind in ("damaged", "unknown", "truncated")}
# With these errors, the entry point may be only what a token claims.
UNCONFIRMED_ENTRY_POINT = ("entry_point_closed", "rules_unavailable")
LABEL_VALUES = 500
_FAST = (0.0002, 0.0005, 0.001, 0.002, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5)
_SLOW = (0.01, 0.05, 0.1, 0.25, 0.5, 1, 2, 4, 8, 15, 30, 60, 120, 300)


class Bounded(dict[str, str]):
    """Passes the first LABEL_VALUES values of a label, and calls the rest "other"."""

    def __missing__(self, value: str) -> str:
        return self.setdefault(value, value) if len(self) < LABEL_VALUES else "other"


class Instruments:
    def __init__(self) -> None:
        self._registry = CollectorRegistry()
        own: dict[str, Any] = {"namespace": "pii_gateway", "registry": self._registry}

        def counter(name: str, meaning: str, *labels: str) -> Any:
            return cache(Counter(name, meaning, labels, **own).labels)

        self._requests = counter("requests", "Requests, by outcome.", "entry_point", "status", "code")
        self._reveals = counter("reveals", "Answers with raw values restored.", "entry_point")
        self._values = counter("values", "Values that rules found.", "entry_point", "data_class", "action")
        self._calls = counter("upstream_calls", "Calls to the model.", "model")
        self._provider_calls = counter(
            "provider_calls", "Calls to each provider, by how they ended.", "provider", "outcome"
        )
        self._tokens = counter("tokens", "Tokens that providers reported.", "caller", "model", "kind")
        self._placeholders = counter(
            "bad_placeholders", "Replies refused for a placeholder.", "model", "kind"
        )
        self.audit_faults = Counter("audit_faults", "Faults in writing the audit.", ["kind"], **own)
        self._detection = Histogram("detection_seconds", "Time to scan and mask.", buckets=_FAST, **own)
        self._overhead = Histogram("overhead_seconds", "Time outside the model.", buckets=_FAST, **own)
        self._upstream = cache(
            Histogram("upstream_seconds", "Model time.", ["model"], buckets=_SLOW, **own).labels
        )
        self._total = Histogram("request_seconds", "Time for a whole request.", buckets=_SLOW, **own)
        self.open_incidents = Gauge(
            "open_incidents", "Credentials that await rotation.", multiprocess_mode="mostrecent", **own
        )
        self.roll_up_time = Gauge(
            "roll_up_timestamp_seconds", "When the roll-ups last caught up.", multiprocess_mode="max", **own
        )
        self.seal_time = Gauge(
            "seal_timestamp_seconds", "When the seals last caught up.", multiprocess_mode="max", **own
        )
        self.dropped_log_lines = Counter("dropped_log_lines", "Lines that the log's reader missed.", **own)
        self._entry_points = Bounded()
        self._data_classes = Bounded()
        self._callers = Bounded()
        self._models = frozenset(settings.ALLOWED_MODELS)

        # A series that starts at zero lets increase() see its first event.
        for kind in AUDIT_FAULTS:
            self.audit_faults.labels(kind)
        for model in self._models:
            self._calls(model)
            for kind in PLACEHOLDER_FAULTS.values():
                self._placeholders(model, kind)

    def observe(self, record: RequestRecord) -> None:
        entry_point = (
            "" if record.error in UNCONFIRMED_ENTRY_POINT else self._entry_points[record.entry_point]
        )
        code = record.error if not record.error or record.error in CATALOGUE else "other"
        self._requests(entry_point, record.status, code).inc()
        for hit in record.rules:
            self._values(entry_point, self._data_classes[hit.data_class], hit.action).inc(hit.count)
        if record.revealed:
            self._reveals(entry_point).inc()
        if record.detection_ms:
            self._detection.observe(record.detection_ms / 1000)
        if record.upstream_called:
            self._observe_call(record)

    def _observe_call(self, record: RequestRecord) -> None:
        model = record.model if record.model in self._models else "other"
        self._calls(model).inc()
        self._upstream(model).observe(record.upstream_ms / 1000)
        self._overhead.observe(max(record.total_ms - record.upstream_ms, 0) / 1000)
        self._total.observe(record.total_ms / 1000)
        if record.error in PLACEHOLDER_FAULTS:
            self._placeholders(model, PLACEHOLDER_FAULTS[record.error]).inc()
        for provider in record.providers[:-1]:
            self._provider_calls(provider, "failed_over").inc()
        if record.providers:
            self._provider_calls(record.providers[-1], "error" if record.error else "answered").inc()
        if record.prompt_tokens:
            self._tokens(self._callers[record.caller], model, "prompt").inc(record.prompt_tokens)
        if record.completion_tokens:
            self._tokens(self._callers[record.caller], model, "completion").inc(record.completion_tokens)

    def render(self) -> bytes:
        if "PROMETHEUS_MULTIPROC_DIR" not in os.environ:
            return generate_latest(self._registry)
        every_worker = CollectorRegistry()
        MultiProcessCollector(every_worker)
        return generate_latest(every_worker)
