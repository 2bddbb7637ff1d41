from datetime import datetime, time
from secrets import token_hex

from django import forms
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from gateway_project.access.models import CallerAccount
from rules.common.admin import ReasonForm

LATEST_YEAR = 2999


class IssueForm(ReasonForm):
    account = forms.ModelChoiceField(CallerAccount.objects.all(), label=_("Caller"))
    last_day = forms.DateField(
        label=_("Valid through"),
        required=False,
        widget=forms.DateInput({"type": "date", "max": f"{LATEST_YEAR}-12-31"}),
        help_text=_("The key stops working when this day ends. Leave empty for no expiry."),
    )
    reveal = forms.BooleanField(
        label=_("Request pii:reveal"),
        required=False,
        help_text=_("The key gets masked drafts until a second person approves."),
    )
    # The answer can't be a redirect, so a reload posts the form again. This tells that from a new form.
    nonce = forms.CharField(widget=forms.HiddenInput, min_length=64, max_length=64, initial=token_hex)

    field_order = ["account", "last_day", "reveal", "reason"]

    def clean_last_day(self) -> datetime | None:
        day = self.cleaned_data["last_day"]
        if day and day.year > LATEST_YEAR:
            raise forms.ValidationError(_("Leave this empty for a key that never expires."))
        return timezone.make_aware(datetime.combine(day, time.max)) if day else None
