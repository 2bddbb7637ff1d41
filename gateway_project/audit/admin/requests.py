"""The list of requests, its searches and its download, and one request's page."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect
from django.utils import timezone
from django.utils.decorators import method_decorator
from django.utils.html import format_html
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _
from django.views.decorators.debug import sensitive_post_parameters

from gateway_project.audit import incidents
from gateway_project.audit.models import Request, Usage
from gateway_project.audit.reading import export, search, subjects
from gateway_project.audit.reading.filters import Filters, requests_url
from rules.common.access import require, require_permission
from rules.common.admin import MAX_SEARCH_LENGTH, ReadOnlyAdmin, page, posted, url_of
from rules.common.credentials import holds_credential

VIEW = "audit.view_request"
SUBJECTS_SHOWN = 500
CREDENTIAL_TYPED = _("That is a credential, so no search was made. Rotate it if it is real.")
# What the page says of each filter that only a link can set.
LINKED = {
    "subject_of": _("Showing the requests of one JWT subject."),
    "ticket_of": _("Showing the requests for one ticket."),
    "incident": _("Showing the requests of the incident %(value)s."),
    "key": _("Showing the requests of one API key."),
    "model": _("Showing the requests for the model %(value)s."),
    "from_hour": _("Showing requests from %(value)s on."),
    "counted": _("Showing only the requests that had been counted when you saw the figure."),
}


class StaffForm(forms.Form):
    staff = forms.CharField(
        label=_("Staff IDs"),
        max_length=subjects.MAX_CHARACTERS,
        widget=forms.Textarea({"rows": 6, "autocomplete": "off", "spellcheck": "false"}),
        help_text=_(
            "Paste one person on each line, such as the rows of a spreadsheet. One cell must be the ID that "
            "your identity provider puts in the token. What you paste is hashed, and kept nowhere."
        ),
    )


def _found_rows(request: HttpRequest) -> dict[str, int] | bool:
    """Row IDs stand for what was typed, so that not even its hash is put in a URL or the session."""
    typed = request.POST.get("value", "")[:MAX_SEARCH_LENGTH]
    return search.identify(typed) or (False if holds_credential(typed) else {})


def _chosen_filters(request: HttpRequest) -> dict[str, str] | bool:
    chosen = {name: request.POST.get(name, "")[:MAX_SEARCH_LENGTH] for name in Filters.base_fields}
    return not any(map(holds_credential, filter(None, chosen.values()))) and chosen


@admin.register(Request)
class RequestAdmin(ReadOnlyAdmin):
    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        require_permission(request.user, VIEW)
        filters = Filters(request.GET)
        if not filters.is_valid():
            return self._list(request, filters)
        query = _query(filters)
        before = search.Position.parse(request.GET.get("before", ""))
        found = search.page(filters, before)
        return self._list(
            request,
            filters,
            page=found,
            query=query,
            newest_url=before and requests_url(**query),
            older_url=found.older and requests_url(**query, before=str(found.older)),
            download_url=requests_url("download", **query),
            subjects_url=requests_url("subjects", **query),
            has_unconfirmed=any(row.may_have_revealed for row in found.requests),
            linked=[
                (_describe(name, value), requests_url(**query | {name: ""}))
                for name, value in filters.given.items()
                if name in LINKED
            ],
        )

    def _list(self, request: HttpRequest, filters: Filters, **context: Any) -> HttpResponse:
        known = list(Usage.objects.values("entry_point", "caller").distinct())
        for name in ("entry_point", "caller"):
            values = sorted({filters.data.get(name, ""), *(pair[name] for pair in known)} - {""})
            filters.fields[name].widget.choices = [("", _("All")), *zip(values, values, strict=True)]
        title = capfirst(self.opts.verbose_name_plural)
        return self.render(request, "audit/requests.html", title, filters=filters, **context)

    @page("change", VIEW)
    def request_view(self, request: HttpRequest, row: Request) -> HttpResponse:
        require(request.method != "POST", _("Nobody can edit the audit."))
        return self.render(
            request,
            "audit/request.html",
            row.request_id,
            row=row,
            incidents=incidents.incidents_of(row) if row.error else [],
            exact_time=timezone.localtime(row.time).isoformat(" ", "milliseconds"),
        )

    @page("filter", VIEW, detail=False, keep=_chosen_filters)
    def filter_view(self, request: HttpRequest, chosen: dict[str, str] | bool | None) -> HttpResponse:
        """The filters are posted, so that a pasted key is refused before it can reach a URL."""
        if chosen is False:
            return self._list(request, Filters(), problem=CREDENTIAL_TYPED)
        return redirect(requests_url(**chosen if isinstance(chosen, dict) else {}))

    @page("search", VIEW, detail=False, keep=_found_rows)
    def search_view(self, request: HttpRequest, found: dict[str, int] | bool | None) -> HttpResponse:
        if found is None:
            return redirect(requests_url())
        if not isinstance(found, dict):
            return self._list(request, Filters(), problem=CREDENTIAL_TYPED)
        if not found:
            return self._list(request, Filters(), missed=True)
        if "request" in found:
            return redirect(url_of(Request(pk=found["request"])))
        if len(found) > 1:
            text = _('That value is a ticket ID too. <a href="{}">Show the requests for that ticket.</a>')
            messages.info(request, format_html(str(text), requests_url(ticket_of=found.pop("ticket_of"))))
        return redirect(requests_url(**found))

    @page("subjects", VIEW, detail=False)
    @method_decorator(sensitive_post_parameters())
    def subjects_view(self, request: HttpRequest) -> HttpResponse:
        filters = Filters(request.GET)
        if not filters.is_valid():
            return self._list(request, filters)
        form, query = StaffForm(*posted(request)), _query(filters)
        found = subjects.subjects(filters, form.cleaned_data["staff"] if form.is_valid() else "")
        return self.render(
            request,
            "audit/subjects.html",
            _("Name the JWT subjects"),
            form=form,
            back=requests_url(**query),
            total=len(found),
            named=sum(bool(subject.name) for subject in found),
            rows=[
                (subject, *_subject_urls(query, subject))
                for index, subject in enumerate(found)
                if subject.name or index < SUBJECTS_SHOWN
            ],
        )

    @page("download", VIEW, detail=False)
    def download_view(self, request: HttpRequest) -> Any:
        filters = Filters(request.GET)
        if not filters.is_valid():
            return self._list(request, filters)
        lines = export.json_lines(filters.matching())
        attachment = {"Content-Disposition": f'attachment; filename="audit-{timezone.localdate()}.jsonl"'}
        return StreamingHttpResponse(lines, "application/x-ndjson", headers=attachment)


def _query(filters: Filters) -> dict[str, str]:
    return {name: filters.data[name] for name in filters.given}


def _describe(name: str, value: Any) -> str:
    if name == "from_hour":
        value = f"{timezone.localtime(value):%Y-%m-%d %H:%M}"
    if name == "key" and value == Usage.NO_KEY:
        return str(_("Showing the requests that name no API key."))
    return LINKED[name] % {"value": value}


def _subject_urls(query: dict[str, str], subject: subjects.SubjectCount) -> tuple[str, str]:
    """Of its requests, and of its reveals. With another outcome chosen, no list holds just the reveals."""
    own = query | {"subject_of": str(subject.row_id)}
    has_other_outcome = query.get("outcome", "revealed") != "revealed"
    return requests_url(**own), "" if has_other_outcome else requests_url(**own | {"outcome": "revealed"})
