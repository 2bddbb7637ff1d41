"""What one worker's requests share."""

import time

from django.conf import settings

from gateway_project.audit.writer import AuditWriter
from gateway_project.providers.upstream import Upstream
from gateway_project.server.capacity import Capacity
from gateway_project.server.turns import Turns
from rules.releases.live import LiveRelease

# How long a worker serves its release without being able to confirm that it is still the live one.
UNCONFIRMED_SECONDS = 30


class Worker:
    def __init__(self, upstream: Upstream, audit: AuditWriter) -> None:
        self.upstream = upstream
        self.audit = audit
        self.loaded: LiveRelease | None = None
        self.confirmed_at = 0.0
        self.capacity = Capacity(settings.GATEWAY_MAX_IN_FLIGHT, settings.GATEWAY_MAX_BYTES_IN_FLIGHT)
        self.turns = Turns()

    @property
    def release(self) -> LiveRelease | None:
        """None while there are no rules to trust."""
        return self.loaded if time.monotonic() - self.confirmed_at < UNCONFIRMED_SECONDS else None
