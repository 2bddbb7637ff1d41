"""The reveal register: a page, and the same as a table to download."""

from collections.abc import Iterator
from typing import Any

from django.contrib import admin
from django.http import Http404, HttpRequest, HttpResponse
from django.urls import URLPattern, path
from django.utils.http import content_disposition_header
from django.utils.text import capfirst
from django.utils.translation import gettext as _

from gateway_project.access.holders import Holder, holders
from gateway_project.access.models import ApiKey, Reveal, RevealRegister
from gateway_project.audit import usage
from rules.common.admin import ReadOnlyAdmin
from rules.common.charts import sparkline
from rules.common.tables import write_csv
from rules.releases.serving import serving

VIEW = "access.view_revealregister"
DEFAULT_PERIOD = "30d"


@admin.register(RevealRegister)
class RevealRegisterAdmin(ReadOnlyAdmin):
    def get_urls(self) -> list[URLPattern]:
        views = {"": ("changelist", self.changelist_view), "download/": ("download", self.download)}
        return [
            path(
                route,
                self.admin_site.admin_view(self.guarded(view, VIEW)),
                name=f"access_revealregister_{name}",
            )
            for route, (name, view) in views.items()
        ]

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        reports = usage.reports()
        period, listed = _holders_for(request, reports)
        requested = ApiKey.objects.active().filter(reveal=Reveal.REQUESTED)
        return self.render(
            request,
            "access/register.html",
            capfirst(self.opts.verbose_name),
            period=period,
            reports=reports,
            rows=[(holder, holder.daily and sparkline(holder.daily)) for holder in listed],
            has_unconfirmed=any(row.reveals > row.confirmed_reveals for each in listed for row in each.usage),
            requested=requested.select_related("account__entry_point", "created_by"),
        )

    def download(self, request: HttpRequest) -> HttpResponse:
        period, listed = _holders_for(request, usage.reports())
        disposition = content_disposition_header(True, f"reveal-register-{period}.csv")
        headers = {"Content-Type": "text/csv; charset=utf-8", "Content-Disposition": disposition}
        return HttpResponse(write_csv(_table(listed)), headers=headers)


def _holders_for(request: HttpRequest, reports: dict[str, usage.UsageReport]) -> tuple[str, list[Holder]]:
    period = request.GET.get("period", DEFAULT_PERIOD)
    if period not in reports:
        raise Http404
    return period, holders(serving().entry_points, reports[period])


def _table(listed: list[Holder]) -> Iterator[list[str]]:
    """A row for each month, tenant and key that was used, and one for each holder or key that was not."""
    keys = {key.pk: key for key in ApiKey.objects.select_related("created_by", "approved_by")}
    yield [
        str(capfirst(heading))
        for heading in (
            *(_("caller"), _("entry point"), _("key"), _("made by"), _("approved by"), _("Holds it now")),
            *(_("Month"), _("tenant"), _("Requests"), _("Reveals"), _("Confirmed reveals"), _("Last reveal")),
        )
    ]
    for holder in listed:
        for row in holder.usage:
            counts = map(str, (row.requests, row.reveals, row.confirmed_reveals, row.last_reveal or ""))
            yield [*_who(holder, keys.get(row.key_id)), f"{row.month:%Y-%m}", row.tenant, *counts]
        used = {row.key_id for row in holder.usage}
        for key in holder.keys or [None]:  # type: ignore[list-item]
            if not holder.usage or (key and key.pk not in used):
                yield [*_who(holder, key), "", "", "0", "0", "0", ""]


def _who(holder: Holder, key: ApiKey | None) -> list[str]:
    people = [key.label, str(key.created_by), str(key.approved_by or "")] if key else ["", "", ""]
    holds = key in holder.keys if key else holder.holds
    return [holder.caller, holder.entry_point, *people, _("Yes") if holds else _("No")]
