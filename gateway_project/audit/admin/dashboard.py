from contextlib import suppress
from datetime import timedelta
from typing import Any

from django.contrib import admin
from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern
from django.utils import timezone
from django.utils.text import capfirst

from gateway_project.audit import dashboard, periods, rollup
from gateway_project.audit.admin.base import EvidenceAdmin, requests_url
from gateway_project.audit.models import Summary
from rules.common.access import require


@admin.register(Summary)
class DashboardAdmin(EvidenceAdmin):
    def get_urls(self) -> list[URLPattern]:
        return [url for url in super().get_urls() if url.name == "audit_summary_changelist"]

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        require(self.has_view_permission(request))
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
            requests_url=requests_url(
                since=timezone.localdate(period.starts[0]),
                until=timezone.localdate(period.end - timedelta(seconds=1)),
                entry_point=entry_point,
            ),
            **dashboard.figures(period, entry_point),
        )
