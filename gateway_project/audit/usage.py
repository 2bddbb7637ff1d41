"""How much each caller uses the gateway and its permission to reveal. Reads the roll-ups only."""

from datetime import date, timedelta
from typing import NamedTuple

from django.db.models import Max, Q, QuerySet, Sum
from django.utils import timezone

from gateway_project.audit.models import Usage


class CallerUsage(NamedTuple):
    caller: str
    entry_point: str
    tenant: str
    requests: int
    reveals: int
    last_reveal: date | None


def caller_usage(days: int) -> list[CallerUsage]:
    """Today counts as one of the days."""
    rows = _recent(days).values_list("caller", "entry_point", "tenant")
    totals = rows.annotate(Sum("requests"), Sum("reveals"), last=Max("day", filter=Q(reveals__gt=0)))
    return [CallerUsage(*row) for row in totals.order_by("caller", "entry_point", "tenant")]


def daily_reveals(days: int) -> dict[tuple[str, str], list[int]]:
    """For each caller and entry point that revealed anything, a count for each day, oldest first."""
    today = timezone.localdate()
    series: dict[tuple[str, str], list[int]] = {}
    rows = _recent(days).filter(reveals__gt=0, day__lte=today).values_list("caller", "entry_point", "day")
    for caller, entry_point, day, reveals in rows.annotate(Sum("reveals")):
        series.setdefault((caller, entry_point), [0] * days)[days - 1 - (today - day).days] = reveals
    return series


def _recent(days: int) -> QuerySet[Usage]:
    return Usage.objects.filter(day__gt=timezone.localdate() - timedelta(days=days))
