"""Lists to look things up in."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _

from rules.common.admin import ReadOnlyAdmin, url_of
from rules.inventory.labels import listed
from rules.inventory.models import SignOff, SourceField


class RecordAdmin(ReadOnlyAdmin):
    list_display_links = None

    def get_fields(self, request: HttpRequest, obj: Any = None) -> list[Any]:
        return list(self.list_display)

    @admin.display(description=_("entry point"), ordering="entry_point__slug")
    def entry(self, record: SignOff | SourceField) -> str:
        return format_html('<a href="{}">{}</a>', url_of(record.entry_point, "summary"), record.entry_point)


@admin.register(SourceField)
class SourceFieldAdmin(RecordAdmin):
    list_display = ["path", "entry", "holds", "description"]
    list_filter = ["data_classes"]
    search_fields = ["path", "description", "entry_point__slug"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[SourceField]:
        return SourceField.objects.select_related("entry_point").prefetch_related("data_classes")

    @admin.display(description=_("data classes"))
    def holds(self, field: SourceField) -> str:
        return listed(each.label for each in field.data_classes.all())


@admin.register(SignOff)
class SignOffAdmin(RecordAdmin):
    list_display = ["entry", "reviewer", "signed_at", "valid_until", "edited_since", "recipients", "note"]
    list_select_related = ["entry_point", "reviewer"]
    search_fields = ["entry_point__slug", "reviewer__username", "note"]

    @admin.display(description=_("Providers at the sign-off"))
    def recipients(self, sign_off: SignOff) -> str:
        return sign_off.recipients

    @admin.display(description=_("Voided by an edit"))
    def edited_since(self, sign_off: SignOff) -> str:
        return str(_("No") if sign_off.revision == sign_off.entry_point.revision else _("Yes"))
