"""The pages of the changes that one person asks for and another decides: public details and rollbacks."""

from collections.abc import Callable
from functools import partial
from typing import Any

from django import forms
from django.contrib import admin
from django.core import signing
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _

from rules.admin.editor.fields import LinesField
from rules.admin.release import changes_in
from rules.authoring import publishing
from rules.authoring.reviewed import decisions, public_details, rollbacks
from rules.common import access
from rules.common.admin import ReadFirstForm, ReadOnlyAdmin, ReasonForm, page, url_of
from rules.common.pages.binding import changed_meanwhile
from rules.models import DetailsChange, Release, Rollback, State
from rules.models.reviewed import Reviewed
from rules.releases import live, plans

LISTED_CHANGES = 30


class ReviewedAdmin(ReadOnlyAdmin):
    def review(
        self, request: HttpRequest, change: Reviewed, approve: Callable[..., object], **context: Any
    ) -> HttpResponse:
        """The page that shows a change is the one on which it is approved."""
        deciders = decisions.DECIDERS[type(change)]
        if request.method == "POST":
            access.require_permission(request.user, deciders)
        is_author, is_decider = request.user.pk == change.author_id, request.user.has_perm(deciders)
        return self.confirm(
            request,
            change,
            title=str(change),
            act=partial(approve, request.user, change),
            form_class=ReadFirstForm,
            is_author=is_author,
            may_approve=change.is_undecided and is_decider and not is_author,
            may_reject=change.may_be_rejected and (is_decider or is_author),
            **context,
        )

    @page("reject", access.VIEW)
    def reject(self, request: HttpRequest, change: Reviewed) -> HttpResponse:
        is_author = request.user.pk == change.author_id
        if not is_author:
            access.require_permission(request.user, decisions.DECIDERS[type(change)])
        name = _("Withdraw") if is_author else _("Reject")
        act = partial(decisions.reject, request.user, change)
        return self.confirm(request, change, title=name, button=name, act=act, done=_("It will not be done."))


class DetailsForm(ReasonForm):
    details = LinesField(
        rows=14,
        label=_("Public details"),
        help_text=_("One on each line, in any one spelling: a hotline, a support address, a store, a brand."),
    )
    seen = forms.CharField(widget=forms.HiddenInput)  # The list that the form started from, signed.
    field_order = ["details", "reason"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["reason"].widget.attrs["autofocus"] = False

    def clean_seen(self) -> Any:
        try:
            return signing.loads(self.cleaned_data["seen"], salt="public details")
        except signing.BadSignature:
            raise ValidationError(changed_meanwhile()) from None


@admin.register(DetailsChange)
class PublicDetailsAdmin(ReviewedAdmin):
    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        access.require_permission(request.user, public_details.VIEW)
        changes = DetailsChange.objects.select_related("author").order_by("-pk")
        open_changes = changes.filter(state=State.SUBMITTED) | changes.filter(awaits_release=True)
        return self.render(
            request,
            "rules/public_details.html",
            capfirst(self.opts.verbose_name_plural),
            details=plans.public_details_in(Release.objects.first()),
            changes=list(dict.fromkeys([*open_changes, *changes[:LISTED_CHANGES]])),
        )

    @page("edit", public_details.PROPOSE, detail=False)
    def edit(self, request: HttpRequest) -> HttpResponse:
        details = public_details.as_approved()
        return self.confirm(
            request,
            None,
            title=_("Edit the public details"),
            explanation=_(
                "These reach the model unmasked, so list only what the company itself publishes. "
                "A change needs a second person and a release."
            ),
            act=partial(public_details.propose, request.user),
            form_class=DetailsForm,
            initial={
                "details": details,
                "seen": signing.dumps(details, salt="public details", compress=True),
            },
            button=_("Submit for approval"),
            done=_("Submitted. An approver now sees it on their home page."),
        )

    @page("change", public_details.VIEW)
    def overview(self, request: HttpRequest, change: DetailsChange) -> HttpResponse:
        ruleset = live.current().ruleset
        # So that the approver knows what kind of value each line would let through.
        added = [
            (
                detail,
                sorted({found.rule.data_class for found in ruleset.find(detail)})
                if change.may_be_rejected
                else [],
            )
            for detail in change.added
        ]
        return self.review(
            request,
            change,
            public_details.approve,
            template="rules/details_change.html",
            button=_("Approve"),
            done=_("Approved. It goes live with the next release."),
            added=added,
        )


@admin.register(Rollback)
class RollbackAdmin(ReviewedAdmin):
    list_display = ["__str__", "state", "author", "asked_at"]
    list_select_related = ["author"]

    def has_module_permission(self, request: HttpRequest) -> bool:
        return False  # Its pages are reached from the home page and the releases.

    @page("change", "rules.view_rollback")
    def overview(self, request: HttpRequest, rollback: Rollback) -> HttpResponse:
        is_waiting = rollbacks.waiting().filter(pk=rollback.pk).exists()
        target = Release.objects.get(number=rollback.target)
        return self.review(
            request,
            rollback,
            rollbacks.approve,
            template="rules/rollback.html",
            button=_("Roll back"),
            done=_("Done. Every worker serves the new release within two seconds."),
            back=url_of(Release, "changelist"),
            has_lapsed=rollback.is_undecided and not is_waiting,
            changes=changes_in(publishing.rollback_to(target)) if is_waiting else None,
        )
