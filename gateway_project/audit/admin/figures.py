"""What the dashboard shows, from the roll-ups alone."""

from bisect import bisect_right
from collections import Counter
from datetime import timedelta
from typing import Any

from django.utils.translation import gettext as _

from gateway_project.audit.counting import totals
from gateway_project.audit.counting.periods import Period
from gateway_project.audit.counting.totals import Totals, percentile
from gateway_project.audit.models import Summary
from gateway_project.audit.reading.outcomes import REFUSALS
from masking.rule import Action
from rules.common import charts

PERCENTS = (50, 95, 99)


def by_step(period: Period, entry_point: str = "") -> list[Totals]:
    """The totals of each hour or day."""
    # A day that was counted under another TIME_ZONE goes to the day that it overlaps most.
    half = timedelta(hours=12) if period.is_whole_days else timedelta(minutes=30)
    steps = [Totals() for _start in period.starts]
    summaries = Summary.objects.filter(
        span=period.span,
        entry_point=entry_point or Summary.ALL,
        start__gte=period.starts[0] - half,
        start__lt=period.end - half,
    )
    for start, packed in summaries.values_list("start", "totals"):
        steps[bisect_right(period.starts, start + half) - 1].add(totals.decode(packed))
    return steps


def figures(period: Period, entry_point: str) -> dict[str, Any]:
    steps, labels = by_step(period, entry_point), period.labels
    whole = totals.summed(steps)
    refused = [_refused(step) for step in steps]
    failed = [sum(step.errors.values()) - _refused(step) for step in steps]
    answered = [step.requests - sum(step.errors.values()) for step in steps]
    traffic = {_("Answered"): answered, _("Refused"): refused, _("Failed"): failed}
    most = max(whole.errors.values(), default=0)
    return {
        "whole": whole,
        "answered": sum(answered),
        "refused": sum(refused),
        "failed": sum(failed),
        "traffic_chart": charts.bars(labels, traffic, _("Traffic")),
        "reveals_chart": charts.bars(labels, {_("Reveals"): [step.reveals for step in steps]}, _("Reveals")),
        "unconfirmed_reveals": whole.reveals - whole.confirmed_reveals,
        "classes": _classes(steps, whole),
        "tokens": _tokens(whole),
        "errors": [
            {
                "code": code,
                "count": count,
                "meter": charts.meter(count, most),
                "trend": charts.sparkline([step.errors.get(code, 0) for step in steps]),
            }
            for code, count in Counter(whole.errors).most_common()
        ],
        "latencies": [
            _latency(title, name, labels, steps, whole)
            for name, title in (
                ("detection", _("Detection latency")),
                ("upstream", _("Model latency")),
                ("total", _("Total latency")),
                ("overhead", _("Total latency less the model's")),
            )
        ],
    }


def duration(milliseconds: float | None) -> str:
    if milliseconds is None:
        return "–"
    if milliseconds >= 995:
        return f"{float(f'{milliseconds / 1000:.2g}'):g} s"
    return f"{float(f'{milliseconds:.2g}'):g} ms"


def _refused(step: Totals) -> int:
    return sum(count for code, count in step.errors.items() if code in REFUSALS)


def _classes(steps: list[Totals], whole: Totals) -> list[dict[str, Any]]:
    def count(among: Totals, code: str, action: Action) -> int:
        return among.values.get((code, action), 0)

    codes = sorted({*whole.restored, *(code for code, _action in whole.values)})
    codes.sort(key=lambda code: -count(whole, code, Action.REPLACE))
    return [
        {
            "code": code,
            "replaced": count(whole, code, Action.REPLACE),
            "blocked": count(whole, code, Action.BLOCK),
            "exposed": count(whole, code, Action.NOT_ONBOARDED),
            "restored": whole.restored.get(code, 0),
            "trend": charts.sparkline(
                [sum(count(step, code, action) for action in Action) for step in steps]
            ),
        }
        for code in codes
    ]


def _tokens(whole: Totals) -> dict[str, Any]:
    rows = [(*key, prompt, whole.completion_tokens[key]) for key, prompt in whole.prompt_tokens.items()]
    return {
        "rows": sorted(rows, key=lambda row: -row[2] - row[3]),
        "prompt": sum(whole.prompt_tokens.values()),
        "completion": sum(whole.completion_tokens.values()),
    }


def _latency(title: str, name: str, labels: list[str], steps: list[Totals], whole: Totals) -> dict[str, Any]:
    series = {f"P{rank}": [percentile(getattr(step, name), rank) for step in steps] for rank in PERCENTS}
    return {
        "title": title,
        "overall": {f"P{rank}": duration(percentile(getattr(whole, name), rank)) for rank in PERCENTS},
        "chart": charts.lines(labels, series, title, duration),
    }
