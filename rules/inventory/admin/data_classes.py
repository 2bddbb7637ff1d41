from typing import Any

from django.contrib import admin
from django.db.models import Count, Q, QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from rules.common.logged_admin import LoggedAdmin
from rules.inventory.models import DataClass, Proposal
from rules.inventory.models.data_class import BUILTIN, REFUSED_BY_PROTOCOL
from rules.models import RuleVersion


@admin.register(DataClass)
class DataClassAdmin(LoggedAdmin):
    list_display = ["label", "code", "detectors", "explanation"]
    search_fields = ["code", "name", "chinese_name", "description"]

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
        return [] if obj is None else ["code", "label"] if obj.is_builtin else ["code"]

    def get_fields(self, request: HttpRequest, obj: DataClass | None = None) -> list[Any]:
        names = ["label"] if obj and obj.is_builtin else ["name", "chinese_name"]
        return ["code", *names, "description"]

    def get_search_results(self, request: HttpRequest, queryset: QuerySet, search_term: str) -> Any:
        """A built-in class's Chinese name is in the catalogue, and not in the database."""
        found, has_duplicates = super().get_search_results(request, queryset, search_term)
        codes = [code for code, name in BUILTIN.items() if search_term.casefold() in str(name).casefold()]
        return found | queryset.filter(code__in=codes), has_duplicates

    def has_delete_permission(self, request: HttpRequest, obj: DataClass | None = None) -> bool:
        return super().has_delete_permission(request, obj) and not (obj and _is_needed(obj))


def _is_needed(data_class: DataClass) -> bool:
    """Deleting one that is in use would edit entry points behind their reviewers' backs."""
    return (
        data_class.is_builtin
        or data_class.classifications.exists()
        or data_class.source_fields.exists()
        or Proposal.objects.pending().filter(setting=data_class.code).exists()
        or RuleVersion.objects.filter(definition__data_class=data_class.code).exists()
    )
