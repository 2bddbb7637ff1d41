"""A worker's work outside requests. Each job has a thread, so a slow one delays no other."""

import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from django.db import Error, connection

from gateway_project.logs import log_event, log_exception

# Between the runs of a job that has more to do, so that it leaves the processor to requests.
BACKLOG_PAUSE_SECONDS = 0.02
STOP_SECONDS = 2


class Job(NamedTuple):
    name: str
    work: Callable[[], bool | None]  # Returns True when more is waiting.
    seconds: float = 0.5
    at_start: bool = False  # Whether the worker waits for its first try before it serves.
    at_stop: bool = False  # Whether it runs once more as the worker stops, to write what is still in memory.


class Background:
    def __init__(self, jobs: Sequence[Job]) -> None:
        self._stopping = threading.Event()
        self._threads = [_JobThread(job, self._stopping) for job in jobs]

    def start(self) -> None:
        for thread in self._threads:
            thread.start()
        for thread in self._threads:
            if thread.job.at_start:
                thread.tried.wait()

    def stop(self) -> None:
        self._stopping.set()
        deadline = time.monotonic() + STOP_SECONDS
        for thread in self._threads:
            thread.join(timeout=deadline - time.monotonic())


class _JobThread(threading.Thread):
    def __init__(self, job: Job, stopping: threading.Event) -> None:
        super().__init__(name=job.name, daemon=True)
        self.job = job
        self.tried = threading.Event()
        self._stopping = stopping
        self._failing = False

    def run(self) -> None:
        pause = 0 if self.job.at_start else min(self.job.seconds, 1)
        while not self._stopping.wait(pause):
            pause = BACKLOG_PAUSE_SECONDS if self._attempt() else self.job.seconds
            self.tried.set()
        if self.job.at_stop:
            self._attempt()
        connection.close()

    def _attempt(self) -> bool | None:
        more = None
        try:
            more = self.job.work()
        except Exception as error:
            if not self._failing:
                log_exception("job_failing", error, job=self.name)
            self._failing = True
        else:
            if self._failing:
                log_event("job_recovered", job=self.name)
            self._failing = False
        # After a failure the next attempt connects anew. PostgreSQL's connection goes back to the pool.
        if self._failing or connection.vendor == "postgresql":
            with suppress(Error):
                connection.close()
        return more
