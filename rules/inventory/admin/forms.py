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
from rules.inventory import providers
from rules.inventory.changes import names_value
from rules.inventory.editing import require_revision
from rules.inventory.labels import ACTION_LABELS, SETTING_LABELS
from rules.inventory.models import DataClass, EntryPoint
from rules.inventory.models.data_class import FIXED
from rules.inventory.models.entry_point import RECORD_FIELDS
from rules.inventory.overview import Setting, row_of
from rules.inventory.sheets import importing
from rules.releases.policy import UNDECIDED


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
    providers = forms.MultipleChoiceField(
        label=SETTING_LABELS["providers"],
        widget=forms.CheckboxSelectMultiple({"class": "choices"}),
        help_text=_("Only these receive its text, even when they fail."),
        error_messages={"required": _("Allow at least one provider, or switch the entry point off.")},
    )
    tools = forms.CharField(
        label=SETTING_LABELS["tools"],
        required=False,
        widget=AdminTextInputWidget,
        help_text=_("The function tools that a request may offer, separated with commas. Empty means none."),
    )
    output_tools = forms.CharField(
        label=SETTING_LABELS["output_tools"],
        required=False,
        widget=AdminTextInputWidget,
        help_text=_(
            "Allowed tools that only carry structured output, and never act. Their arguments are restored "
            "for callers that hold pii:reveal."
        ),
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
        for name in "allowed_models", "tools", "output_tools":
            self.initial[name] = ", ".join(getattr(self.instance, name))
        if not self.instance.pk:
            self.initial["providers"] = EntryPoint.objects.providers_to_start_with()
        offered = sorted({*providers.configured(), *self.instance.providers})
        self.fields["providers"].choices = [(name, providers.with_host(name)) for name in offered]
        if self.instance.pk:
            self.initial["seen_revision"] = self.instance.revision
            for setting in row_of(self.instance).settings:
                field = self.fields[setting.name]
                # The admin prints help text as HTML, and a model's name is the user's text.
                field.help_text = format_html("{} <strong>{}</strong>", field.help_text, _standing(setting))

    def clean_allowed_models(self) -> list[str]:
        return names_value("allowed_models", self.cleaned_data["allowed_models"])

    def clean_tools(self) -> list[str]:
        return names_value("tools", self.cleaned_data["tools"])

    def clean_output_tools(self) -> list[str]:
        return names_value("output_tools", self.cleaned_data["output_tools"])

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
