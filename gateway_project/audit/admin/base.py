from typing import Any
from urllib.parse import urlencode

from django.db.models import Model
from django.http import HttpRequest

from gateway_project.audit.models import Request
from rules.admin.base import PagesAdmin, url_of


class EvidenceAdmin(PagesAdmin):
    """Nobody adds, edits or deletes here, not even a superuser."""

    actions = None

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False


def requests_url(page: str = "changelist", **filters: Any) -> str:
    query = urlencode({name: value for name, value in filters.items() if value})
    return url_of(Request, page) + (f"?{query}" if query else "")
