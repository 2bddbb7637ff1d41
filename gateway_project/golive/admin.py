import threading
from typing import Any, cast

import msgspec
from django.contrib import admin, messages
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern, path
from django.utils.http import content_disposition_header
from django.utils.text import capfirst
from django.utils.translation import gettext as _

from gateway_project.golive.evidence import as_html
from gateway_project.golive.lapses import Present
from gateway_project.golive.models import Run
from rules.common.access import require
from rules.common.admin import PagesAdmin, url_of

LISTED_RUNS = 10
# A run holds one of the worker's few page threads, and starts a gateway of its own.
_running = threading.Lock()


@admin.register(Run)
class RunAdmin(PagesAdmin):
    def get_urls(self) -> list[URLPattern]:
        guard = self.admin_site.admin_view
        return [
            path("", guard(self.show), name="golive_run_changelist"),
            path("<int:pk>/", guard(self.show), name="golive_run_change"),
            path("<int:pk>/evidence/", guard(self.evidence), name="golive_run_evidence"),
        ]

    def get_model_perms(self, request: HttpRequest) -> dict[str, bool]:
        return {"view": self.has_view_permission(request)}

    def show(self, request: HttpRequest, pk: int | None = None) -> HttpResponse:
        require(self.has_view_permission(request))
        if request.method == "POST":
            return self._run(request)
        runs = list(Run.objects.select_related("run_by")[:LISTED_RUNS])
        run, present = next(iter(runs), None) if pk is None else get_object_or_404(Run, pk=pk), Present()
        shown: dict[str, Any] = {
            "run": run,
            "report": run and present.applied_to(run.report),
            "runs": [(each, present.applied_to(each.report)) for each in runs],
        }
        return self.render(request, "golive/page.html", capfirst(self.opts.verbose_name), **shown)

    def evidence(self, request: HttpRequest, pk: int) -> HttpResponse:
        require(self.has_view_permission(request))
        report = Present().applied_to(get_object_or_404(Run, pk=pk).report)
        disposition = content_disposition_header(True, f"go-live-{report.time:%Y%m%d}-{pk}.html")
        return HttpResponse(as_html(report), headers={"Content-Disposition": disposition})

    def _run(self, request: HttpRequest) -> HttpResponse:
        # Here, so that a worker loads the stand-in model's server and the Redis client only if it runs them.
        from gateway_project.golive.run import run_all

        require(self.has_add_permission(request))
        if _running.acquire(blocking=False):
            try:
                Run.objects.create(run_by=cast(User, request.user), stored=msgspec.to_builtins(run_all()))
            finally:
                _running.release()
        else:
            messages.warning(request, _("The checks are already running. Reload this page in a moment."))
        return redirect(url_of(Run, "changelist"))
