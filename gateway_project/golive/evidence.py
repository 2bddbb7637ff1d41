from pathlib import Path

from django.template.loader import render_to_string
from django.utils.safestring import mark_safe

from gateway_project.golive.report import Report

STYLES = Path(__file__).parent / "static/golive/report.css"


def as_html(report: Report) -> str:
    """One file that needs nothing else."""
    return render_to_string(
        "golive/evidence.html", {"report": report, "styles": mark_safe(STYLES.read_text())}
    )
