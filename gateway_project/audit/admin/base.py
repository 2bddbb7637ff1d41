from typing import Any
from urllib.parse import urlencode

from gateway_project.audit.models import Request
from rules.common.admin import ReadOnlyAdmin, url_of


class EvidenceAdmin(ReadOnlyAdmin):
    actions = None


def requests_url(page: str = "changelist", **filters: Any) -> str:
    query = urlencode({name: value for name, value in filters.items() if value})
    return url_of(Request, page) + (f"?{query}" if query else "")
