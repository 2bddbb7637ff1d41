"""A rule version's page, and the steps that start from it."""

from functools import partial

from django import forms
from django.contrib import admin, messages
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseNotAllowed
from django.shortcuts import redirect
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from masking.evaluate import LabelError
from rules.admin import version_page
from rules.admin.editor.page import edit
from rules.authoring import approval, drafts, erasure, evaluation
from rules.common import access, tables
from rules.common.admin import OptionalReasonForm, ReadFirstForm, ReadOnlyAdmin, attempt, page, posted, url_of
from rules.common.errors import Refused
from rules.common.pages import binding
from rules.models import Rule, RuleVersion
from rules.releases import shadow
from rules.templatetags.governance import status

LINES_PER_PAGE = 5000


class LabelledFileForm(forms.Form):
    file = forms.FileField(
        label=_("Labelled file"),
        help_text=_(
            'JSON Lines, up to 16 MB: {"text": "…", "spans": [{"start": 0, "end": 5, "type": "NAME"}]}'
        ),
    )


@admin.register(RuleVersion)
class VersionAdmin(ReadOnlyAdmin):
    list_display = ["__str__", "current_status", "edited_at"]
    list_filter = ["state"]
    search_fields = ["rule__slug"]
    ordering = ["-pk"]
    list_per_page = 50

    def get_queryset(self, request: HttpRequest) -> QuerySet[RuleVersion]:
        versions = RuleVersion.objects.select_related("rule").order_by("-pk")
        is_list = request.path == url_of(RuleVersion, "changelist")
        return versions.defer("definition", "results") if is_list else versions

    @admin.display(description=_("status"), ordering="state")
    def current_status(self, version: RuleVersion) -> str:
        return status(version)

    @page("change", access.VIEW)
    def review(self, request: HttpRequest, version: RuleVersion) -> HttpResponse:
        """Approval happens on the page that shows the content, and is bound to it."""
        form = ReadFirstForm(*posted(request))
        if form.is_bound:
            access.require_permission(request.user, access.APPROVE)
        # The page shows how the version differs from the live one, so that must not have changed either.
        binding.bind(form, [version.digest, version.rule.live_id])
        approve = partial(approval.approve, request.user, version, version.digest)
        if form.is_valid() and attempt(form, lambda: approve(**form.cleaned_data)):
            messages.success(request, _("Approved. It goes live with the next release."))
            return redirect(url_of(version))
        shown = version_page.context(request.user, version)
        return self.render(request, "rules/version.html", str(version), form=form, **shown)

    @page("lines", access.VIEW)
    def lines(self, request: HttpRequest, version: RuleVersion) -> HttpResponse:
        """All of a list that is too long for the version's page, such as thousands of terms."""
        baseline = None if "whole" in request.GET else version_page.baseline_of(version)
        field = request.GET.get("field", "terms")
        difference = next((d for d in version_page.changes(baseline, version) if d.field == field), None)
        if difference is None:
            raise Http404
        lines = [("removed", line) for line in difference.removed]
        lines += [("added" if baseline else "", line) for line in difference.added]
        if "download" in request.GET:
            rows = ([line, gettext(change)] if change else [line] for change, line in lines)
            headers = {"Content-Disposition": f'attachment; filename="{version.rule}-v{version.number}.csv"'}
            return HttpResponse(tables.write_csv(rows), "text/csv; charset=utf-8", headers=headers)
        shown = Paginator(lines, LINES_PER_PAGE).get_page(request.GET.get("page"))
        return self.render(request, "rules/lines.html", difference.label, original=version, lines=shown)

    @page("edit", access.EDIT)
    def edit(self, request: HttpRequest, version: RuleVersion) -> HttpResponse:
        access.require_owner(request.user, version.rule)
        return edit(self, request, version)

    @page("submit", access.EDIT)
    def submit(self, request: HttpRequest, version: RuleVersion) -> HttpResponse:
        access.require_owner(request.user, version.rule)
        return self.confirm(
            request,
            version,
            title=_("Submit for approval"),
            explanation=_(
                "Tell the approver why this is needed. Once submitted, the version can't be edited."
            ),
            act=lambda reason: approval.submit(request.user, version, reason),
            shown=version.mark,
            button=_("Submit for approval"),
            done=_("Submitted. An approver now sees it on their home page."),
        )

    @page("reject", access.VIEW)
    def reject(self, request: HttpRequest, version: RuleVersion) -> HttpResponse:
        is_approver = request.user.has_perm(access.APPROVE)
        if not is_approver:
            access.require_owner(request.user, version.rule)
        name = _("Reject") if is_approver and request.user.pk not in version.author_ids() else _("Withdraw")
        return self.confirm(
            request,
            version,
            title=name,
            explanation=_("This version will never go live. Its owner can edit it into a new draft."),
            act=lambda reason: approval.reject(request.user, version, reason),
            shown=version.mark,
            button=name,
            done=_("This version will not go live."),
        )

    @page("discard", access.EDIT)
    def discard(self, request: HttpRequest, version: RuleVersion) -> HttpResponse:
        access.require_owner(request.user, version.rule)
        return self.confirm(
            request,
            version,
            title=_("Discard the draft"),
            explanation=_("The draft goes for good, and so do the samples that only it has."),
            act=lambda reason: drafts.discard(request.user, version, reason),
            shown=version.mark,
            form_class=OptionalReasonForm,
            button=_("Discard the draft"),
            done=_("The draft is discarded."),
            back=url_of(Rule, "changelist") if request.method == "POST" else "",
        )

    @page("shadow", access.VIEW)
    def switch_shadow(self, request: HttpRequest, version: RuleVersion) -> HttpResponse:
        if request.method != "POST":
            return HttpResponseNotAllowed(["POST"])
        step = (
            shadow.start
            if "start" in request.POST
            else shadow.ask_for
            if "ask" in request.POST
            else shadow.stop
        )
        try:
            if step is shadow.start and request.POST.get(binding.FIELD) != version.mark:
                access.require_permission(request.user, access.APPROVE)
                raise Refused(binding.changed_meanwhile())
            step(request.user, version)
        except Refused as refusal:
            messages.error(request, str(refusal))
            return redirect(url_of(version))
        return redirect(url_of(version) + "#shadow")

    @page("measure", access.EDIT)
    def measure(self, request: HttpRequest, version: RuleVersion) -> HttpResponse:
        access.require_owner(request.user, version.rule)

        def score(file: list[bytes]) -> None:
            try:
                evaluation.on_file(request.user, version, file)
            except LabelError as error:
                message = _(
                    "Line %(line)s can't be read. Each line is UTF-8 JSON like the example below, and each "
                    "span lies inside its text, counted in characters."
                )
                raise Refused(message % {"line": error.line}, field="file") from None

        return self.confirm(
            request,
            version,
            title=_("Measure on a labelled file"),
            explanation=_("Labels of the type %(code)s are scored. Only counts are kept, never the file.")
            % {"code": version.definition["data_class"]},
            act=score,
            form_class=LabelledFileForm,
            button=_("Measure"),
            done=_("Measured. The counts are below, and the file is gone."),
        )

    @page("erase", access.VIEW)
    def erase(self, request: HttpRequest, version: RuleVersion) -> HttpResponse:
        access.require(
            access.may_erase(request.user, version.rule),
            _("Only the rule's owner and compliance delete a sample."),
        )
        samples = {str(sample.pk): sample for sample in version.samples.filter(deleted_at=None)}
        sample = samples.get(request.GET.get("sample", ""))
        if sample is None:
            raise Http404
        return self.confirm(
            request,
            version,
            title=_("Delete %(sample)s") % {"sample": sample},
            explanation=_(
                "Its text goes for good, from every version. A tombstone stays, and approvals stand."
            ),
            act=lambda reason: erasure.erase(request.user, sample, reason),
            button=_("Delete"),
            done=_("The sample is deleted."),
            template="rules/erase.html",
            sample=sample,
        )
