"""The dashboard, and what the home page says about the audit's verification."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from django.contrib import admin
from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern
from django.utils.text import capfirst
from django.utils.translation import gettext as _

from gateway_project.audit.admin.figures import figures
from gateway_project.audit.counting import periods, rollup
from gateway_project.audit.models import Progress, Summary
from gateway_project.audit.reading.filters import requests_url
from gateway_project.audit.sealing import verification
from rules.common import home
from rules.common.access import require_permission
from rules.common.admin import ReadOnlyAdmin, url_of

VIEW = "audit.view_summary"


@admin.register(Summary)
class DashboardAdmin(ReadOnlyAdmin):
    def get_urls(self) -> list[URLPattern]:
        return [url for url in super().get_urls() if url.name == "audit_summary_changelist"]

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        require_permission(request.user, VIEW)
        behind = True
        with suppress(DatabaseError):  # A full disk can still be read.
            behind = rollup.count_batch()
        offered = periods.offered()
        chosen = request.GET.get("period", "")
        chosen = chosen if chosen in offered else periods.DEFAULT
        period = offered[chosen]
        days = Summary.objects.filter(span=Summary.Span.DAY)
        entry_points = sorted(set(days.values_list("entry_point", flat=True).distinct()) - {"", Summary.ALL})
        entry_point = request.GET.get("entry_point", "")
        entry_point = entry_point if entry_point in entry_points else ""
        return self.render(
            request,
            "audit/dashboard.html",
            capfirst(self.opts.verbose_name_plural),
            behind=behind,
            periods=offered,
            chosen=chosen,
            entry_points=entry_points,
            entry_point=entry_point,
            verdict=verification.latest(),
            requests_url=requests_url(
                since=period.first_day,
                until=period.last_day,
                from_hour=None if period.is_whole_days else period.starts[0].isoformat(),
                entry_point=entry_point,
                counted=Progress.counted_id(),
            ),
            **figures(period, entry_point),
        )


@home.register
def failed_verification(request: HttpRequest) -> Iterator[home.Item]:
    if request.user.has_perm(VIEW) and (verdict := verification.latest()) and verdict.fault_count:
        text = _("The audit failed its verification")
        yield home.Item(text, f"{url_of(Summary, 'changelist')}#evidence", attention=True)
