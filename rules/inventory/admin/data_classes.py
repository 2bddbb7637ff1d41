from typing import Any

from django.contrib import admin
from django.db.models import Count, Q, QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _
from django.utils.translation import gettext_noop

from rules.common import changelog
from rules.inventory.models import DataClass, Proposal
from rules.inventory.models.data_class import REFUSED_BY_PROTOCOL
from rules.models import RuleVersion


@admin.register(DataClass)
class DataClassAdmin(admin.ModelAdmin):
    list_display = ["code", "label", "detectors", "explanation"]
    search_fields = ["code", "name", "description"]
    fields = ["code", "name", "description"]
    actions = None

    def get_queryset(self, request: HttpRequest) -> QuerySet[DataClass]:
        return DataClass.objects.annotate(live_rules=Count("rules", filter=Q(rules__live__isnull=False)))

    @admin.display(description=_("name"))
    def label(self, data_class: DataClass) -> str:
        return data_class.label

    @admin.display(description=_("description"))
    def explanation(self, data_class: DataClass) -> str:
        return data_class.explanation

    @admin.display(description=_("Live rules"), ordering="live_rules")
    def detectors(self, data_class: Any) -> object:
        if data_class.code in REFUSED_BY_PROTOCOL:
            return _("Refused by the protocol")
        return data_class.live_rules or _("No detector")

    def get_readonly_fields(self, request: HttpRequest, obj: DataClass | None = None) -> list[str]:
        return [] if obj is None else ["code", "name"] if obj.is_builtin else ["code"]

    def has_delete_permission(self, request: HttpRequest, obj: DataClass | None = None) -> bool:
        return super().has_delete_permission(request, obj) and not (obj and _is_needed(obj))

    def save_model(self, request: HttpRequest, obj: DataClass, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        before = {name: form.initial[name] for name in form.changed_data} if change else None
        after = {name: form.cleaned_data[name] for name in form.changed_data}
        if after:
            action = gettext_noop("edited") if change else gettext_noop("added")
            changelog.record(request.user, obj, action, "", before, after)

    def delete_model(self, request: HttpRequest, obj: DataClass) -> None:
        changelog.record(request.user, obj, gettext_noop("deleted"), "", {"name": obj.name}, None)
        super().delete_model(request, obj)


def _is_needed(data_class: DataClass) -> bool:
    """Deleting one that is in use would edit entry points behind their reviewers' backs."""
    return (
        data_class.is_builtin
        or data_class.classifications.exists()
        or data_class.source_fields.exists()
        or Proposal.objects.pending().filter(setting=data_class.code).exists()
        or RuleVersion.objects.filter(definition__data_class=data_class.code).exists()
    )
