"""The list of proposals, and the pages that approve, reject and withdraw them."""

from collections.abc import Callable
from functools import partial

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from masking.rule import Action
from rules.common.access import PUBLISH
from rules.common.admin import ReadOnlyAdmin, page, url_of
from rules.inventory import approval, permissions, providers
from rules.inventory.admin.checklist import review_url
from rules.inventory.admin.forms import DecisionForm
from rules.inventory.admin.shared import ask_about, selection
from rules.inventory.labels import listed
from rules.inventory.models import EntryPoint, Proposal

CONSEQUENCES = {
    "enabled": _("Its callers can send text to the provider again."),
    "may_reveal": _("Its callers that hold pii:reveal receive raw values in replies."),
    "checks_ticket": _("A user can ask about a ticket that isn't theirs."),
    "allowed_models": _("Its text can go to more models."),
    "tools": _("The model can ask a caller to run these tools."),
    "output_tools": _("Callers that hold pii:reveal receive raw values in the arguments of these tools."),
}


@admin.register(Proposal)
class ProposalAdmin(ReadOnlyAdmin):
    list_display = ["change", "entry_point", "status", "reason", "proposed_by", "proposed_at", "decided_by"]
    list_filter = ["status"]
    list_select_related = ["entry_point", "proposed_by", "decided_by"]
    search_fields = ["entry_point__slug", "setting", "reason"]
    actions = ["approve_selected", "reject_selected"]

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

    @page("change", permissions.VIEW_PROPOSALS)
    def details(self, request: HttpRequest, proposal: Proposal) -> HttpResponse:
        Proposal.objects.mark_read(request.user.pk, pk=proposal.pk)
        shown = {"proposal": proposal, "consequence": _consequence(proposal)}
        return self.render(request, "inventory/proposal.html", str(proposal), **shown)

    @page("approve", permissions.DECIDE, detail=False)
    def approve(self, request: HttpRequest) -> HttpResponse:
        done = _("Approved. Traffic follows once a release is published.")
        then = reverse("admin:rules_release_publish") if request.user.has_perm(PUBLISH) else ""
        return self._decide(request, approval.approve, _("Approve"), done, then)

    @page("reject", permissions.DECIDE, detail=False)
    def reject(self, request: HttpRequest) -> HttpResponse:
        return self._decide(request, approval.reject, _("Reject"), _("Rejected. Its proposer is told why."))

    @page("withdraw", permissions.VIEW_PROPOSALS)
    def withdraw(self, request: HttpRequest, proposal: Proposal) -> HttpResponse:
        approval.require_proposer(request.user, proposal)
        return self.confirm(
            request,
            proposal,
            title=_("Withdraw"),
            explanation=proposal,
            act=partial(approval.withdraw, request.user, proposal),
            done=_("Withdrawn."),
            back=url_of(proposal.entry_point, "summary"),
        )

    def _decide(
        self, request: HttpRequest, step: Callable[..., None], verb: object, done: object, then: str = ""
    ) -> HttpResponse:
        """Shows the selected proposals that still wait, and leads to `then` once they are decided."""
        selected = selection(request, Proposal.objects.select_related("entry_point", "proposed_by"))
        pending = [proposal for proposal in selected if proposal.status == Proposal.Status.PENDING]
        points = {proposal.entry_point for proposal in selected}
        back = url_of(next(iter(points)), "summary") if len(points) == 1 else url_of(EntryPoint, "changelist")
        response = self.confirm(
            request,
            None,
            title=verb,
            button=verb,
            act=partial(step, request.user, pending),
            done=done,
            shown=[_facts(proposal) for proposal in pending],
            back=back,
            form_class=DecisionForm,
            template="inventory/decide.html",
            proposals=[(proposal, _consequence(proposal)) for proposal in pending],
            closed=[proposal for proposal in selected if proposal.status != Proposal.Status.PENDING],
            reject_url=review_url(pending, "reject") if step is approval.approve else "",
        )
        return HttpResponseRedirect(then) if then and isinstance(response, HttpResponseRedirect) else response


def _consequence(proposal: Proposal) -> str:
    """What approving it allows, in plain words."""
    if proposal.setting == "providers":
        added = [providers.with_host(name) for name in proposal.after if name not in proposal.before]
        return _("Its text can also go to: %(providers)s.") % {"providers": listed(added)}
    if proposal.setting in CONSEQUENCES:
        return str(CONSEQUENCES[proposal.setting])
    if proposal.after == Action.NOT_ONBOARDED:
        return str(_("These values reach the provider unmasked."))
    return str(_("A request that holds these values is no longer refused. It is sent with placeholders."))


def _facts(proposal: Proposal) -> list[object]:
    """A proposal never changes, but the recipient beside it can."""
    point = proposal.entry_point
    hosts = providers.hosts(proposal.after) if proposal.setting == "providers" else None
    return [proposal.pk, point.recipient, point.recipient_country, hosts]
