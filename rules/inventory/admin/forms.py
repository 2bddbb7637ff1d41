"""The forms of the inventory's pages."""

from collections.abc import Sequence
from typing import Any, cast

from django import forms
from django.contrib.admin.widgets import AdminTextInputWidget
from django.core.exceptions import ValidationError
from django.utils.html import format_html
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from masking.rule import Action
from rules.common import tables
from rules.common.admin import ReadFirstForm, ReasonForm, attempt
from rules.common.errors import Refused
from rules.inventory import providers
from rules.inventory.changes import NO_PROVIDER_LEFT, names_value
from rules.inventory.editing import changed_meanwhile
from rules.inventory.gaps import is_reviewed
from rules.inventory.labels import SETTING_LABELS
from rules.inventory.models import DataClass, EntryPoint
from rules.inventory.models.data_class import FIXED
from rules.inventory.models.entry_point import RECORD_FIELDS
from rules.inventory.overview import Row, Setting, row_of
from rules.inventory.sheets import importing
from rules.releases.policy import SETTINGS, UNDECIDED

CLASSIFICATIONS = {
    Action.REPLACE: _("Detect and replace: the model sees a placeholder"),
    Action.BLOCK: _("Block: the request is refused"),
    Action.NOT_ONBOARDED: _("Not onboarded: the values reach the provider unmasked"),
    "default": _("Default: replace wherever a detector is live"),
}


class DecisionForm(ReadFirstForm):
    """Its reason is required, because auditors read it in the printed record and the change log."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["reason"].required = True


class NamesField(forms.CharField):
    """One of a policy's lists of names, typed on one line."""

    def __init__(self, setting: str, help_text: Any) -> None:
        self.setting = setting
        label = SETTING_LABELS[setting]
        super().__init__(label=label, required=False, widget=AdminTextInputWidget, help_text=help_text)

    def prepare_value(self, value: Any) -> Any:
        return ", ".join(value) if isinstance(value, list) else value

    def clean(self, value: Any) -> list[str]:
        return names_value(self.setting, super().clean(value))


class EntryPointForm(DecisionForm, forms.ModelForm):
    """It opens with any proposed values filled in, so saving keeps a proposal and setting it back ends it."""

    refusal: Refused | None = None  # Why this very form could not be saved a moment ago.
    is_signed_off = False

    allowed_models = NamesField(
        "allowed_models", _("Separate them with commas. Empty means every model in ALLOWED_MODELS.")
    )
    providers = forms.MultipleChoiceField(
        label=SETTING_LABELS["providers"],
        widget=forms.CheckboxSelectMultiple({"class": "choices"}),
        help_text=_("Only these receive its text, even when they fail."),
        error_messages={"required": NO_PROVIDER_LEFT},
    )
    tools = NamesField(
        "tools", _("The function tools that a request may offer, separated with commas. Empty means none.")
    )
    output_tools = NamesField(
        "output_tools",
        _(
            "Allowed tools that only carry structured output, and never act. Their arguments are restored "
            "for callers that hold pii:reveal."
        ),
    )
    seen_revision = forms.IntegerField(widget=forms.HiddenInput, initial=0, min_value=0)
    seen_proposals = forms.CharField(widget=forms.HiddenInput, required=False)

    class Meta:
        model = EntryPoint
        fields = ["slug", *RECORD_FIELDS, *SETTINGS]
        help_texts = {
            "enabled": _("While it is off, its callers get 403."),
            "may_reveal": _("Lets its callers that hold pii:reveal receive raw values."),
            "checks_ticket": _("A request with signed claims must name a ticket that its user owns."),
        }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if self.instance.pk:
            self._open(row_of(self.instance))
        else:
            self.initial["providers"] = EntryPoint.objects.providers_to_start_with()
        offered = sorted({*providers.configured(), *self.instance.providers, *self.initial["providers"]})
        field = cast(forms.ChoiceField, self.fields["providers"])
        field.choices = [(name, providers.with_host(name)) for name in offered]

    def _open(self, row: Row) -> None:
        proposed = [setting.proposal for setting in row.settings if setting.proposal]
        self.initial.update({proposal.setting: proposal.after for proposal in proposed})
        self.initial["seen_revision"] = self.instance.revision
        self.initial["seen_proposals"] = ",".join(str(proposal.pk) for proposal in proposed)
        self.is_signed_off = is_reviewed(row)
        for setting in row.settings:
            field = self.fields[setting.name]
            # The admin prints help text as HTML, and a model's name is the user's text.
            field.help_text = format_html("{} <strong>{}</strong>", field.help_text, _standing(setting))

    def clean_providers(self) -> list[str]:
        return sorted(set(self.cleaned_data["providers"]))

    def clean(self) -> None:
        super().clean()
        seen = "seen_revision", "seen_proposals"
        if self.instance.pk and any(self.cleaned_data.get(name) != self.initial[name] for name in seen):
            raise ValidationError(changed_meanwhile(self.instance))
        attempt(self, self._raise_refusal)

    def _raise_refusal(self) -> None:
        if self.refusal:
            raise self.refusal


