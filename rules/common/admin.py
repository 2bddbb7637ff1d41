"""Building blocks for admin pages beyond add and change: routing, permissions, and asking for a reason."""

import inspect
from collections.abc import Callable
from typing import Any, TypeVar

from django import forms
from django.contrib import admin, messages
from django.contrib.admin.helpers import ACTION_CHECKBOX_NAME
from django.contrib.admin.utils import quote, unquote
from django.core.exceptions import ValidationError
from django.db.models import Model
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, path, reverse
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _

from masking.matching.ruleset import Ruleset
from masking.packs.loader import builtin_rules
from masking.rule import CREDENTIAL
from rules.authoring.validation import credentials_in
from rules.common.access import require
from rules.common.errors import Refused, ReleaseError
from rules.releases import live

PageView = TypeVar("PageView", bound=Callable[..., HttpResponse])


def page(name: str, permission: str, *, detail: bool = True) -> Callable[[PageView], PageView]:
    """Serves a method of a PagesAdmin as `admin:<app>_<model>_<name>`, to holders of `permission`.

    The method takes the request and, unless `detail` is false, the object.
    """

    def mark(view: PageView) -> PageView:
        view.route = (name, permission, detail)  # type: ignore[attr-defined]
        return view

    return mark


def url_of(target: Model | type[Model], name: str = "change") -> str:
    args = [quote(target.pk)] if isinstance(target, Model) else []
    return reverse(f"admin:{target._meta.app_label}_{target._meta.model_name}_{name}", args=args)


class ReasonForm(forms.Form):
    reason = forms.CharField(
        label=_("Reason"),
        max_length=1000,
        widget=forms.Textarea({"rows": 2, "class": "vLargeTextField", "autofocus": True}),
        help_text=_("Kept in the change log for good, so leave out personal data."),
    )

    def clean_reason(self) -> str:
        reason: str = self.cleaned_data["reason"]
        try:
            ruleset = live.current().ruleset
        except ReleaseError:  # A damaged release must not stop the publish that replaces it.
            ruleset = Ruleset([rule for rule in builtin_rules() if rule.data_class == CREDENTIAL])
        if credentials_in(reason, ruleset):
            raise ValidationError(_("This holds a credential. Take it out, and rotate it if it is real."))
        return reason


class OptionalReasonForm(ReasonForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["reason"].required = False


class PagesAdmin(admin.ModelAdmin):
    def get_urls(self) -> list[URLPattern]:
        urls = []
        for method, view in inspect.getmembers(type(self), lambda member: hasattr(member, "route")):
            name, permission, detail = view.route
            urls.append(
                path(
                    f"<path:object_id>/{name}/" if detail else f"{name}/",
                    self.admin_site.admin_view(self.guarded(getattr(self, method), permission)),
                    name=f"{self.opts.app_label}_{self.opts.model_name}_{name}",
                )
            )
        own = {url.name for url in urls}  # A page may stand in for a stock one, such as "change".
        return urls + [url for url in super().get_urls() if url.name not in own]

    def get_changelist_instance(self, request: HttpRequest) -> Any:
        _refuse_null(*(value for _name, values in request.GET.lists() for value in values))
        return super().get_changelist_instance(request)

    def get_object(self, request: HttpRequest, object_id: str, from_field: str | None = None) -> Any:
        _refuse_null(object_id)
        return super().get_object(request, object_id, from_field)

    def response_action(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        try:
            for key in request.POST.getlist(ACTION_CHECKBOX_NAME):
                self.opts.pk.clean(key, None)
        except ValidationError:  # The stock admin would put it in a query unchecked.
            raise Http404 from None
        return super().response_action(request, *args, **kwargs)

    def guarded(self, view: Callable[..., HttpResponse], permission: str) -> Callable[..., HttpResponse]:
        def guarded(request: HttpRequest, object_id: str | None = None) -> HttpResponse:
            require(request.user.has_perm(permission))
            objects = [self.get_object(request, unquote(object_id))] if object_id else []
            if None in objects:
                raise Http404
            try:
                return view(request, *objects)
            except ReleaseError:
                messages.error(
                    request, _("There is no release that can be read. An approver must publish one.")
                )
                return redirect("admin:index")

        return guarded

    def render(self, request: HttpRequest, template: str, title: object, **context: Any) -> TemplateResponse:
        """For templates that extend rules/page.html. Pass `original` to put an object in the breadcrumbs."""
        request.current_app = self.admin_site.name
        shared = self.admin_site.each_context(request) | {"opts": self.opts, "title": title}
        return TemplateResponse(request, template, shared | context)

    def confirm(
        self,
        request: HttpRequest,
        obj: Model | None,
        *,
        title: object,
        act: Callable[..., object],
        done: object,
        button: object = _("Confirm"),
        explanation: object = "",
        back: str = "",
        form_class: type[forms.Form] = ReasonForm,
        initial: dict[str, Any] | None = None,
        template: str = "rules/confirm.html",
        **context: Any,
    ) -> HttpResponse:
        """Asks for a reason, then calls `act(reason=...)`, with any other fields of `form_class`.

        If `act` raises Refused or ValidationError, the form shows why. Otherwise `done` is shown on `back`,
        which is the object's page unless given.
        """
        back = back or (url_of(obj) if obj else url_of(self.model, "changelist"))
        form = form_class(*posted(request), initial=initial)
        if form.is_valid() and attempt(form, lambda: act(**form.cleaned_data)):
            messages.success(request, str(done))
            return redirect(back)
        shown = {"original": obj, "form": form, "button": button, "explanation": explanation, "back": back}
        return self.render(request, template, title, **shown, **context)


class ReadOnlyAdmin(PagesAdmin):
    """Nothing changes through the stock forms or the stock delete, not even for a superuser."""

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False


class WorkflowAdmin(ReadOnlyAdmin):
    def changelist_view(
        self, request: HttpRequest, extra_context: dict[str, Any] | None = None
    ) -> HttpResponse:
        return super().changelist_view(request, {"title": capfirst(self.opts.verbose_name_plural)})


def _refuse_null(*values: str) -> None:
    """PostgreSQL fails a query that holds one."""
    if any("\0" in value for value in values):
        raise Http404


def posted(request: HttpRequest) -> tuple[Any, Any]:
    """A form's data and files."""
    return (request.POST, request.FILES) if request.method == "POST" else (None, None)


def attempt(form: forms.BaseForm, step: Callable[[], object]) -> bool:
    """Runs a workflow step, and puts a refusal on the form."""
    try:
        step()
    except (Refused, ValidationError) as refusal:
        field = getattr(refusal, "field", None)
        form.add_error(field if field in form.fields else None, ValidationError(refusal.messages))
        return False
    return True
