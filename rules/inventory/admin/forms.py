from typing import Any

from django import forms
from django.contrib.admin.widgets import AdminTextInputWidget
from django.core.exceptions import ValidationError
from django.utils.html import format_html
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from rules.common import tables
from rules.common.admin import ReasonForm
from rules.common.errors import Refused
from rules.inventory.changes import models_value
from rules.inventory.editing import require_revision
from rules.inventory.models import DataClass, EntryPoint
from rules.inventory.models.data_class import FIXED
from rules.inventory.models.entry_point import RECORD_FIELDS
from rules.inventory.overview import Setting, row_of
from rules.inventory.sheets import importing
from rules.releases.policy import ACTION_LABELS, SETTING_LABELS, UNDECIDED


class ReadFirstForm(ReasonForm):
    """For the foot of a long page, where autofocus would scroll past what is to be read."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["reason"].widget.attrs["autofocus"] = False


class EntryPointForm(ReadFirstForm, forms.ModelForm):
    allowed_models = forms.CharField(
        label=SETTING_LABELS["allowed_models"],
        required=False,
        widget=AdminTextInputWidget,
        help_text=_("Separate them with commas. Empty means every model in ALLOWED_MODELS."),
    )
    seen_revision = forms.IntegerField(widget=forms.HiddenInput, initial=0, min_value=0)

    class Meta:
        model = EntryPoint
        fields = ["slug", *RECORD_FIELDS, *SETTING_LABELS]
        help_texts = {
            "enabled": _("While it is off, its callers get 403."),
            "may_reveal": _("Lets its callers that hold pii:reveal receive raw values."),
            "checks_ticket": _("A request with signed claims must name a ticket that its user owns."),
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["allowed_models"] = ", ".join(self.instance.allowed_models)
        if self.instance.pk:
            self.initial["seen_revision"] = self.instance.revision
            for setting in row_of(self.instance).settings:
                field = self.fields[setting.name]
                # The admin prints help text as HTML, and a model's name is the user's text.
                field.help_text = format_html("{} <strong>{}</strong>", field.help_text, _standing(setting))

    def clean_allowed_models(self) -> list[str]:
        return models_value(self.cleaned_data["allowed_models"])

    def clean(self) -> None:
        super().clean()
        try:
            if self.instance.pk:
                require_revision(self.instance, self.cleaned_data.get("seen_revision", 0))
        except Refused as refusal:
            raise ValidationError(refusal.messages) from None


def _standing(setting: Setting) -> str:
    parts = [gettext("Live now: %(value)s.") % {"value": setting.live}]
    if setting.proposal:
        parts.append(gettext("Awaiting approval: %(change)s.") % {"change": setting.proposal.summary})
    return " ".join(parts)


class ClassifyForm(ReasonForm):
    classification = forms.ChoiceField(
        label=_("Classification"),
        widget=forms.RadioSelect({"class": "radiolist"}),
        choices=[*ACTION_LABELS.items(), ("default", _("Default: replace wherever a detector is live"))],
    )
    field_order = ["data_class", "classification", "reason"]

    def clean_classification(self) -> str:
        choice: str = self.cleaned_data["classification"]
        return UNDECIDED if choice == "default" else choice


class ClassifyManyForm(ClassifyForm):
    data_class = forms.ModelChoiceField(DataClass.objects.exclude(code__in=FIXED), label=_("Data class"))


class SignOffForm(ReadFirstForm):
    valid_until = forms.DateField(
        label=_("Valid until"), widget=forms.DateInput({"type": "date"}, format="%Y-%m-%d")
    )
    revision = forms.IntegerField(widget=forms.HiddenInput)
    field_order = ["valid_until", "reason"]


class UploadForm(forms.Form):
    file = forms.FileField(
        label=_("File"),
        widget=forms.FileInput({"accept": ".csv,.tsv,.xlsx"}),
        help_text=_("CSV or xlsx, up to 4 MB. An export makes a good template."),
    )

    def clean_file(self) -> importing.Preview:
        return importing.preview(*tables.content_of(self.cleaned_data["file"]))


class SheetImportForm(ReadFirstForm):
    plan = forms.CharField(widget=forms.HiddenInput)