def _standing(setting: Setting) -> str:
    parts = [gettext("Live now: %(value)s.") % {"value": setting.live}]
    if setting.proposal:
        parts.append(gettext("Awaiting approval: %(change)s.") % {"change": setting.proposal.summary})
        parts.append(gettext("Setting it back withdraws the proposal."))
    return " ".join(parts)


def _classification_field(*left_out: str) -> forms.ChoiceField:
    return forms.ChoiceField(
        label=_("Classification"),
        widget=forms.RadioSelect({"class": "choices one-a-line"}),
        choices=[choice for choice in CLASSIFICATIONS.items() if choice[0] not in left_out],
    )


class ClassifyForm(ReasonForm):
    classification = _classification_field()
    field_order = ["data_class", "classification", "reason"]

    def clean_classification(self) -> str:
        choice: str = self.cleaned_data["classification"]
        return UNDECIDED if choice == "default" else choice


class ClassifyNeverSentForm(ClassifyForm):
    classification = _classification_field(Action.NOT_ONBOARDED)


class ClassifyManyForm(ClassifyForm):
    data_class = forms.ModelChoiceField(DataClass.objects.exclude(code__in=FIXED), label=_("Data class"))


def undetected_form(classes: Sequence[DataClass]) -> type[forms.Form]:
    class UndetectedForm(ReasonForm):
        codes = forms.MultipleChoiceField(
            label=_("Send unmasked"),
            choices=[(each.code, each.label) for each in classes],
            initial=[each.code for each in classes],
            widget=forms.CheckboxSelectMultiple({"class": "choices one-a-line"}),
        )
        field_order = ["codes", "reason"]

    return UndetectedForm


class SignOffForm(DecisionForm):
    valid_until = forms.DateField(
        label=_("Valid until"), widget=forms.DateInput({"type": "date"}, format="%Y-%m-%d")
    )
    field_order = ["valid_until", "reason"]


class UploadForm(forms.Form):
    file = forms.FileField(
        label=_("File"),
        widget=forms.FileInput({"accept": ".csv,.tsv,.xlsx"}),
        help_text=_("CSV or xlsx, up to 4 MB. An export makes a good template."),
    )
    encoding = tables.encoding_field()
    preview: importing.Preview | None = None

    def clean(self) -> None:
        if not self.errors:
            name, content = tables.content_of(self.cleaned_data["file"])
            try:
                self.preview = importing.preview(name, content, self.cleaned_data["encoding"])
            except ValidationError as error:
                self.add_error("encoding" if isinstance(error, tables.EncodingNeeded) else "file", error)


class SheetImportForm(DecisionForm):
    plan = forms.CharField(widget=forms.HiddenInput)
