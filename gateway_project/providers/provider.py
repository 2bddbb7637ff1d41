"""One provider in one worker: its connections, and what the worker has learned about it."""

import time

from gateway_project import outbound
from gateway_project.providers.configuration import ProviderSettings

FAULTS_BEFORE_REST = 3
REST_SECONDS = 30


class Provider:
    def __init__(self, settings: ProviderSettings) -> None:
        self.settings = settings
        header, key = settings.auth_header, settings.api_key
        headers = {
            "Content-Type": "application/json",
            header: f"Bearer {key}" if header.lower() == "authorization" else key,
        }
        tls = outbound.tls_context(settings.ca_bundle)
        self.endpoint = outbound.Endpoint(
            settings.url, headers, tls, settings.allowed_networks, settings.proxy
        )
        # Models whose last reply began with reasoning that had no opening tag.
        self.unmarked_reasoners: set[str] = set()
        self.health = Health()


class Health:
    """A provider that keeps failing rests for a while, and is then tried only after the others."""

    def __init__(self) -> None:
        self._faults_in_a_row = 0
        self._rests_until = 0.0

    @property
    def is_resting(self) -> bool:
        return time.monotonic() < self._rests_until

    def note_call(self) -> None:
        """After a rest, one call finds out whether the provider is back, while the others go round it."""
        if self._faults_in_a_row >= FAULTS_BEFORE_REST:
            self._rests_until = time.monotonic() + REST_SECONDS

    def note_fault(self) -> None:
        self._faults_in_a_row += 1
        self.note_call()

    def note_answer(self) -> None:
        self._faults_in_a_row, self._rests_until = 0, 0.0
