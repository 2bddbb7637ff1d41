"""Tells whoever runs a long command how far it has come."""

import time

from django.core.management.base import OutputWrapper

EVERY_SECONDS = 2.0


class ProgressMeter:
    def __init__(self, output: OutputWrapper, total: int) -> None:
        self.done = 0
        self._output = output
        self._total = total
        self._reported = time.monotonic()

    def advance(self, rows: int) -> None:
        self.done += rows
        if time.monotonic() - self._reported >= EVERY_SECONDS:
            self._reported = time.monotonic()
            self._output.write(f"{self.done:,} of {max(self._total, self.done):,} rows", style_func=str)
