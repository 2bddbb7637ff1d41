"""Who holds pii:reveal, and how much they use it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date

from django.conf import settings

from gateway_project.access.caller import DEFAULT, JWT_CALLER, REVEAL_TOKEN_CALLER
from gateway_project.access.models import ApiKey, Reveal
from gateway_project.audit.usage import CallerUsage, caller_usage, daily_reveals
from rules.releases.policy import EntryPolicy

DAYS = 30
BUSIEST_TENANTS = 5


@dataclass
class Holder:
    caller: str
    entry_point: str
    holds: bool = True  # False for one that revealed in the period, and has lost the scope since.
    effective: bool = False  # Whether the live release lets its entry point reveal.
    keys: list[ApiKey] = field(default_factory=list)
    usage: list[CallerUsage] = field(default_factory=list)  # A row for each tenant.
    daily: list[int] = field(default_factory=lambda: [0] * DAYS)

    @property
    def is_signed(self) -> bool:
        return self.caller == JWT_CALLER

    @property
    def requests(self) -> int:
        return sum(row.requests for row in self.usage)

    @property
    def reveals(self) -> int:
        return sum(row.reveals for row in self.usage)

    @property
    def last_reveal(self) -> date | None:
        return max((row.last_reveal for row in self.usage if row.last_reveal), default=None)

    @property
    def busiest_tenants(self) -> list[CallerUsage]:
        revealing = [row for row in self.usage if row.reveals]
        return sorted(revealing, key=lambda row: -row.reveals)[:BUSIEST_TENANTS]


def holders(entry_points: Mapping[str, EntryPolicy]) -> list[Holder]:
    """Present holders first, and the busiest first among them."""
    revealing = {slug for slug, policy in entry_points.items() if policy.enabled and policy.may_reveal}
    found: dict[tuple[str, str], Holder] = {}

    def holder(caller: str, slug: str, holds: bool = True) -> Holder:
        return found.setdefault((caller, slug), Holder(caller, slug, holds, slug in revealing))

    granted = ApiKey.objects.active().filter(reveal=Reveal.GRANTED)
    for key in granted.select_related("account__entry_point", "created_by", "approved_by"):
        holder(key.account.name, key.account.entry_point.slug).keys.append(key)
    if settings.GATEWAY_REVEAL_CALLER_TOKEN:
        holder(REVEAL_TOKEN_CALLER, DEFAULT)
    if settings.JWT_JWKS_URL:
        for slug in revealing:
            holder(JWT_CALLER, slug)
    for (caller, slug), daily in daily_reveals(DAYS).items():
        holder(caller, slug, holds=False).daily = daily
    for row in caller_usage(DAYS):
        if known := found.get((row.caller, row.entry_point)):
            known.usage.append(row)
    return sorted(found.values(), key=lambda h: (not h.holds, -h.reveals, h.caller, h.entry_point))
