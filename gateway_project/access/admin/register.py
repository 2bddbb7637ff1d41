from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern, path
from django.utils.text import capfirst

from gateway_project.access.holders import DAYS, holders
from gateway_project.access.models import ApiKey, Reveal, RevealRegister
from rules.common.access import require
from rules.common.admin import PagesAdmin
from rules.common.charts import sparkline
from rules.common.errors import ReleaseError
from rules.releases import live


@admin.register(RevealRegister)
class RevealRegisterAdmin(PagesAdmin):
    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(self.changelist_view)
        return [path("", view, name="access_revealregister_changelist")]

    def get_model_perms(self, request: HttpRequest) -> dict[str, bool]:
        return {"view": self.has_view_permission(request)}

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        require(self.has_view_permission(request))
        try:
            entry_points = live.current().entry_points
        except ReleaseError:
            entry_points = {}
        requested = ApiKey.objects.active().filter(reveal=Reveal.REQUESTED)
        return self.render(
            request,
            "access/register.html",
            capfirst(self.opts.verbose_name),
            rows=[(holder, sparkline(holder.daily)) for holder in holders(entry_points)],
            requested=requested.select_related("account__entry_point", "created_by"),
            days=DAYS,
        )
