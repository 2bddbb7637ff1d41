"""All of a worker's providers, and the order in which a request tries them."""

import asyncio
from collections.abc import Iterable, Iterator, Sequence

from django.conf import settings

from gateway_project.providers.attempt import Attempt
from gateway_project.providers.body import ProviderRequest
from gateway_project.providers.provider import Provider


class Upstream:
    def __init__(self, providers: Iterable[Provider]) -> None:
        self._providers = {provider.settings.name: provider for provider in providers}

    @classmethod
    def from_settings(cls) -> "Upstream":
        return cls(map(Provider, settings.UPSTREAMS.values()))

    def attempts(self, requests: Sequence[ProviderRequest]) -> Iterator[Attempt]:
        """In the order given and inside one deadline. A provider that keeps failing is the last resort."""
        deadline = asyncio.get_running_loop().time() + settings.UPSTREAM_DEADLINE_SECONDS
        ordered = sorted(requests, key=lambda request: self._providers[request.provider].health.is_resting)
        for request in ordered:
            yield Attempt(
                self._providers[request.provider], request, deadline, is_last=request is ordered[-1]
            )

    async def close(self) -> None:
        for provider in self._providers.values():
            await provider.endpoint.close()
