"""The test bench runs the engine that serves traffic, and stores nothing."""

from typing import Any

from django import forms
from django.conf import settings
from django.contrib import admin
from django.db.models import Model
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import URLPattern, path
from django.utils.translation import gettext_lazy as _

from masking.errors import Blocked, ScanError
from masking.mask import mask
from masking.matching.findings import Reason, Verdict
from masking.matching.ruleset import Ruleset
from masking.placeholders import INSTRUCTION, in_namespace
from masking.rule import Action
from rules.admin.rule_list import PENDING
from rules.authoring import wording
from rules.common import access
from rules.common.admin import ReadOnlyAdmin, posted, url_of
from rules.inventory.models import DataClass
from rules.inventory.models.entry_point import DEFAULT_SLUG
from rules.models import Bench, DetailsChange, Rule, RuleVersion
from rules.releases import live
from rules.releases.live import LiveRelease
from rules.releases.policy import EntryPolicy
from rules.releases.trial import with_version

MAX_CHARACTERS = 50_000
MAX_VERDICTS = 300
# Any number nearly matches a dozen rules, so these are folded away.
_NEAR_MISSES = {Reason.BOUNDARY, Reason.NO_CONTEXT, Reason.OVERLAP}
_DETAILS = "details-"  # Starts the choice of a change to the public details.


class BenchForm(forms.Form):
    text = forms.CharField(
        label=_("Text"),
        strip=False,
        max_length=MAX_CHARACTERS,
        widget=forms.Textarea({"rows": 6, "class": "text", "spellcheck": "false", "autocomplete": "off"}),
        help_text=_("Nothing that you paste here is stored, or sent to the model."),
    )
    version = forms.ChoiceField(label=_("Rules"), required=False)
    entry_point = forms.ChoiceField(label=_("Entry point"), initial=DEFAULT_SLUG)

    def __init__(self, release: LiveRelease, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        pending = RuleVersion.objects.filter(PENDING).order_by("rule__slug")
        label = str(_("The live rules, with %(version)s"))
        names = {str(pk): f"{slug} v{n}" for pk, slug, n in pending.values_list("pk", "rule__slug", "number")}
        names |= {f"{_DETAILS}{change.pk}": str(change) for change in DetailsChange.objects.filter(PENDING)}
        self.fields["version"].choices = [("", _("The live rules"))] + [  # type: ignore[attr-defined]
            (key, label % {"version": name}) for key, name in names.items()
        ]
        self.fields["entry_point"].choices = [(s, s) for s in release.entry_points]  # type: ignore[attr-defined]


def _under_test(live_rules: Ruleset, choice: str) -> tuple[Ruleset, RuleVersion | None]:
    if choice.startswith(_DETAILS):
        change = get_object_or_404(DetailsChange, pk=choice.removeprefix(_DETAILS))
        return Ruleset(live_rules.rules, change.applied_to(tuple(live_rules.public_details))), None
    if choice:
        draft = get_object_or_404(RuleVersion.objects.select_related("rule"), pk=choice)
        return with_version(live_rules, draft), draft
    return live_rules, None


def _explained(
    verdicts: list[Verdict], text: str, draft: RuleVersion | None, policy: EntryPolicy
) -> dict[str, Any]:
    """What was kept, then what the version under test dropped, then the rest."""
    tested = draft.rule.slug if draft else ""
    keys = dict(Rule.objects.values_list("slug", "pk"))
    ranked = sorted(verdicts, key=lambda v: (not v.kept, v.rule.id != tested, v.reason in _NEAR_MISSES))
    shown: dict[str, Any] = {"rows": [], "near_misses": [], "more": len(ranked[MAX_VERDICTS:])}
    for verdict in ranked[:MAX_VERDICTS]:
        is_tested = verdict.rule.id == tested
        row = {
            "value": text[verdict.start : verdict.end],
            "verdict": verdict,
            "url": url_of(draft if draft and is_tested else Rule(pk=keys.get(verdict.rule.id))),
            "reason": wording.REASONS[verdict.reason],
            "action": policy.actions.get(verdict.rule.data_class, Action.REPLACE),
        }
        shown["near_misses" if verdict.reason in _NEAR_MISSES and not is_tested else "rows"].append(row)
    return shown


def _run(release: LiveRelease, text: str, version: str, entry_point: str) -> dict[str, Any]:
    text = text.replace("\r\n", "\n")  # A browser sends every line break as CRLF.
    ruleset, draft = _under_test(release.ruleset, version)
    policy = release.entry_points[entry_point]
    verdicts = ruleset.explain(text)
    spans = [(verdict.start, verdict.end, verdict.rule.id) for verdict in verdicts if verdict.kept]
    result = _explained(verdicts, text, draft, policy) | {"text": text, "spans": spans}
    if not policy.enabled:
        return result | {"refusal": _("This entry point is switched off.")}
    if in_namespace(text):
        return result | {"refusal": _("The text holds something that looks like one of our placeholders.")}
    try:
        masked = mask(ruleset, [[text]], policy.actions)
    except Blocked as blocked:
        refusal = _("The rule %(rule)s finds a value of a class that is blocked: %(name)s.")
        name = DataClass.names().get(blocked.data_class, blocked.data_class)
        return result | {"refusal": refusal % {"rule": blocked.rule_id, "name": name}}
    instructed = masked.vault and settings.GATEWAY_PLACEHOLDER_INSTRUCTION
    return result | {"sent": masked.texts[0], "instruction": INSTRUCTION if instructed else ""}


@admin.register(Bench)
class BenchAdmin(ReadOnlyAdmin):
    def has_view_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return request.user.has_perm(access.VIEW)

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(self.guarded(self.bench, access.VIEW))
        return [path("", view, name="rules_bench_changelist")]

    def bench(self, request: HttpRequest) -> HttpResponse:
        release = live.current()
        form = BenchForm(release, *posted(request), initial={"version": request.GET.get("version")})
        try:
            result = _run(release, **form.cleaned_data) if form.is_valid() else None
        except ScanError:
            result = {"refusal": _("The text can't be scanned: it is nested too deeply, or too repetitive.")}
        return self.render(request, "rules/bench.html", _("Test bench"), form=form, result=result)
