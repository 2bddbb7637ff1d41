from collections.abc import Callable
from functools import partial

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.utils.translation import gettext_lazy as _

from rules.common.access import require
from rules.common.admin import page
from rules.inventory import approval, permissions
from rules.inventory.admin.forms import ReadFirstForm
from rules.inventory.admin.shared import InventoryAdmin, ask_about, selection
from rules.inventory.models import Proposal

COLUMNS = ("change", "entry_point", "status", "reason", "proposed_by", "proposed_at", "decided_by")


@admin.register(Proposal)
class ProposalAdmin(InventoryAdmin):
    list_display = COLUMNS
    list_filter = ["status"]
    list_select_related = ["entry_point", "proposed_by", "decided_by"]
    search_fields = ["entry_point__slug", "setting", "reason"]
    actions = ["approve_selected", "reject_selected"]
    fields = [*COLUMNS, "decided_at", "decision_reason"]
    change_form_template = "inventory/proposal.html"

    @admin.display(description=_("Change to make"))
    def change(self, proposal: Proposal) -> str:
        return proposal.summary

    def has_decide_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm(permissions.DECIDE)

    @admin.action(description=_("Approve the selected proposals"), permissions=["decide"])
    def approve_selected(self, request: HttpRequest, queryset: QuerySet) -> HttpResponseRedirect:
        return ask_about(request, queryset, "approve")

    @admin.action(description=_("Reject the selected proposals"), permissions=["decide"])
    def reject_selected(self, request: HttpRequest, queryset: QuerySet) -> HttpResponseRedirect:
        return ask_about(request, queryset, "reject")

    @page("approve", permissions.DECIDE, detail=False)
    def approve(self, request: HttpRequest) -> HttpResponse:
        done = _("Approved. Traffic follows once a release is published.")
        return self._decide(request, approval.approve, _("Approve"), done)

    @page("reject", permissions.DECIDE, detail=False)
    def reject(self, request: HttpRequest) -> HttpResponse:
        return self._decide(request, approval.reject, _("Reject"), _("Rejected."))

    @page("withdraw", permissions.VIEW_PROPOSALS)
    def withdraw(self, request: HttpRequest, proposal: Proposal) -> HttpResponse:
        require(proposal.proposed_by_id == request.user.pk)
        act = partial(approval.withdraw, request.user, proposal)
        return self.confirm(request, proposal, title=_("Withdraw"), act=act, done=_("Withdrawn."))

    def _decide(
        self, request: HttpRequest, step: Callable[..., None], verb: object, done: object
    ) -> HttpResponse:
        proposals = selection(request, Proposal.objects.select_related("entry_point", "proposed_by"))
        return self.confirm(
            request,
            None,
            title=verb,
            button=verb,
            act=partial(step, request.user, proposals),
            done=done,
            form_class=ReadFirstForm,
            template="inventory/decide.html",
            proposals=proposals,
        )
