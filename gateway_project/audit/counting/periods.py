"""Hours and days in TIME_ZONE, and the periods that the dashboard offers. Moments are returned in UTC."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta

from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import gettext as _

from gateway_project.audit.models import Summary

KEEP_HOURS = 48
MONTHS = 13
DEFAULT = "30d"


def midnight(day: date) -> datetime:
    return datetime.combine(day, time(), timezone.get_default_timezone()).astimezone(UTC)


def hour_start(moment: datetime) -> datetime:
    return timezone.localtime(moment).replace(minute=0, second=0, microsecond=0).astimezone(UTC)


@dataclass(frozen=True)
class Period:
    name: str
    span: Summary.Span
    starts: list[datetime]
    end: datetime

    @property
    def is_whole_days(self) -> bool:
        return self.span == Summary.Span.DAY

    @property
    def first_day(self) -> date:
        return timezone.localdate(self.starts[0])

    @property
    def last_day(self) -> date:
        return timezone.localdate(self.end - timedelta(seconds=1))

    @property
    def labels(self) -> list[str]:
        pattern = "%m-%d" if self.is_whole_days else "%H:%M"
        return [timezone.localtime(start).strftime(pattern) for start in self.starts]


def offered() -> dict[str, Period]:
    hour, today = hour_start(timezone.now()), timezone.localdate()
    hours = [hour - timedelta(hours=back) for back in range(23, -1, -1)]
    periods = {"24h": Period(_("Last 24 hours"), Summary.Span.HOUR, hours, hour + timedelta(hours=1))}
    for days in (7, 30, 90):
        name = _("Last %(days)d days") % {"days": days}
        periods[f"{days}d"] = _days(name, today - timedelta(days=days - 1), today)
    last = today
    for _month in range(MONTHS):
        first = last.replace(day=1)
        periods[f"{first:%Y-%m}"] = _days(date_format(first, "YEAR_MONTH_FORMAT"), first, last)
        last = first - timedelta(days=1)
    return periods


def _days(name: str, first: date, last: date) -> Period:
    *starts, end = (midnight(first + timedelta(days=day)) for day in range((last - first).days + 2))
    return Period(name, Summary.Span.DAY, starts, end)
