"""A worker's database work outside requests. Each job has a thread, so a slow one delays no other."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress

from django.db import Error, connection

from gateway_project.access import directory
from gateway_project.logs import log_event, log_exception
from gateway_project.server.worker import Worker
from rules.releases import live, traffic

INTERVAL_SECONDS = 0.5
# Detectors load their data on first use, which should not be a caller's request.
WARM_UP = "王伟 13800138000 杭州市文三路88号. Call Ann Lee on +1 415 555 0132, 12 Mill Road, Leeds LS1 9ZZ."


class Background:
    def __init__(self, worker: Worker) -> None:
        self._worker = worker
        self._stopping = threading.Event()
        jobs = {"release": self._refresh_release, "keys": directory.refresh, "counts": traffic.flush}
        self._jobs = [_Job(name, job, self._stopping) for name, job in jobs.items()]

    def start(self) -> None:
        """Returns once each job has had its first try."""
        for job in self._jobs:
            job.start()
        for job in self._jobs:
            job.tried.wait()

    def stop(self) -> None:
        self._stopping.set()
        for job in self._jobs:
            job.join(timeout=2)

    def _refresh_release(self) -> None:
        previous = self._worker.loaded
        try:
            release = live.refresh(previous)
            if previous is None or previous.ruleset is not release.ruleset:
                release.ruleset.find(WARM_UP)
        except Exception as error:
            if not isinstance(error, Error):  # An outage says nothing against the release that we have.
                self._worker.loaded = None
            raise
        self._worker.loaded = release
        self._worker.confirmed_at = time.monotonic()
        if previous is None or previous.number != release.number:
            log_event("release_loaded", release=release.number)


class _Job(threading.Thread):
    def __init__(self, name: str, work: Callable[[], None], stopping: threading.Event) -> None:
        super().__init__(name=name, daemon=True)
        self.tried = threading.Event()
        self._work = work
        self._stopping = stopping
        self._failing = False

    def run(self) -> None:
        while not self._stopping.is_set():
            self._attempt()
            self.tried.set()
            # Stopping cuts the wait short, and one last attempt writes what is still in memory.
            if self._stopping.wait(INTERVAL_SECONDS):
                self._attempt()
        connection.close()

    def _attempt(self) -> None:
        try:
            self._work()
        except Exception as error:
            if not self._failing:
                log_exception("job_failing", error, job=self.name)
            self._failing = True
            with suppress(Error):
                connection.close()  # The next attempt connects anew.
        else:
            if self._failing:
                log_event("job_recovered", job=self.name)
            self._failing = False
