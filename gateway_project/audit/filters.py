"""The filters that the list of requests, its download and export_audit share."""

from datetime import date, datetime, timedelta
from typing import Any

from django import forms
from django.db import connection
from django.db.models import Q, QuerySet, TextField
from django.db.models.functions import Cast
from django.utils.translation import gettext_lazy as _

from gateway_project.audit.models import Request
from gateway_project.audit.periods import midnight
from gateway_project.errors import CATALOGUE

FIRST_DAY, LAST_DAY = date(1900, 1, 1), date(9000, 1, 1)
HASHES = {"subject_of": "subject_hash", "ticket_of": "ticket_hash"}
OUTCOMES = {
    "answered": (_("Answered"), Q(error="")),
    "revealed": (_("Answered with raw values"), Q(revealed=True)),
    "error": (_("Refused or failed"), Q(error__gt="")),
    **{code: (code, Q(error=code)) for code in sorted(CATALOGUE)},
}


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
    subject_of = forms.ModelChoiceField(Request.objects.all(), required=False, widget=forms.HiddenInput)
    ticket_of = forms.ModelChoiceField(Request.objects.all(), required=False, widget=forms.HiddenInput)

    def clean(self) -> None:
        since, until = self.cleaned_data.get("since"), self.cleaned_data.get("until")
        if since and until and since > until:
            self.add_error("until", _("The last day is before the first."))

    def bounds(self) -> tuple[datetime, datetime]:
        since, until = self.cleaned_data["since"] or FIRST_DAY, self.cleaned_data["until"] or LAST_DAY
        return midnight(since), midnight(until + timedelta(days=1))

    def narrow(self, requests: QuerySet[Request]) -> QuerySet[Request]:
        given = {name: value for name, value in self.cleaned_data.items() if value}
        requests = requests.filter(
            **{key: given[key] for key in given.keys() & {"entry_point", "caller", "tenant"}}
        )
        if "outcome" in given:
            requests = requests.filter(OUTCOMES[given["outcome"]][1])
        for name, column in HASHES.items():
            if name in given:
                requests = requests.filter(hashed(column, getattr(given[name], column)))
        if "rule" in given and connection.features.supports_json_field_contains:
            requests = requests.filter(rules__contains=[[given["rule"]]])
        elif "rule" in given:
            as_text = requests.alias(text=Cast("rules", TextField()))
            requests = as_text.filter(text__contains=f'["{given["rule"]}",')
        return requests


def hashed(column: str, value: str) -> Q:
    """The second condition selects the column's partial index, and keeps an empty hash from matching."""
    return Q(**{column: value, f"{column}__gt": ""})
