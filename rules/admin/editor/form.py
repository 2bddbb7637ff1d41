"""One form for a rule and its samples."""

import re
from typing import Any

from django import forms
from django.utils.text import format_lazy
from django.utils.translation import gettext_lazy as _

from masking.detectors.registry import DETECTORS
from masking.errors import RuleError
from masking.matching.boundaries import BOUNDARIES
from masking.matching.fragments import used_fragments
from masking.matching.validators import VALIDATORS
from masking.placeholders import DATA_CLASS
from masking.rule import CREDENTIAL, RuleSpec
from rules.admin.editor.fields import LINE_BREAK, FragmentsField, LinesField
from rules.admin.editor.term_file import TermFileForm
from rules.authoring import diffs, validation, wording
from rules.authoring.drafts import Content
from rules.authoring.patterns.suggest import suggest_pattern
from rules.common.credentials import Guard
from rules.inventory.models import DataClass
from rules.inventory.models.data_class import REFUSED_BY_PROTOCOL
from rules.models import RuleVersion
from rules.models.definitions import DEFAULTS

_METHODS = {
    "pattern": _("By its shape"),
    "terms": _("From a list of terms"),
    "detector": _("With a detector"),
}
_ONE_LINE = {"class": "vTextField"}


class DraftForm(forms.Form):
    id = forms.CharField(
        label=_("ID"),
        widget=forms.TextInput(_ONE_LINE),
        help_text=_("A short name such as member-number. It appears in logs, and can't be changed later."),
    )
    description = forms.CharField(required=False, widget=forms.TextInput({"class": "vLargeTextField"}))
    data_class = forms.ChoiceField(
        required=False, help_text=_("The kind of data. The inventory decides what happens to each kind.")
    )
    new_class = forms.CharField(
        label=_("New data class"),
        required=False,
        max_length=100,
        widget=forms.TextInput(_ONE_LINE),
        help_text=_("In Latin letters, such as “Member number”. The model then sees MEMBER_NUMBER."),
    )
    chinese_name = forms.CharField(
        label=_("Its Chinese name"), required=False, max_length=100, widget=forms.TextInput(_ONE_LINE)
    )
    samples = LinesField(
        rows=6,
        label=_("Made-up samples"),
        help_text=format_lazy(
            _(
                "One on each line. Put << and >> around each value that must be found: “My card is "
                "<<VIP-12345678>>”. Add at least one look-alike with nothing marked: “Order VIP-1234”. "
                "Write {mark} for a line break."
            ),
            mark=LINE_BREAK,
        ),
    )
    authorised = LinesField(
        rows=2,
        label=_("Authorised samples"),
        help_text=_(
            "Optional: real text that you have permission to keep, marked the same way. It is never "
            "exported. To remove one from earlier versions too, use Delete beside it on the version's page."
        ),
    )
    method = forms.ChoiceField(
        label=_("Find it"), choices=_METHODS.items(), widget=forms.RadioSelect({"class": "radiolist inline"})
    )
    pattern = forms.CharField(
        required=False,
        strip=False,
        widget=forms.Textarea({"rows": 2, "class": "text", "spellcheck": "false"}),
        help_text=_("Leave it empty, and we write one from the values marked in your made-up samples."),
    )
    terms = LinesField(rows=6, help_text=_("One on each line."))
    detector = forms.ChoiceField(required=False)
    threshold = forms.FloatField(
        min_value=0, max_value=1, help_text=_("From 0 to 1. Lower finds more, and is wrong more often.")
    )
    ignore_case = forms.BooleanField(required=False)
    exact_case = forms.BooleanField(label=_("Only find a term in the letter case given"), required=False)
    fragments = FragmentsField(
        help_text=_("Named pieces of a long pattern, one on each line: name = pattern. Use one as (?&name).")
    )
    exceptions = LinesField(
        help_text=_(
            "Values that this rule leaves alone, one on each line, each read as a pattern. Your own "
            "hotline or brand belongs in the public details."
        )
    )
    boundary = forms.ChoiceField(help_text=_("Keeps the rule from cutting into a longer number or word."))
    validator = forms.ChoiceField(
        required=False, help_text=_("A check that each value must pass, such as a check digit.")
    )
    context_for = LinesField(help_text=_("Words near a true value, such as “member”. One on each line."))
    needs_context = forms.BooleanField(required=False)
    needs_label = forms.BooleanField(required=False)
    context_waives_validator = forms.BooleanField(required=False)
    context_against = LinesField(
        help_text=_("A value right after one of these, such as “order”, is left alone.")
    )
    yields_to = forms.MultipleChoiceField(
        required=False,
        widget=forms.CheckboxSelectMultiple({"class": "radiolist inline"}),
        help_text=_(
            "Where a value of one of these classes covers the credential, it is masked and not refused."
        ),
    )
    priority = forms.IntegerField(help_text=_("When two rules find the same text, the higher one names it."))
    seen = forms.CharField(required=False, widget=forms.HiddenInput)

    FINE_TUNING = (
        "fragments",
        "boundary",
        "validator",
        "context_for",
        "needs_context",
        "needs_label",
        "context_waives_validator",
        "context_against",
        "yields_to",
        "priority",
    )
    content: Content
    suggested = False

    def __init__(self, data: Any = None, files: Any = None, *, base: RuleVersion | None) -> None:
        self.base = base
        self.stored = list(base.samples.filter(deleted_at=None)) if base else []
        initial = DEFAULTS | (base.definition if base else {})
        initial["method"] = next((method for method in _METHODS if initial[method]), "pattern")
        initial["exact_case"] = bool(initial["terms"]) and not initial["ignore_case"]
        initial["fragments"] = diffs.lines_of("fragments", initial["fragments"], {})
        for origin, name in validation.SAMPLE_FIELDS.items():
            initial[name] = [sample.text for sample in self.stored if sample.origin == origin]
        if base:
            initial |= {"id": base.rule.slug, "seen": base.edited_at.isoformat()}
        super().__init__(data, files, initial=initial)
        self.term_file = TermFileForm(data if self.data.get("method") == "terms" else None, files)
        self.fields["id"].disabled = base is not None
        for name, field in self.fields.items():
            field.label, field.initial = wording.FIELDS.get(name, field.label), initial.get(name)
        classes = [c for c in DataClass.in_display_order() if c.code not in REFUSED_BY_PROTOCOL]
        yielding = dict.fromkeys(["LINK", "ACCESS_CODE", *initial["yields_to"]])
        choices: dict[str, list[tuple[str, Any]]] = {
            "data_class": [("", _("A new one…")), *((c.code, str(c)) for c in classes)],
            "detector": [(name, wording.DETECTORS.get(name, name)) for name in DETECTORS],
            "boundary": [(name, wording.BOUNDARIES.get(name, name)) for name in BOUNDARIES],
            "validator": [
                ("", _("None")),
                *((name, wording.VALIDATORS.get(name, name)) for name in VALIDATORS),
            ],
            "yields_to": [(c.code, c.label) for c in classes if c.code in yielding],
        }
        for name, options in choices.items():
            self.fields[name].choices = options  # type: ignore[attr-defined]

    def sections(self) -> dict[str, list[forms.BoundField]]:
        names = {
            "rule": ("id", "description", "data_class", "new_class", "chinese_name", "seen"),
            "samples": ("samples", "authorised"),
            "method": ("method", "pattern", "terms", "detector", "threshold"),
            "options": ("ignore_case", "exact_case", "exceptions"),
            "tuning": self.FINE_TUNING,
        }
        return {section: [self[name] for name in fields] for section, fields in names.items()}

    def needs_tuning(self) -> bool:
        return any(name in self.errors or self.initial[name] != DEFAULTS[name] for name in self.FINE_TUNING)

    def clean_id(self) -> str:
        return "-".join(self.cleaned_data["id"].lower().split())

    @property
    def is_previewing(self) -> bool:
        """Nothing is saved until the owner has seen what was read from the term file, or while they look."""
        return self.term_file.is_unseen or "repeatable" in self.data

    def clean(self) -> None:
        data = self.cleaned_data
        if self.base and data.get("seen") != self.base.edited_at.isoformat():
            self.add_error(
                None, _("Someone changed this version while you were editing. Open it again in a new tab.")
            )
        if self.term_file.errors:
            self.add_error(None, _("Nothing was saved. See the messages below."))
        if self.errors or self.is_previewing:
            return
        values = self._definition()
        if not DATA_CLASS.fullmatch(values["data_class"]):
            self.add_error(
                "new_class", _("Choose a data class, or name a new one in up to 32 Latin letters.")
            )
        elif data["method"] == "terms" and not values["terms"]:
            self.add_error("terms", _("Type the terms, or add them from a file."))
        elif data["method"] != "pattern" or values["pattern"].strip() or self._suggest(values):
            rule = RuleSpec(id=data["id"], samples=data["samples"], **values)
            trusted = {sample.text for sample in self.stored}
            self.content = Content(rule, data["authorised"], data["new_class"], data["chinese_name"])
            for field, message in validation.problems(self.content, Guard(), trusted):
                self.add_error(field, message)

    def _definition(self) -> dict[str, Any]:
        data = self.cleaned_data
        # A field that the form doesn't offer keeps its value.
        values = {name: data.get(name, self.initial[name]) for name in DEFAULTS}
        if data["method"] == "terms":
            values["terms"] = tuple(dict.fromkeys(data["terms"] + self.term_file.cleaned_data["terms"]))
            values["ignore_case"] = not data["exact_case"]
        if (pattern := data["pattern"].replace("\r\n", "\n")) != self.initial["pattern"]:
            pattern = pattern.strip()
        values["pattern"] = pattern
        values["data_class"] = data["data_class"] or re.sub(r"[\s-]+", "_", data["new_class"]).upper()
        values |= {method: type(values[method])() for method in _METHODS if method != data["method"]}
        values["fragments"] = used_fragments(
            [values["pattern"], *data["exceptions"]], dict(data["fragments"])
        )
        if sorted(data["yields_to"]) == sorted(self.initial["yields_to"]):
            values["yields_to"] = self.initial["yields_to"]  # In the order that it had.
        if values["data_class"] != CREDENTIAL:
            values["yields_to"] = ()
        return {name: tuple(value) if isinstance(value, list) else value for name, value in values.items()}

    def _suggest(self, values: dict[str, Any]) -> bool:
        samples = self.cleaned_data["samples"][: validation.MAX_SAMPLES]
        try:
            # What a template generates is random, so its shape says little.
            values["pattern"] = suggest_pattern(
                text for text in samples if len(text) <= validation.MAX_SAMPLE_LENGTH and "%{" not in text
            )
        except RuleError as error:
            self.add_error("samples", wording.advice(error))
            return False
        self.suggested = bool(values["pattern"])
        if not self.suggested:
            self.add_error(
                "pattern", _("Write a pattern, or mark some values of one shape in the made-up samples.")
            )
        return self.suggested
