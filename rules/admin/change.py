"""The change log's pages."""

from contextlib import suppress
from typing import Any

from django.apps import apps
from django.contrib import admin
from django.core.exceptions import FieldDoesNotExist
from django.db.models import Model, Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils.text import Truncator, capfirst
from django.utils.translation import gettext, gettext_noop
from django.utils.translation import gettext_lazy as _

from rules.authoring import diffs, wording
from rules.common import changelog
from rules.common.admin import ReadOnlyAdmin, page
from rules.inventory.models import DataClass
from rules.models import Change, DetailsChange, Release, Rollback, Rule, RuleVersion, Sample
from rules.models.definitions import DEFAULTS
from rules.templatetags.governance import who, why

# This app's actions, and the keys that are no field of a model, listed for the translation catalogue.
gettext_noop("added")
gettext_noop("approved")
gettext_noop("deleted")
gettext_noop("draft discarded")
gettext_noop("draft saved")
gettext_noop("installed")
gettext_noop("measured on a file")
gettext_noop("offered as a draft")
gettext_noop("owner changed")
gettext_noop("published")
gettext_noop("rejected")
gettext_noop("retired")
gettext_noop("rolled back")
gettext_noop("shadow requested")
gettext_noop("shadow started")
gettext_noop("shadow stopped")
gettext_noop("submitted")
gettext_noop("upgraded")
gettext_noop("withdrawn")
_SCORES = {
    "true_positives": _("Right"),
    "false_positives": _("False positives"),
    "found": _("Values found"),
    "misses": _("Misses"),
}


def _explain_version(key: str, value: Any) -> tuple[object, object] | None:
    if key == "terms" and isinstance(value, dict):
        return wording.FIELDS[key], _("%(count)s terms, with the digest %(sha256)s") % value
    if key in DEFAULTS:
        names = DataClass.names() if key in ("data_class", "yields_to") else {}
        return wording.FIELDS.get(key, key), "" if value is None else "\n".join(
            diffs.lines_of(key, value, names)
        )
    labels = _SCORES | {"samples": _("Samples"), "retires": _("Retires the rule")}
    return (labels[key], _in_words(value)) if key in labels else None


def _explain_release(key: str, value: Any) -> tuple[object, object] | None:
    return (_("Public details"), value) if key == "public details" else (key, f"v{value}" if value else "–")


changelog.explain(RuleVersion, _explain_version)
changelog.explain(Release, _explain_release)


def _model_of(kind: str) -> type[Model] | None:
    with suppress(LookupError):
        return apps.get_model(kind)
    return None


def _kind_name(kind: str) -> str:
    model = _model_of(kind)
    return str(capfirst(model._meta.verbose_name)) if model else kind


def _object_name(change: Change) -> str:
    """Some names are a translated word and a number, and were stored in their author's language."""
    model = _model_of(change.kind)
    if model in (Release, Sample, DetailsChange, Rollback):
        return f"{_kind_name(change.kind)} {change.object_id}"
    return change.object_name


def _explain(kind: str, key: str, value: Any) -> tuple[object, object]:
    if explained := kind in changelog.explainers and changelog.explainers[kind](key, value):
        return explained
    with suppress(FieldDoesNotExist, AttributeError):
        field: Any = _model_of(kind)._meta.get_field(key)  # type: ignore[union-attr]
        choices = {str(stored): label for stored, label in field.flatchoices}
        return capfirst(field.verbose_name), choices.get(str(value)) or _in_words(value)
    return capfirst(gettext(key)), _in_words(value)


def _in_words(value: Any) -> str:
    if isinstance(value, bool):
        return gettext("Yes") if value else gettext("No")
    if isinstance(value, dict):
        return "\n".join(f"{gettext(key)}: {_in_words(part)}" for key, part in value.items())
    if isinstance(value, list):
        return "\n".join(map(_in_words, value))
    return "" if value is None else str(value)


class KindFilter(admin.SimpleListFilter):
    title = _("kind")
    parameter_name = "kind"

    def lookups(self, request: HttpRequest, model_admin: admin.ModelAdmin) -> list[tuple[str, str]]:
        kinds = Change.objects.order_by("kind").values_list("kind", flat=True).distinct()
        return [(kind, _kind_name(kind)) for kind in kinds]

    def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
        return queryset.filter(kind=self.value()) if self.value() else queryset


class RuleFilter(admin.SimpleListFilter):
    """Everything that befell one rule, the releases that changed it included. A rule's page links here."""

    title = _("rule")
    parameter_name = "rule"

    def lookups(self, request: HttpRequest, model_admin: admin.ModelAdmin) -> list[tuple[str, str]]:
        return [(slug, slug)] if (slug := self.value()) else []

    def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
        if not (slug := self.value()):
            return queryset
        return queryset.filter(
            Q(kind=Rule._meta.label_lower, object_name=slug)
            | Q(kind=RuleVersion._meta.label_lower, object_name__startswith=f"{slug} v")
            | Q(kind=Sample._meta.label_lower, before__rule=slug)
            | Q(kind=Release._meta.label_lower, after__has_key=slug)
        )


@admin.register(Change)
class ChangeAdmin(ReadOnlyAdmin):
    list_display = ["time", "actor", "kind_name", "subject", "action_name", "short_reason"]
    list_filter = [RuleFilter, KindFilter, "time", ("user", admin.RelatedOnlyFieldListFilter)]
    search_fields = ["object_name", "reason", "user__username"]
    list_per_page = 50

    def get_queryset(self, request: HttpRequest) -> QuerySet[Change]:
        return Change.objects.select_related("user").defer("before", "after")

    @admin.display(description=_("who"))
    def actor(self, change: Change) -> str:
        return who(change.user)

    @admin.display(description=_("kind"))
    def kind_name(self, change: Change) -> str:
        return _kind_name(change.kind)

    @admin.display(description=_("object"), ordering="object_name")
    def subject(self, change: Change) -> str:
        return _object_name(change)

    @admin.display(description=_("action"))
    def action_name(self, change: Change) -> str:
        return gettext(change.action)

    @admin.display(description=_("why"))
    def short_reason(self, change: Change) -> str:
        return Truncator(why(change.reason)).chars(80)

    @page("change", "rules.view_change")
    def overview(self, request: HttpRequest, change: Change) -> HttpResponse:
        before, after, rows = change.before or {}, change.after or {}, []
        for key in before | after:
            old, new = (
                _explain(change.kind, key, side[key]) if key in side else None for side in (before, after)
            )
            rows.append(((new or old or "")[0], old[1] if old else "", new[1] if new else ""))
        name = _object_name(change)
        title = f"{name}: {gettext(change.action)}"
        kind = _kind_name(change.kind)
        return self.render(
            request, "rules/change.html", title, change=change, kind=kind, name=name, rows=rows
        )
