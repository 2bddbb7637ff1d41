from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseNotAllowed
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _

from masking.evaluate import LabelError
from rules.admin import editor, version_page
from rules.authoring import approval, drafts, erasure, evaluation
from rules.common import access
from rules.common.admin import OptionalReasonForm, ReadOnlyAdmin, attempt, page, posted, url_of
from rules.common.errors import Refused
from rules.models import Rule, RuleVersion
from rules.releases import shadow
from rules.templatetags.governance import status


class ApprovalForm(OptionalReasonForm):
    digest = forms.CharField(widget=forms.HiddenInput)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["reason"].widget.attrs["autofocus"] = False  # It would scroll past what is to be read.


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
        """Approval happens on the page that shows the content, and is bound to the digest shown."""
        form = ApprovalForm(*posted(request), initial={"digest": version.digest})
        if form.is_bound:
            access.require_permission(request.user, access.APPROVE)
        if form.is_valid() and attempt(
            form, lambda: approval.approve(request.user, version, **form.cleaned_data)
        ):
            messages.success(request, _("Approved. It goes live with the next release."))
            return redirect(url_of(version))
        shown = version_page.context(request.user, version)
        return self.render(request, "rules/version.html", str(version), form=form, **shown)

    @page("edit", access.EDIT)
    def edit(self, request: HttpRequest, version: RuleVersion) -> HttpResponse:
        access.require_owner(request.user, version.rule)
        return editor.edit(self, request, version)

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
            button=_("Submit for approval"),
            done=_("Submitted. An approver now sees it on their home page."),
        )

    @page("reject", access.VIEW)
    def reject(self, request: HttpRequest, version: RuleVersion) -> HttpResponse:
        is_approver = request.user.has_perm(access.APPROVE)
        access.require(is_approver or access.may_edit(request.user, version.rule))
        name = _("Reject") if is_approver else _("Withdraw")
        return self.confirm(
            request,
            version,
            title=name,
            explanation=_("This version will never go live. Its owner can edit it into a new draft."),
            act=lambda reason: approval.reject(request.user, version, reason),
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
            form_class=OptionalReasonForm,
            button=_("Discard the draft"),
            done=_("The draft is discarded."),
            back=url_of(Rule, "changelist") if request.method == "POST" else "",
        )

    @page("shadow", access.VIEW)
    def switch_shadow(self, request: HttpRequest, version: RuleVersion) -> HttpResponse:
        if request.method != "POST":
            return HttpResponseNotAllowed(["POST"])
        try:
            (shadow.start if "start" in request.POST else shadow.stop)(request.user, version)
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
                raise Refused(
                    _("Line %(line)s can't be read.") % {"line": error.line}, error, field="file"
                ) from None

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
        access.require(access.may_erase(request.user, version.rule))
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
