"""Who holds pii:reveal, and how much they used it in a period."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

from django.conf import settings

from gateway_project.access.caller import DEFAULT, JWT_CALLER, REVEAL_TOKEN_CALLER
from gateway_project.access.models import ApiKey, Reveal
from gateway_project.audit.usage import MonthlyUsage, UsageReport
from rules.releases.policy import EntryPolicy

BUSIEST_TENANTS = 5


class Figure(NamedTuple):
    """A count, and the list of exactly the requests that it counts."""

    number: int
    url: str


@dataclass
class Holder:
    report: UsageReport
    caller: str
    entry_point: str
    holds: bool  # False for one that revealed in the period, and has lost the scope since.
    effective: bool  # Whether the live release lets its entry point reveal.
    keys: list[ApiKey] = field(default_factory=list)
    usage: list[MonthlyUsage] = field(default_factory=list)
    daily: list[int] = field(default_factory=list)

    @property
    def is_signed(self) -> bool:
        return self.caller == JWT_CALLER

    @property
    def requests(self) -> Figure:
        return Figure(sum(row.requests for row in self.usage), self._url(reveals=False))

    @property
    def reveals(self) -> Figure:
        return Figure(sum(row.reveals for row in self.usage), self._url())

    @property
    def last_reveal(self) -> date | None:
        return max((row.last_reveal for row in self.usage if row.last_reveal), default=None)

    @property
    def reveals_by_key(self) -> list[tuple[ApiKey, Figure]]:
        reveals = self._reveals_by("key_id")
        return [(key, Figure(reveals[key.pk], self._url(key=key.pk))) for key in self.keys]

    @property
    def has_reveals_without_a_key(self) -> bool:
        """Rows from version 0.1 don't name their key, so none of this caller's keys is surely unused."""
        return any(row.reveals and not row.key_id for row in self.usage)

    @property
    def busiest_tenants(self) -> list[tuple[str, Figure]]:
        busiest = self._reveals_by("tenant").most_common(BUSIEST_TENANTS)
        return [(tenant, Figure(count, self._url(tenant=tenant))) for tenant, count in busiest if count]

    def _reveals_by(self, column: str) -> Counter:
        reveals: Counter = Counter()
        for row in self.usage:
            reveals[getattr(row, column)] += row.reveals
        return reveals

    def _url(self, reveals: bool = True, **filters: str | int) -> str:
        return self.report.url(reveals=reveals, caller=self.caller, entry_point=self.entry_point, **filters)


def holders(entry_points: Mapping[str, EntryPolicy], report: UsageReport) -> list[Holder]:
    """Present holders first, and the busiest first among them."""
    revealing = {slug for slug, policy in entry_points.items() if policy.enabled and policy.may_reveal}
    found: dict[tuple[str, str], Holder] = {}

    def holder(caller: str, slug: str, holds: bool = True) -> Holder:
        return found.setdefault((caller, slug), Holder(report, caller, slug, holds, slug in revealing))

    granted = ApiKey.objects.active().filter(reveal=Reveal.GRANTED)
    for key in granted.select_related("account__entry_point", "created_by", "approved_by"):
        holder(key.account.name, key.account.entry_point.slug).keys.append(key)
    if settings.GATEWAY_REVEAL_CALLER_TOKEN:
        holder(REVEAL_TOKEN_CALLER, DEFAULT)
    if settings.JWT_JWKS_URL:
        for slug in revealing:
            holder(JWT_CALLER, slug)
    for (caller, slug), daily in report.daily_reveals().items():
        holder(caller, slug, holds=False).daily = daily
    for row in report.by_month():
        if known := found.get((row.caller, row.entry_point)):
            known.usage.append(row)
    return sorted(found.values(), key=lambda h: (not h.holds, -h.reveals.number, h.caller, h.entry_point))
