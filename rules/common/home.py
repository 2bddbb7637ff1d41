"""What the admin's home page lists. Any app can register a provider from its admin module."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from django.http import HttpRequest


@dataclass(frozen=True)
class Item:
    text: str
    url: str
    attention: bool = False  # Listed under "Needs attention", not under "Waiting for you".


Provider = Callable[[HttpRequest], Iterable[Item]]

_providers: list[Provider] = []


def register(provider: Provider) -> Provider:
    """A provider checks the user's permissions itself, and makes a constant number of queries."""
    _providers.append(provider)
    return provider


def items(request: HttpRequest) -> list[Item]:
    return [item for provider in _providers for item in provider(request)]
