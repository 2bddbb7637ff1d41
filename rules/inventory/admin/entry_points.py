"""The matrix, and the form that adds or edits an entry point."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.admin.options import IS_POPUP_VAR
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.translation import gettext_lazy as _

from rules.common import changelog
from rules.common.admin import url_of
from rules.common.errors import Refused
from rules.inventory import editing, permissions
from rules.inventory.admin.forms import EntryPointForm
from rules.inventory.admin.matrix import MarkFilter, matrix_context
from rules.inventory.admin.shared import OutcomeMessage, ask_about
from rules.inventory.admin.sheet_pages import SheetPages
from rules.inventory.admin.steps import StepPages
from rules.inventory.changes import FIELD, EntryPointEdit, describe_field, field_value, label_of
from rules.inventory.labels import SETTING_LABELS, describe_value, listed
from rules.inventory.models import DataClass, EntryPoint, SignOff, SourceField
from rules.inventory.models.entry_point import MAX_SOURCE_FIELDS, RECORD_FIELDS

SIGNED_CLASSES = {"protected": _("Protected"), "undetected": _("No detector")}


class SourceFieldInline(admin.TabularInline):
    model = SourceField
    extra = 1
    max_num = MAX_SOURCE_FIELDS

    def get_queryset(self, request: HttpRequest) -> QuerySet[SourceField]:
        return SourceField.objects.prefetch_related("data_classes")

    def get_formset(self, request: HttpRequest, obj: Any = None, **kwargs: Any) -> Any:
        return super().get_formset(request, obj, validate_max=True, **kwargs)

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.name != "data_classes":
            return super().formfield_for_dbfield(db_field, request, **kwargs)
        field = db_field.formfield(widget=forms.CheckboxSelectMultiple({"class": "choices"}))
        field.choices = [(each.code, each.label) for each in DataClass.in_display_order()]  # Not once a row.
        return field

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.has_perm(permissions.EDIT if obj else permissions.ADD)

    has_add_permission = has_delete_permission = has_change_permission


@admin.register(EntryPoint)
class EntryPointAdmin(StepPages, SheetPages):
    change_list_template = "inventory/matrix.html"
    list_filter = [MarkFilter]
    list_per_page = list_max_show_all = 40
    show_facets = admin.ShowFacets.NEVER
    search_fields = ["slug", "name", "owner", "purpose", "source_system", "recipient"]
    actions = ["classify_selected", "switch_off_selected"]

    form = EntryPointForm
    inlines = [SourceFieldInline]
    change_form_template = "inventory/entry_point_form.html"
    fieldsets = [
        (
            _("Processing record"),
            {
                "fields": ["slug", *RECORD_FIELDS],
                "description": _(
                    "A sign-off needs everything here but the name, and at least one source field below."
                ),
            },
        ),
        (
            _("Policy"),
            {
                "fields": [*SETTING_LABELS],
                "description": _("A change that weakens protection waits for a second person."),
            },
        ),
    ]

    class Media:
        css = {"all": ["inventory/inventory.css"]}

    def has_add_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm(permissions.ADD)

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.has_perm(permissions.EDIT)

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["slug"] if obj else []

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        response = super().changelist_view(request, extra_context)
        if isinstance(response, TemplateResponse) and response.context_data and "cl" in response.context_data:
            response.context_data |= matrix_context(response.context_data["cl"])
        return response

    def changeform_view(
        self,
        request: HttpRequest,
        object_id: str | None = None,
        form_url: str = "",
        extra_context: Any = None,
    ) -> HttpResponse:
        # The stock read-only form would show approved values as if they were live.
        if object_id and request.method != "POST" and not self.has_change_permission(request):
            return redirect("admin:inventory_entrypoint_summary", object_id)
        try:
            return super().changeform_view(request, object_id, form_url, extra_context)
        except Refused as refusal:
            # The stock admin can't show what saving refuses. A second pass does, and keeps what was typed.
            vars(request)["refusal"] = refusal
            return super().changeform_view(request, object_id, form_url, extra_context)

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any) -> Any:
        form_class = super().get_form(request, obj, change, **kwargs)
        return type(form_class.__name__, (form_class,), {"refusal": vars(request).get("refusal")})

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        """save_related saves it all, through the check for weakening."""

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        point, data = form.instance, form.cleaned_data
        values = {name: data[name] for name in (*RECORD_FIELDS, *SETTING_LABELS)}
        if change:
            values |= {FIELD + field.path: None for field in point.source_fields.all()}
        for row in formsets[0].cleaned_data:
            if row and not row["DELETE"]:
                codes = [each.code for each in row["data_classes"]]
                values[FIELD + row["path"]] = field_value(row["description"], codes)
        edit = EntryPointEdit(point.slug, data["seen_revision"] if change else 0, values)
        messages.success(request, str(OutcomeMessage(editing.save(request.user, [edit], data["reason"]))))
        point.pk = EntryPoint.objects.get(slug=point.slug).pk

    def construct_change_message(self, request: HttpRequest, form: Any, *args: Any, **kwargs: Any) -> Any:
        return form.cleaned_data["reason"]

    def response_change(self, request: HttpRequest, obj: Any) -> HttpResponse:
        return super().response_change(request, obj) if IS_POPUP_VAR in request.POST else _summary(obj)

    def response_add(self, request: HttpRequest, obj: Any, post_url_continue: Any = None) -> HttpResponse:
        return super().response_add(request, obj) if IS_POPUP_VAR in request.POST else _summary(obj)

    @admin.action(description=_("Classify a data class at the selected entry points"), permissions=["change"])
    def classify_selected(self, request: HttpRequest, queryset: QuerySet) -> HttpResponseRedirect:
        return ask_about(request, queryset, "classify_many")

    @admin.action(description=_("Switch the selected entry points off"), permissions=["change"])
    def switch_off_selected(self, request: HttpRequest, queryset: QuerySet) -> HttpResponseRedirect:
        return ask_about(request, queryset, "switch_off")


def _summary(point: EntryPoint) -> HttpResponse:
    """In place of the stock response, which reports a change even where there is only a proposal."""
    return HttpResponseRedirect(url_of(point, "summary"))


def _explain(key: str, value: Any) -> tuple[object, object]:
    """One value in an entry point's change log, in words."""
    if key in ("slug", *RECORD_FIELDS):
        return label_of(key), value
    if key == "valid_until":
        return _("Valid until"), value
    if key == "providers" and isinstance(value, dict):
        return _("Providers at the sign-off"), SignOff(providers=value).recipients
    if key in SETTING_LABELS:
        return SETTING_LABELS[key], describe_value(key, value or [])
    names = DataClass.names()
    if key.startswith(FIELD):
        return key.removeprefix(FIELD), describe_field(value, names)
    if key in SIGNED_CLASSES:
        return SIGNED_CLASSES[key], listed(names.get(code, code) for code in value or ())
    return names.get(key, key), describe_value(key, value)


changelog.explain(EntryPoint, _explain)
