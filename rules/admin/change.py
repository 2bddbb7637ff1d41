import json
from typing import Any

from django.apps import apps
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils.text import Truncator, capfirst
from django.utils.translation import gettext, gettext_noop
from django.utils.translation import gettext_lazy as _

from rules.common.admin import ReadOnlyAdmin, page
from rules.models import Change
from rules.templatetags.governance import who, why

# This app's actions, listed for the translation catalogue.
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
gettext_noop("shadow started")
gettext_noop("shadow stopped")
gettext_noop("submitted")
gettext_noop("upgraded")
gettext_noop("withdrawn")


def _kind_name(kind: str) -> str:
    try:
        return str(capfirst(apps.get_model(kind)._meta.verbose_name))
    except LookupError:
        return kind


def _shown(value: Any) -> str:
    if value is None:
        return ""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


class KindFilter(admin.SimpleListFilter):
    title = _("kind")
    parameter_name = "kind"

    def lookups(self, request: HttpRequest, model_admin: admin.ModelAdmin) -> list[tuple[str, str]]:
        kinds = Change.objects.order_by("kind").values_list("kind", flat=True).distinct()
        return [(kind, _kind_name(kind)) for kind in kinds]

    def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
        return queryset.filter(kind=self.value()) if self.value() else queryset


@admin.register(Change)
class ChangeAdmin(ReadOnlyAdmin):
    list_display = ["time", "actor", "kind_name", "object_name", "action_name", "short_reason"]
    list_filter = [KindFilter, "time", ("user", admin.RelatedOnlyFieldListFilter)]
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

    @admin.display(description=_("action"))
    def action_name(self, change: Change) -> str:
        return gettext(change.action)

    @admin.display(description=_("why"))
    def short_reason(self, change: Change) -> str:
        return Truncator(why(change.reason)).chars(80)

    @page("change", "rules.view_change")
    def overview(self, request: HttpRequest, change: Change) -> HttpResponse:
        before, after = change.before or {}, change.after or {}
        rows = [(name, _shown(before.get(name)), _shown(after.get(name))) for name in before | after]
        title = f"{change.object_name}: {gettext(change.action)}"
        return self.render(
            request, "rules/change.html", title, change=change, kind=_kind_name(change.kind), rows=rows
        )
