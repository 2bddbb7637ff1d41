"""The list of rotation incidents, and closing one."""

from collections.abc import Iterator
from typing import Any

from django.contrib import admin
from django.db.models import F, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext

from gateway_project.audit import incidents
from gateway_project.audit.models import Incident, Request
from gateway_project.audit.reading.filters import requests_url
from gateway_project.audit.reading.search import REQUEST_ID
from rules.common import home
from rules.common.admin import ReadOnlyAdmin, ReasonForm, page, url_of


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
class IncidentAdmin(ReadOnlyAdmin):
    change_form_template = "audit/incident.html"
    list_display = ["rule_id", "state", "caller", "entry_point", "tenant", "requests", "last_seen"]
    list_filter = [IncidentStateFilter, "entry_point", "rule_id"]
    search_fields = ["rule_id", "caller", "tenant"]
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

    def get_search_results(self, request: HttpRequest, queryset: QuerySet[Incident], search_term: str) -> Any:
        request_id = search_term.strip().lower()
        if not REQUEST_ID.fullmatch(request_id):
            return super().get_search_results(request, queryset, search_term)
        row = Request.objects.filter(request_id=request_id).first()
        found = Q(pk__in=[incident.pk for incident in incidents.incidents_of(row)] if row else [])
        # An incident outlasts its purged requests. A tenant, too, can look like a request ID.
        named = Q(first_request_id=request_id) | Q(last_request_id=request_id) | Q(tenant__iexact=request_id)
        return queryset.filter(found | named), False

    @admin.display(description=_("state"))
    def state(self, incident: Incident) -> str:
        if incident.closed_at:
            return str(_("Closed"))
        return format_html('<span class="badge bad">{}</span>', _("Awaits rotation"))

    @admin.display(description=_("blocked requests"), ordering="count")
    def requests(self, incident: Incident) -> str:
        return format_html('<a href="{}">{}</a>', requests_url(incident=incident.pk), incident.count)

    @admin.display(description=_("blocked requests"))
    def blocked_requests(self, incident: Incident) -> str:
        url = requests_url(incident=incident.pk)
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
            shown=[incident.pk, incident.count],
            act=lambda reason: incidents.close(request.user, incident, reason),
            done=_("The incident is closed."),
            template="audit/close.html",
            requests_url=requests_url(incident=incident.pk),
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
