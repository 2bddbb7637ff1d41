"""The providers that the operator has configured, beside those that entry points are allowed to use.

The settings name the providers, and the inventory decides who may send to each. Neither follows the other,
so this module says where they have come apart.
"""

from collections.abc import Iterable, Iterator, Mapping
from urllib.parse import urlsplit

from django.conf import settings
from django.utils.translation import gettext as _

from rules.inventory.labels import listed
from rules.releases.policy import EntryPolicy


def configured() -> list[str]:
    """Sorted, as an entry point stores them. The order of fail-over belongs to the settings."""
    return sorted(settings.UPSTREAMS)


def any_has_address() -> bool:
    return any(provider.url for provider in settings.UPSTREAMS.values())


def hosts(names: Iterable[str]) -> dict[str, str]:
    """The host of each of these providers that is configured. The rest of a URL may hold a secret."""
    return {name: _host(settings.UPSTREAMS[name].url) for name in names if name in settings.UPSTREAMS}


def with_host(name: str) -> str:
    """A provider as people are shown it: `us (api.openai.com)`."""
    host = hosts([name]).get(name) or _("not configured")
    return f"{name} ({host})"


def models_of(names: Iterable[str]) -> set[str]:
    return {model for name in hosts(names) for model in settings.UPSTREAMS[name].models}


def is_cut_off(policy: EntryPolicy) -> bool:
    """Whether every request fails, because no provider that the entry point may use is configured."""
    return policy.enabled and not hosts(policy.providers)


def unused(entry_points: Mapping[str, EntryPolicy]) -> list[str]:
    allowed = {name for policy in entry_points.values() if policy.enabled for name in policy.providers}
    return [name for name in configured() if name not in allowed]


def notices(entry_points: Mapping[str, EntryPolicy]) -> Iterator[str]:
    """What to tell an operator who starts the gateway with these live policies."""
    for slug, policy in entry_points.items():
        if is_cut_off(policy):
            text = _(
                "Every request to the entry point %(slug)s fails: it may only use %(allowed)s, and UPSTREAMS "
                "holds %(known)s. Put the old name back in UPSTREAMS until the new ones are allowed."
            )
            yield text % {
                "slug": slug,
                "allowed": listed(policy.providers),
                "known": listed(configured()),
            }
    if idle := unused(entry_points):
        text = _(
            "No entry point may use these providers yet, so they get no traffic: %(names)s. In the admin, "
            "edit an entry point's allowed providers, and have an approver approve and publish that."
        )
        yield text % {"names": listed(idle)}


def _host(url: str) -> str:
    try:
        return urlsplit(url).hostname or ""
    except ValueError:  # The system checks report it.
        return ""
