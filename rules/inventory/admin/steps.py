"""An entry point's own page, and the steps that start from it or from the matrix."""

from functools import partial
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.utils.translation import gettext as _

from rules.common.access import require
from rules.common.admin import page, url_of
from rules.inventory import editing, permissions, reviews
from rules.inventory.admin.forms import ClassifyForm, ClassifyManyForm, SignOffForm
from rules.inventory.admin.matrix import Line
from rules.inventory.admin.shared import InventoryAdmin, report, selection
from rules.inventory.changes import EntryPointEdit
from rules.inventory.gaps import obstacles_to_review
from rules.inventory.models import DataClass, EntryPoint
from rules.inventory.overview import COUNTED_DAYS, overview, row_of


class StepPages(InventoryAdmin):
    @page("summary", permissions.VIEW)
    def summary(self, request: HttpRequest, point: EntryPoint) -> HttpResponse:
        view = overview([point.slug])
        return self.render(
            request,
            "inventory/summary.html",
            point.slug,
            line=Line.of(view.rows[0]),
            live=view.live,
            days=COUNTED_DAYS,
            deletable=editing.may_delete(point, view.live),
        )

    @page("classify", permissions.VIEW)
    def classify(self, request: HttpRequest, point: EntryPoint) -> HttpResponse:
        cells = {cell.code: (cell, gap) for cell, gap in Line.of(row_of(point)).cells}
        if request.GET.get("class") not in cells:
            raise Http404
        cell, gap = cells[request.GET["class"]]
        editable = request.user.has_perm(permissions.EDIT) and not cell.is_fixed
        require(editable or request.method != "POST")
        return self.confirm(
            request,
            point,
            title=_("%(data_class)s at %(slug)s") % {"data_class": cell.data_class, "slug": point.slug},
            act=partial(_classify, request, [point], cell.data_class),
            done=_("Saved."),
            button=_("Classify"),
            back=url_of(EntryPoint, "changelist"),
            form_class=ClassifyForm,
            initial={"classification": cell.chosen or "default"},
            template="inventory/classify.html",
            cell=cell,
            gap=gap,
            editable=editable,
            days=COUNTED_DAYS,
        )

    @page("classify_many", permissions.EDIT, detail=False)
    def classify_many(self, request: HttpRequest) -> HttpResponse:
        points = selection(request, EntryPoint.objects.all())
        return self.confirm(
            request,
            None,
            title=_("Classify a data class at the selected entry points"),
            explanation=", ".join(point.slug for point in points),
            act=partial(_classify, request, points),
            done=_("Saved."),
            button=_("Classify"),
            form_class=ClassifyManyForm,
            template="inventory/confirm.html",
        )

    @page("switch_off", permissions.EDIT, detail=False)
    def switch_off(self, request: HttpRequest) -> HttpResponse:
        points = selection(request, EntryPoint.objects.all())
        explanation = _(
            "From the next release, callers of %(slugs)s get 403. Undoing it needs a second person."
        )
        return self.confirm(
            request,
            None,
            title=_("Switch the selected entry points off"),
            explanation=explanation % {"slugs": ", ".join(point.slug for point in points)},
            act=partial(_set, request, points, {"enabled": False}),
            done=_("Saved."),
        )

    @page("sign_off", permissions.SIGN_OFF)
    def sign_off(self, request: HttpRequest, point: EntryPoint) -> HttpResponse:
        row = row_of(point)
        return self.confirm(
            request,
            point,
            title=_("Sign off %(slug)s") % {"slug": point.slug},
            act=partial(reviews.sign_off, request.user, point),
            done=_("Signed off."),
            button=_("Sign off"),
            back=url_of(point, "summary"),
            form_class=SignOffForm,
            initial={"revision": row.point.revision, "valid_until": reviews.latest_expiry()},
            template="inventory/sign_off.html",
            line=Line(row, obstacles_to_review(row)),
            days=COUNTED_DAYS,
        )

    @page("remove", permissions.DELETE)
    def remove(self, request: HttpRequest, point: EntryPoint) -> HttpResponse:
        return self.confirm(
            request,
            point,
            title=_("Delete %(slug)s") % {"slug": point.slug},
            explanation=_("Only an entry point that was never published can be deleted."),
            act=partial(editing.delete, request.user, point),
            done=_("Deleted."),
            back=url_of(EntryPoint, "changelist"),
        )


def _classify(
    request: HttpRequest, points: list[EntryPoint], data_class: DataClass, classification: str, reason: str
) -> None:
    _set(request, points, {data_class.code: classification}, reason)


def _set(request: HttpRequest, points: list[EntryPoint], values: dict[str, Any], reason: str) -> None:
    edits = [EntryPointEdit(point.slug, point.revision, values) for point in points]
    report(request, editing.save(request.user, edits, reason))
