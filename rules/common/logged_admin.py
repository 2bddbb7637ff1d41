"""The base class for models that people edit through the stock admin forms."""

from typing import Any
from urllib.parse import urlencode

from django import forms
from django.contrib.admin.utils import unquote
from django.db.models import Model, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext_noop

from rules.common import changelog
from rules.common.admin import PagesAdmin, show_refusal, url_of
from rules.common.credentials import CredentialTyped, Guard
from rules.models import Change


class LoggedAdmin(PagesAdmin):
    """The stock forms, with each addition, edit and deletion in the change log."""

    actions = None

    def get_form(self, *args: Any, **kwargs: Any) -> Any:
        form_class = super().get_form(*args, **kwargs)
        return type(form_class.__name__, (_RefusesCredentials, form_class), {})

    def logged_value(self, name: str, value: Any) -> Any:
        if isinstance(value, QuerySet | list):
            return sorted(map(str, value))
        return str(value) if isinstance(value, Model) else value

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        super().save_related(request, form, formsets, change)
        if names := _changed(form):
            before = {name: self.logged_value(name, _initial(form, name)) for name in names}
            after = {name: self.logged_value(name, form.cleaned_data[name]) for name in names}
            action = gettext_noop("edited") if change else gettext_noop("added")
            changelog.record(request.user, form.instance, action, "", before if change else None, after)

    def history_view(self, request: HttpRequest, object_id: str, extra_context: Any = None) -> HttpResponse:
        """The change log has what Django's own history has, and the values too."""
        query = urlencode({"kind": self.opts.label_lower, "object_id": unquote(object_id)})
        return redirect(f"{url_of(Change, 'changelist')}?{query}")

    def logged_on_deletion(self, obj: Model) -> dict[str, Any] | None:
        """What goes with the object, and should be on record."""
        return None

    def delete_model(self, request: HttpRequest, obj: Model) -> None:
        changelog.record(request.user, obj, gettext_noop("deleted"), before=self.logged_on_deletion(obj))
        super().delete_model(request, obj)


class _RefusesCredentials(forms.BaseForm):
    """The stock admin saves before it logs, and has no way to show a refusal by then."""

    def full_clean(self) -> None:
        super().full_clean()
        if self.is_bound:
            typed = [self.cleaned_data.get(name) for name in _changed(self)]
            if found := [*Guard().secrets_in(text for text in typed if isinstance(text, str))]:
                show_refusal(self, CredentialTyped(found))


def _changed(form: forms.BaseForm) -> list[str]:
    return [
        name for name in form.changed_data if not isinstance(form.fields[name].widget, forms.PasswordInput)
    ]


def _initial(form: forms.BaseForm, name: str) -> Any:
    field, value = form.fields[name], form[name].initial
    return field.to_python(value) if type(field) is forms.ModelChoiceField else value
