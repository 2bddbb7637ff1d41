"""The filters that the list of requests, its download and export_audit share."""

from datetime import UTC, date, datetime, timedelta
from typing import Any
from urllib.parse import urlencode

from django import forms
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import connection
from django.db.models import Q, QuerySet, TextField
from django.db.models.functions import Cast
from django.utils.translation import gettext_lazy as _

from gateway_project.audit import incidents
from gateway_project.audit.counting.periods import midnight
from gateway_project.audit.models import Incident, Progress, Request, Usage
from gateway_project.audit.reading.outcomes import ERROR_WORDS, REFUSALS
from gateway_project.errors import CATALOGUE
from rules.common.admin import url_of

FIRST_DAY, LAST_DAY = date(1900, 1, 1), date(9000, 1, 1)
HASHES = {"subject_of": "subject_hash", "ticket_of": "ticket_hash"}
OUTCOMES = {
    "answered": (_("Answered"), Q(error="")),
    "revealed": (_("Answered with raw values"), Q(revealed=True)),
    "error": (_("Refused or failed"), Q(error__gt="")),
    "refused": (_("Refused"), Q(error__in=sorted(REFUSALS))),
    "failed": (_("Failed"), Q(error__gt="") & ~Q(error__in=sorted(REFUSALS))),
    **{code: (ERROR_WORDS.get(code, code), Q(error=code)) for code in CATALOGUE},
}
_EXACT = ("entry_point", "caller", "tenant", "model")
_WITHIN_REACH = [
    MinValueValidator(datetime(FIRST_DAY.year, 1, 1, tzinfo=UTC)),
    MaxValueValidator(datetime(LAST_DAY.year, 1, 1, tzinfo=UTC)),
]
_HIDDEN: dict[str, Any] = {"required": False, "widget": forms.HiddenInput}


def requests_url(page: str = "changelist", /, **filters: Any) -> str:
    query = urlencode({name: value for name, value in filters.items() if value not in (None, "")})
    return url_of(Request, page) + (f"?{query}" if query else "")


class DayField(forms.DateField):
    """Year first only: 03/04/2027 is a different day on each side of the Atlantic."""

    input_formats = ["%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y%m%d", "%Y年%m月%d日"]
    default_error_messages = {"invalid": _("Write the date with the year first, as in 2027-03-31.")}
    widget = forms.DateInput({"type": "date"}, format="%Y-%m-%d")

    def validate(self, value: Any) -> None:
        if value and not FIRST_DAY <= value <= LAST_DAY:
            raise forms.ValidationError(self.error_messages["invalid"])


class Filters(forms.Form):
    """A subject or a ticket is named by one of its requests, so no URL holds its value or its hash."""

    since = DayField(label=_("First day"), required=False)
    until = DayField(label=_("Last day"), required=False)
    outcome = forms.ChoiceField(
        label=_("Outcome"),
        required=False,
        choices=[("", _("All")), *((name, label) for name, (label, _condition) in OUTCOMES.items())],
    )
    entry_point = forms.CharField(label=_("Entry point"), required=False, widget=forms.Select)
    caller = forms.CharField(label=_("Caller"), required=False, widget=forms.Select)
    tenant = forms.CharField(label=_("Tenant"), required=False)
    rule = forms.CharField(label=_("Rule ID"), required=False)

    # Links set these, so that a figure leads to exactly the rows that it counts.
    subject_of = forms.ModelChoiceField(Request.objects.all(), **_HIDDEN)
    ticket_of = forms.ModelChoiceField(Request.objects.all(), **_HIDDEN)
    incident = forms.ModelChoiceField(Incident.objects.all(), **_HIDDEN)
    key = forms.IntegerField(min_value=Usage.NO_KEY, **_HIDDEN)
    model = forms.CharField(**_HIDDEN)
    from_hour = forms.DateTimeField(validators=_WITHIN_REACH, **_HIDDEN)
    counted = forms.IntegerField(min_value=0, **_HIDDEN)  # The newest row that the roll-ups held.

    def clean(self) -> None:
        since, until = self.cleaned_data.get("since"), self.cleaned_data.get("until")
        if since and until and since > until:
            self.add_error("until", _("The last day is before the first."))

    @property
    def given(self) -> dict[str, Any]:
        return {name: value for name, value in self.cleaned_data.items() if value not in (None, "")}

    def bounds(self) -> tuple[datetime, datetime]:
        """From the first moment that can match, to the first that can't."""
        given = self.given
        start = midnight(given.get("since", FIRST_DAY))
        end = midnight(given.get("until", LAST_DAY) + timedelta(days=1))
        if incident := given.get("incident"):
            start = max(start, incident.first_seen)
            end = min(end, incident.last_seen + timedelta(microseconds=1))
        return min(max(start, given.get("from_hour", start)), end), end

    def matching(self) -> QuerySet[Request]:
        start, end = self.bounds()
        return self.narrow(Request.objects.filter(time__gte=start, time__lt=end))

    def narrow(self, requests: QuerySet[Request]) -> QuerySet[Request]:
        """Applies all but the bounds in time."""
        given = self.given
        requests = requests.filter(**{name: given[name] for name in _EXACT if name in given})
        if "outcome" in given:
            requests = requests.filter(OUTCOMES[given["outcome"]][1])
        for name in HASHES.keys() & given.keys():
            requests = requests.filter(hashed(HASHES[name], getattr(given[name], HASHES[name])))
        if "key" in given:
            requests = requests.filter(key_id=None if given["key"] == Usage.NO_KEY else given["key"])
        if "counted" in given:
            running = Progress.objects.values_list("open_streams", flat=True).first() or []
            requests = requests.filter(id__lte=given["counted"]).exclude(id__in=running)
        if incident := given.get("incident"):
            requests = _where_fired(requests.filter(incidents.while_open(incident)), incident.rule_id)
        return _where_fired(requests, given["rule"]) if "rule" in given else requests


def hashed(column: str, value: str) -> Q:
    """The second condition selects the column's partial index, and keeps an empty hash from matching."""
    return Q(**{column: value, f"{column}__gt": ""})


def _where_fired(requests: QuerySet[Request], rule_id: str) -> QuerySet[Request]:
    if connection.features.supports_json_field_contains:
        return requests.filter(rules__contains=[[rule_id]])
    return requests.alias(text=Cast("rules", TextField())).filter(text__contains=f'["{rule_id}",')
