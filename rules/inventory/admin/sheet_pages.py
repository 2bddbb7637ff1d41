"""Export, the printable record, and import."""

from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.translation import gettext as _

from rules.common.admin import ReadOnlyAdmin, page, posted
from rules.inventory import permissions
from rules.inventory.admin.forms import SheetImportForm, UploadForm
from rules.inventory.admin.matrix import Line
from rules.inventory.admin.shared import OutcomeMessage, selection
from rules.inventory.models import EntryPoint
from rules.inventory.overview import COUNTED_DAYS, overview
from rules.inventory.sheets import exporting, importing

XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


class SheetPages(ReadOnlyAdmin):
    @page("csv", permissions.VIEW, detail=False)
    def export_csv(self, request: HttpRequest) -> HttpResponse:
        return _download(exporting.as_csv(overview()), "csv", "text/csv; charset=utf-8")

    @page("xlsx", permissions.VIEW, detail=False)
    def export_xlsx(self, request: HttpRequest) -> HttpResponse:
        from rules.inventory.sheets.xlsx import as_xlsx  # openpyxl is large, and most workers never need it.

        return _download(as_xlsx(overview()), "xlsx", XLSX)

    @page("record", permissions.VIEW, detail=False)
    def record(self, request: HttpRequest) -> HttpResponse:
        points = selection(request, EntryPoint.objects.all()) if "ids" in request.GET else []
        view = overview([point.slug for point in points] or None)
        return self.render(
            request,
            "inventory/record.html",
            _("Record of processing"),
            lines=Line.in_full(view.rows),
            live=view.live,
            days=COUNTED_DAYS,
            now=timezone.now(),
        )

    @page("upload", permissions.EDIT, detail=False)
    def upload(self, request: HttpRequest) -> HttpResponse:
        form = UploadForm(*posted(request))
        preview = form.preview if form.is_valid() else None
        confirmation = None
        if preview and not preview.errors and (preview.plan.edits or preview.plan.new_classes):
            confirmation = SheetImportForm(initial={"plan": importing.seal(request.user, preview.plan)})
        shown = {"form": form, "preview": preview, "confirmation": confirmation}
        return self.render(request, "inventory/upload.html", _("Import the inventory"), **shown)

    @page("import", permissions.EDIT, detail=False)
    def import_plan(self, request: HttpRequest) -> HttpResponse:
        message = OutcomeMessage()

        def act(plan: str, reason: str) -> None:
            message.outcome = importing.apply(request.user, importing.unseal(request.user, plan), reason)

        if request.method != "POST":
            return self.upload(request)
        title = _("Import the inventory")
        return self.confirm(request, None, title=title, act=act, done=message, form_class=SheetImportForm)


def _download(content: bytes, suffix: str, content_type: str) -> HttpResponse:
    disposition = f'attachment; filename="inventory-{timezone.localdate()}.{suffix}"'
    return HttpResponse(content, content_type, headers={"Content-Disposition": disposition})
