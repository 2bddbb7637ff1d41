"""Prometheus metrics. Without METRICS_TOKEN, nothing is counted and the library is never loaded."""

import atexit
import hmac
import os
import shutil
import tempfile
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseNotFound
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from gateway_project.audit.record import RequestRecord

if TYPE_CHECKING:
    from gateway_project.audit.instruments import Instruments

# The counters are mapped files. In memory, a full disk can't turn a count into a bus error.
_SHARED_MEMORY = Path("/dev/shm")


def prepare_workers() -> None:
    """Gives the workers that this process starts an empty folder to count in."""
    if settings.METRICS_TOKEN:
        parent = _SHARED_MEMORY if os.access(_SHARED_MEMORY, os.W_OK) else None
        folder = tempfile.mkdtemp(prefix="pii-gateway-metrics-", dir=parent)
        os.environ["PROMETHEUS_MULTIPROC_DIR"] = folder
        atexit.register(shutil.rmtree, folder, ignore_errors=True)


@cache
def instruments() -> "Instruments | None":
    if not settings.METRICS_TOKEN:
        return None
    # The library chooses between files and memory when it is imported, so that waits for prepare_workers.
    from gateway_project.audit.instruments import Instruments

    return Instruments()


def observe(record: RequestRecord) -> None:
    if active := instruments():
        active.observe(record)


def count_audit_fault(kind: str) -> None:
    if active := instruments():
        active.audit_faults.labels(kind).inc()


def count_dropped_log_lines(count: int) -> None:
    if active := instruments():
        active.dropped_log_lines.inc(count)


@require_safe
@never_cache
def metrics_view(request: HttpRequest) -> HttpResponse:
    active = instruments()
    if active is None:
        return HttpResponseNotFound("Set METRICS_TOKEN to serve metrics.\n", content_type="text/plain")
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not hmac.compare_digest(
        token.strip().encode(), settings.METRICS_TOKEN.encode()
    ):
        return HttpResponse(
            "Send METRICS_TOKEN as 'Authorization: Bearer ...'.\n",
            content_type="text/plain",
            status=401,
            headers={"WWW-Authenticate": "Bearer"},
        )
    return HttpResponse(active.render(), content_type="text/plain; version=0.0.4; charset=utf-8")
