"""A load test's result, for people."""

from django.template.loader import render_to_string
from msgspec.structs import astuple

from gateway_project.rehearsal.loadtest.run import LoadReport
from rules.common import charts

RANKS = ("P50", "P95", "P99")


def summary(report: LoadReport) -> str:
    kinds = ", ".join(f"{count:,} {kind}" for kind, count in report.errors_by_kind.items())
    return (
        f"{report.requests:,} requests of {report.ticket_bytes:,} bytes, {report.clients} at a time, "
        f"in {report.seconds:.1f} s: {report.requests_per_second:,.0f} answered a second, "
        f"{report.errors:,} errors{f' ({kinds})' if kinds else ''}."
    )


def table(report: LoadReport) -> str:
    lines = [f"{'ms':<10}" + "".join(f"{rank:>10}" for rank in RANKS)]
    for stage, percentiles in report.latency.items():
        lines.append(f"{stage:<10}" + "".join(f"{value:>10.2f}" for value in astuple(percentiles)))
    return "\n".join([summary(report), "", *lines])


def chart(report: LoadReport) -> str:
    figures = []
    for stage, percentiles in report.latency.items():
        values = astuple(percentiles)
        labels = [f"{rank}: {value:.2f} ms" for rank, value in zip(RANKS, values, strict=True)]
        figures.append((stage, charts.bars(labels, {stage: values}, stage, show="{:g} ms".format)))
    return render_to_string("loadtest/chart.html", {"summary": summary(report), "charts": figures})
