import re
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect
from django.utils import timezone
from django.utils.decorators import method_decorator
from django.utils.html import format_html, format_html_join
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _
from django.views.decorators.debug import sensitive_post_parameters

from gateway_project.audit import export, search
from gateway_project.audit.admin.base import EvidenceAdmin, requests_url
from gateway_project.audit.filters import HASHES, Filters
from gateway_project.audit.models import Request, Usage
from masking.rule import Action
from rules.common.access import require
from rules.common.admin import page, url_of

VIEW = "audit.view_request"
REQUEST_ID = re.compile("[0-9a-f]{32}")
ACTIONS = {Action.REPLACE: _("Replaced"), Action.BLOCK: _("Blocked"), Action.NOT_ONBOARDED: _("Left visible")}


class Search(forms.Form):
    """Posted, never echoed, and answered with a redirect that names a row."""

    value = forms.CharField(max_length=1000)


@admin.register(Request)
class RequestAdmin(EvidenceAdmin):
    change_form_template = "audit/request.html"
    fieldsets = [
        (None, {"fields": ["exact_time", "status", "error", "release", "rule_table"]}),
        (
            _("Caller"),
            {"fields": ["entry_point", "caller", "tenant", "subject", "ticket", "permission", "revealed"]},
        ),
        (_("Model"), {"fields": ["upstream_called", "model", "streamed", "in_progress", "latency"]}),
    ]

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        require(request.user.has_perm(VIEW))
        filters = Filters(request.GET)
        context: dict[str, Any] = {"filters": filters}
        if filters.is_valid():
            given = {name: request.GET[name] for name, value in filters.cleaned_data.items() if value}
            before = search.Position.parse(request.GET.get("before", ""))
            found = search.page(filters, before)
            context |= {
                "page": found,
                "given": given,
                "newest_url": before and requests_url(**given),
                "older_url": found.older and requests_url(**given, before=str(found.older)),
                "download_url": requests_url("download", **given),
                "without": {name: requests_url(**given | {name: ""}) for name in HASHES if name in given},
            }
        _offer_known_values(filters)
        return self.render(request, "audit/requests.html", capfirst(self.opts.verbose_name_plural), **context)

    @page("search", VIEW, detail=False)
    @method_decorator(sensitive_post_parameters())
    def search_view(self, request: HttpRequest) -> HttpResponse:
        form = Search(request.POST)
        typed = form.cleaned_data["value"] if form.is_valid() else ""
        matches = search.identify(typed)
        # Only what can be a request ID goes into a query as it is, because a database may log its queries.
        is_id = not matches and REQUEST_ID.fullmatch(typed.lower())
        if is_id and (row := Request.objects.filter(request_id=typed.lower()).first()):
            return redirect(url_of(row))
        if not matches:
            messages.warning(request, _("No request has that request ID, JWT subject or ticket ID."))
        elif len(matches) > 1:
            text = _('That value is a ticket ID too. <a href="{}">Show the requests for that ticket.</a>')
            messages.info(request, format_html(str(text), requests_url(ticket_of=matches.pop("ticket_of"))))
        return redirect(requests_url("changelist", **matches))

    @page("download", VIEW, detail=False)
    def download_view(self, request: HttpRequest) -> Any:
        filters = Filters(request.GET)
        if not filters.is_valid():
            return self.changelist_view(request)
        attachment = {"Content-Disposition": f'attachment; filename="audit-{timezone.localdate()}.jsonl"'}
        return StreamingHttpResponse(export.json_lines(filters), "application/x-ndjson", headers=attachment)

    @admin.display(description=_("time"))
    def exact_time(self, row: Request) -> str:
        return timezone.localtime(row.time).isoformat(" ", "milliseconds")

    @admin.display(description=_("Latency"))
    def latency(self, row: Request) -> str:
        return _(
            "%(total_ms).1f ms: %(detection_ms).2f ms for detection, %(upstream_ms).1f ms for the model"
        ) % vars(row)

    @admin.display(description=_("rules"))
    def rule_table(self, row: Request) -> str:
        if not row.rules:
            return self.get_empty_value_display()
        headings = _("Rule ID"), _("Version"), _("Data class"), _("Action"), _("Count")
        cells = [
            (hit.rule_id, hit.version, hit.data_class, ACTIONS[Action(hit.action)], hit.count)
            for hit in row.hits
        ]
        return format_html(
            "<table><thead><tr>{}</tr></thead>{}</table>",
            format_html_join("", '<th scope="col">{}</th>', zip(headings)),
            format_html_join("", f"<tr>{'<td>{}</td>' * len(headings)}</tr>", cells),
        )

    @admin.display(description=_("subject (keyed hash)"))
    def subject(self, row: Request) -> str:
        return self._hash(row.subject_hash, requests_url(subject_of=row.id))

    @admin.display(description=_("ticket (keyed hash)"))
    def ticket(self, row: Request) -> str:
        return self._hash(row.ticket_hash, requests_url(ticket_of=row.id))

    def _hash(self, digest: str, url: str) -> str:
        if not digest:
            return self.get_empty_value_display()
        return format_html('{} <a href="{}">{}</a>', digest, url, _("All of its requests"))


def _offer_known_values(filters: Filters) -> None:
    known = list(Usage.objects.values("entry_point", "caller").distinct())
    for name in ("entry_point", "caller"):
        values = sorted({filters.data.get(name, ""), *(pair[name] for pair in known)} - {""})
        filters.fields[name].widget.choices = [("", _("All")), *zip(values, values, strict=True)]
