from typing import Any

from django.contrib import admin
from django.db.models import Count, Max, Q
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from gateway_project.access.models import ApiKey, CallerAccount
from rules.common.logged_admin import LoggedAdmin

# Moving a caller would carry its keys' approval to another entry point, and renaming it would cut its audit.
FIXED = ["name", "tenant", "entry_point"]


@admin.register(CallerAccount)
class CallerAccountAdmin(LoggedAdmin):
    fields = [*FIXED, "contact", "requests_per_minute"]
    list_display = [*FIXED, "contact", "active_keys", "last_used", "requests_per_minute"]
    list_filter = ["entry_point"]
    list_select_related = ["entry_point"]
    ordering = ["name"]
    search_fields = ["name", "tenant", "contact"]
    change_form_template = "access/account.html"

    def get_queryset(self, request: HttpRequest) -> Any:
        active = Count("keys", filter=Q(keys__in=ApiKey.objects.active()))
        return super().get_queryset(request).annotate(active=active, used=Max("keys__last_used_at"))

    @admin.display(description=_("active keys"), ordering="active")
    def active_keys(self, account: Any) -> Any:
        return account.active

    @admin.display(description=_("last used"), ordering="used")
    def last_used(self, account: Any) -> Any:
        return account.used

    def get_readonly_fields(self, request: HttpRequest, obj: CallerAccount | None = None) -> list[str]:
        return FIXED if obj else []

    def has_delete_permission(self, request: HttpRequest, obj: CallerAccount | None = None) -> bool:
        return False
