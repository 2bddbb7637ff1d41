from collections.abc import Iterator
from typing import Any

from django.contrib import admin
from django.db.models import F, QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext

from gateway_project.audit import incidents
from gateway_project.audit.admin.base import EvidenceAdmin, requests_url
from gateway_project.audit.models import Incident
from gateway_project.audit.record import CREDENTIAL_DETECTED
from rules.common import home
from rules.common.admin import ReasonForm, page, url_of


class IncidentStateFilter(admin.SimpleListFilter):
    title = _("state")
    parameter_name = "state"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return [("open", _("Awaits rotation")), ("closed", _("Closed"))]

    def queryset(self, request: HttpRequest, queryset: QuerySet[Incident]) -> QuerySet[Incident]:
        return queryset.filter(closed_at__isnull=self.value() == "open") if self.value() else queryset


class NoteForm(ReasonForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["reason"].label = _("Note")
        self.fields["reason"].help_text = _(
            "Say what was rotated, or why nothing had to be. It is kept for good."
        )


@admin.register(Incident)
class IncidentAdmin(EvidenceAdmin):
    change_form_template = "audit/incident.html"
    list_display = ["rule_id", "state", "caller", "entry_point", "tenant", "count", "last_seen"]
    list_filter = [IncidentStateFilter, "entry_point", "rule_id"]
    search_fields = ["rule_id", "caller", "tenant", "first_request_id__exact", "last_request_id__exact"]
    search_help_text = _("A rule, caller, tenant or request ID")
    ordering = [F("closed_at").desc(nulls_first=True), "-last_seen"]
    list_per_page = 50
    fieldsets = [
        (None, {"fields": ["state", "rule_id", "caller", "entry_point", "tenant", "blocked_requests"]}),
        (None, {"fields": ["first_seen", "first_request_id", "last_seen", "last_request_id"]}),
    ]

    def get_fieldsets(self, request: HttpRequest, obj: Incident | None = None) -> Any:
        closing = [(None, {"fields": ["closed_at", "closed_by", "note"]})] if obj and obj.closed_at else []
        return [*self.fieldsets, *closing]

    @admin.display(description=_("state"))
    def state(self, incident: Incident) -> str:
        if incident.closed_at:
            return str(_("Closed"))
        return format_html('<span class="badge bad">{}</span>', _("Awaits rotation"))

    @admin.display(description=_("blocked requests"))
    def blocked_requests(self, incident: Incident) -> str:
        url = requests_url(
            outcome=CREDENTIAL_DETECTED,
            rule=incident.rule_id,
            caller=incident.caller,
            entry_point=incident.entry_point,
            tenant=incident.tenant,
            since=timezone.localdate(incident.first_seen),
            until=timezone.localdate(incident.last_seen),
        )
        return format_html('{} <a href="{}">{}</a>', incident.count, url, _("Show them"))

    @page("close", incidents.CLOSE)
    def close_view(self, request: HttpRequest, incident: Incident) -> HttpResponse:
        return self.confirm(
            request,
            incident,
            title=_("Close incident"),
            explanation=_(
                "Close it once the credential is rotated and removed from its source. The gateway did not "
                "keep the credential: trace it through the request IDs, and don't paste it here."
            ),
            button=_("Close incident"),
            form_class=NoteForm,
            act=lambda reason: incidents.close(request.user, incident, reason),
            done=_("The incident is closed."),
        )


@home.register
def open_incidents(request: HttpRequest) -> Iterator[home.Item]:
    if request.user.has_perm(incidents.CLOSE) and (count := Incident.objects.filter(closed_at=None).count()):
        text = ngettext(
            "%(count)d blocked credential awaits rotation",
            "%(count)d blocked credentials await rotation",
            count,
        )
        yield home.Item(text % {"count": count}, f"{url_of(Incident, 'changelist')}?state=open")
