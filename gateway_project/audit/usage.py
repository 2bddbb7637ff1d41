"""How much each caller and key uses the gateway and its permission to reveal. Reads the roll-ups only."""

from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from django.db.models import Max, Q, QuerySet, Sum
from django.db.models.functions import TruncMonth

from gateway_project.audit.counting import periods
from gateway_project.audit.models import Progress, Usage
from gateway_project.audit.reading.filters import requests_url

_LAST_REVEAL = Max("day", filter=Q(reveals__gt=0))


class MonthlyUsage(NamedTuple):
    month: date  # Its first day.
    caller: str
    entry_point: str
    tenant: str
    key_id: int  # An ApiKey's primary key, or Usage.NO_KEY.
    requests: int
    reveals: int
    confirmed_reveals: int  # The rest are older rows, or streams that never ended: they may have revealed.
    last_reveal: date | None


@dataclass(frozen=True)
class UsageReport:
    """The days from `first` to `last`, both included, as far as they have been counted."""

    name: str
    first: date
    last: date
    counted: int

    def by_month(self) -> list[MonthlyUsage]:
        key = ("month", "caller", "entry_point", "tenant", "key_id")
        rows = self._rows().annotate(month=TruncMonth("day")).values_list(*key)
        sums = rows.annotate(Sum("requests"), Sum("reveals"), Sum("confirmed_reveals"), last=_LAST_REVEAL)
        return [MonthlyUsage(*row) for row in sums.order_by(*key)]

    def daily_reveals(self) -> dict[tuple[str, str], list[int]]:
        """For each caller and entry point that revealed anything, a count for each day, oldest first."""
        series: dict[tuple[str, str], list[int]] = {}
        days = (self.last - self.first).days + 1
        rows = self._rows().filter(reveals__gt=0).values_list("caller", "entry_point", "day")
        for caller, entry_point, day, reveals in rows.annotate(Sum("reveals")):
            series.setdefault((caller, entry_point), [0] * days)[(day - self.first).days] = reveals
        return series

    def url(self, *, reveals: bool = True, **filters: str | int) -> str:
        """The list of exactly the rows behind a figure. It takes caller, entry_point, tenant and key."""
        outcome = "revealed" if reveals else ""
        return requests_url(
            since=self.first, until=self.last, outcome=outcome, counted=self.counted, **filters
        )

    def _rows(self) -> QuerySet[Usage]:
        return Usage.objects.filter(day__range=(self.first, self.last))


def reports() -> dict[str, UsageReport]:
    """The last 7, 30 and 90 days ("30d"), and each recent calendar month ("2027-01")."""
    counted = Progress.counted_id()
    return {
        key: UsageReport(period.name, period.first_day, period.last_day, counted)
        for key, period in periods.offered().items()
        if period.is_whole_days
    }
