"""An entry point's own page, and the steps that start from it or from the matrix."""

from collections.abc import Callable
from functools import partial
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _

from masking.rule import Action
from rules.common.access import require, require_permission
from rules.common.admin import ReadOnlyAdmin, page, url_of
from rules.inventory import editing, permissions, reviews
from rules.inventory.admin.checklist import checklist
from rules.inventory.admin.forms import (
    ClassifyForm,
    ClassifyManyForm,
    ClassifyNeverSentForm,
    SignOffForm,
    undetected_form,
)
from rules.inventory.admin.matrix import Line
from rules.inventory.admin.shared import OutcomeMessage, selection
from rules.inventory.changes import EntryPointEdit
from rules.inventory.gaps import obstacles_to_review
from rules.inventory.labels import listed
from rules.inventory.models import EntryPoint, Proposal
from rules.inventory.overview import COUNTED_DAYS, Row, overview, row_of
from rules.releases.policy import NEVER_SENT


class StepPages(ReadOnlyAdmin):
    @page("summary", permissions.VIEW)
    def summary(self, request: HttpRequest, point: EntryPoint) -> HttpResponse:
        view = overview([point.slug])
        [line] = Line.in_full(view.rows)
        Proposal.objects.mark_read(request.user.pk, entry_point=point)
        return self.render(
            request,
            "inventory/summary.html",
            point.slug,
            line=line,
            tasks=checklist(request.user, line.row, line.gaps),
            rejected=_standing_rejections(line.row),
            live=view.live,
            days=COUNTED_DAYS,
            deletable=editing.may_delete(point, view.live),
        )

    @page("classify", permissions.VIEW)
    def classify(self, request: HttpRequest, point: EntryPoint) -> HttpResponse:
        line = Line.of(row_of(point))
        cells = {cell.code: (cell, gap) for cell, gap in line.cells}
        if request.GET.get("class") not in cells:
            raise Http404
        cell, gap = cells[request.GET["class"]]
        if request.method == "POST":
            require_permission(request.user, permissions.EDIT)
            require(not cell.is_fixed, _("This data class is always refused."))
        return self._edit(
            request,
            [line.row.point],
            lambda classification: {cell.code: classification},
            title=_("%(data_class)s at %(slug)s") % {"data_class": cell.data_class.label, "slug": point.slug},
            button=_("Classify"),
            form_class=ClassifyNeverSentForm if cell.code in NEVER_SENT else ClassifyForm,
            initial={"classification": (cell.proposal.after if cell.proposal else cell.chosen) or "default"},
            template="inventory/classify.html",
            line=line,
            cell=cell,
            gap=gap,
            editable=request.user.has_perm(permissions.EDIT) and not cell.is_fixed,
            days=COUNTED_DAYS,
        )

    @page("undetected", permissions.EDIT)
    def undetected(self, request: HttpRequest, point: EntryPoint) -> HttpResponse:
        row = row_of(point)
        classes = [cell.data_class for cell in row.cells if cell.is_unclassified and not cell.proposal]
        if not classes:
            return redirect(url_of(point, "summary"))
        return self._edit(
            request,
            [row.point],
            lambda codes: dict.fromkeys(codes, str(Action.NOT_ONBOARDED)),
            title=_("Data that no rule detects at %(slug)s") % {"slug": point.slug},
            explanation=_(
                "No live rule detects these data classes, so their values reach the provider unmasked. "
                "To protect one, untick it and ask a rule owner to add a rule for it. "
                "To accept the rest as not onboarded, say why. A second person must then approve."
            ),
            button=_("Propose"),
            form_class=undetected_form(classes),
        )

    @page("classify_many", permissions.EDIT, detail=False)
    def classify_many(self, request: HttpRequest) -> HttpResponse:
        points = selection(request, EntryPoint.objects.all())
        return self._edit(
            request,
            points,
            lambda data_class, classification: {data_class.code: classification},
            title=_("Classify a data class at the selected entry points"),
            explanation=listed(points),
            button=_("Classify"),
            form_class=ClassifyManyForm,
        )

    @page("switch_off", permissions.EDIT, detail=False)
    def switch_off(self, request: HttpRequest) -> HttpResponse:
        points = selection(request, EntryPoint.objects.all())
        text = _("From the next release, callers of %(slugs)s get 403. Undoing it needs a second person.")
        return self._edit(
            request,
            points,
            lambda: {"enabled": False},
            title=_("Switch the selected entry points off"),
            explanation=text % {"slugs": listed(points)},
        )

    @page("sign_off", permissions.SIGN_OFF)
    def sign_off(self, request: HttpRequest, point: EntryPoint) -> HttpResponse:
        row = row_of(point)
        [line] = Line.in_full([row])
        return self.confirm(
            request,
            point,
            title=_("Sign off %(slug)s") % {"slug": point.slug},
            act=partial(reviews.sign_off, request.user, row),
            done=_("Signed off."),
            shown=[row.point.revision, reviews.vouched_for(row), [cell.state for cell in row.cells]],
            button=_("Sign off"),
            back=url_of(point, "summary"),
            form_class=SignOffForm,
            initial={"valid_until": reviews.latest_expiry()},
            template="inventory/sign_off.html",
            line=line,
            tasks=checklist(request.user, row, line.gaps) if obstacles_to_review(row) else [],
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
            shown=point.revision,
            back=url_of(EntryPoint, "changelist"),
        )

    def _edit(
        self,
        request: HttpRequest,
        points: list[EntryPoint],
        values: Callable[..., dict[str, Any]],
        template: str = "inventory/confirm.html",
        **page_options: Any,
    ) -> HttpResponse:
        """Confirms one edit of these entry points. `values` makes it from the form's other fields."""
        message = OutcomeMessage()

        def act(reason: str, **fields: Any) -> None:
            edits = [EntryPointEdit(point.slug, point.revision, values(**fields)) for point in points]
            message.outcome = editing.save(request.user, edits, reason)

        only = points[0] if len(points) == 1 else None
        pending = Proposal.objects.pending().filter(entry_point__in=points).values_list("pk", flat=True)
        return self.confirm(
            request,
            only,
            act=act,
            done=message,
            shown=[[(point.slug, point.revision) for point in points], list(pending)],
            back=url_of(only, "summary") if only else "",
            template=template,
            **page_options,
        )


def _standing_rejections(row: Row) -> list[Proposal]:
    """The rejected proposals that neither another proposal nor a sign-off has followed."""
    recent = Proposal.objects.filter(entry_point=row.point).select_related("decided_by").order_by("pk")
    if row.sign_off:
        recent = recent.exclude(decided_at__lt=row.sign_off.signed_at)
    latest = {proposal.setting: proposal for proposal in recent}
    return [proposal for proposal in latest.values() if proposal.status == Proposal.Status.REJECTED]
