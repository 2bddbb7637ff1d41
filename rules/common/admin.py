"""The base classes of every admin in the project, and the helpers that their pages use."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from django import forms
from django.contrib import admin, messages
from django.contrib.admin.helpers import ACTION_CHECKBOX_NAME
from django.contrib.admin.utils import quote, unquote
from django.contrib.admin.views.main import SEARCH_VAR
from django.core.exceptions import ValidationError
from django.db.models import Model
from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, path, reverse
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _

from rules.common.access import require_permission
from rules.common.credentials import CredentialTyped, holds_credential
from rules.common.errors import Refused, ReleaseError
from rules.common.pages import binding, expiry
from rules.common.pages.safeguards import safeguarded

PageView = TypeVar("PageView", bound=Callable[..., HttpResponse])
MAX_SEARCH_LENGTH = 1000


@dataclass(frozen=True)
class Route:
    name: str
    permission: str
    detail: bool
    keep: expiry.Keep | None


def page(
    name: str, permission: str, *, detail: bool = True, keep: expiry.Keep | None = None
) -> Callable[[PageView], PageView]:
    """Serves a method of a PagesAdmin as `admin:<app>_<model>_<name>`, to holders of `permission`.

    The method takes the request and, unless `detail` is false, the object. A search can outlast an expired
    session: `keep` turns its POST into JSON that is safe to store, and the method gets that last.
    """

    def mark(view: PageView) -> PageView:
        view.route = Route(name, permission, detail, keep)  # type: ignore[attr-defined]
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


class OptionalReasonForm(ReasonForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["reason"].required = False


class ReadFirstForm(OptionalReasonForm):
    """For the foot of a page, where a focused field would scroll past what is to be read."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["reason"].widget.attrs["autofocus"] = False


class PagesAdmin(admin.ModelAdmin):
    """Serves the methods marked with `page`, and puts the safeguards of rules.common.pages on every page."""

    @property
    def urls(self) -> list[URLPattern]:
        urls = self.get_urls()
        if self.search_fields:
            find = Route("find", "", detail=False, keep=self._search_query)
            urls.insert(0, self._url(find, self._find))
        for url in urls:
            url.callback = safeguarded(url.callback)
        return urls

    def get_urls(self) -> list[URLPattern]:
        marked = inspect.getmembers(type(self), lambda member: hasattr(member, "route"))
        urls = [self._url(view.route, getattr(self, method)) for method, view in marked]
        own = {url.name for url in urls}  # A page may stand in for a stock one, such as "change".
        return urls + [url for url in super().get_urls() if url.name not in own]

    def _url(self, route: Route, view: Callable[..., HttpResponse]) -> URLPattern:
        return path(
            f"<path:object_id>/{route.name}/" if route.detail else f"{route.name}/",
            self.admin_site.admin_view(self.guarded(view, route.permission, route.keep)),
            name=f"{self.opts.app_label}_{self.opts.model_name}_{route.name}",
        )

    def guarded(
        self, view: Callable[..., HttpResponse], permission: str, keep: expiry.Keep | None = None
    ) -> Callable[..., HttpResponse]:
        def guarded(request: HttpRequest, object_id: str | None = None) -> HttpResponse:
            if permission:
                require_permission(request.user, permission)
            arguments = [self.get_object(request, unquote(object_id))] if object_id else []
            if None in arguments:
                raise Http404
            if keep:
                arguments.append(expiry.kept(request, keep))
            try:
                return view(request, *arguments)
            except ReleaseError:
                messages.error(
                    request, _("There is no release that can be read. An approver must publish one.")
                )
            except Refused as refusal:  # Before there was a form to show it on.
                messages.error(request, str(refusal))
            return redirect("admin:index")

        vars(guarded).update(permission=permission, keep=keep)
        return guarded

    def clean_search(self, term: str) -> str:
        """A subclass can make a secret harmless here, before the term is checked and put in the URL."""
        return term

    def _search_query(self, request: HttpRequest) -> str | bool:
        """The search box posts, and only a term that holds no credential becomes a query string."""
        term = self.clean_search(request.POST.get(SEARCH_VAR, "")[:MAX_SEARCH_LENGTH])
        query = QueryDict(request.POST.get("filters", "")[:MAX_SEARCH_LENGTH], mutable=True)
        query[SEARCH_VAR] = term
        return not holds_credential(term) and query.urlencode()

    def _find(self, request: HttpRequest, query: str | bool | None) -> HttpResponse:
        if query is False:
            messages.error(
                request, _("That is a credential, so no search was made. Rotate it if it is real.")
            )
        return redirect(url_of(self.model, "changelist") + (f"?{query}" if query else ""))

    def get_changelist_instance(self, request: HttpRequest) -> Any:
        _refuse_null(*(value for _name, values in request.GET.lists() for value in values))
        return super().get_changelist_instance(request)

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        title = {"title": capfirst(self.opts.verbose_name_plural)}
        return super().changelist_view(request, title | (extra_context or {}))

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
        shown: object = None,
        button: object = _("Confirm"),
        explanation: object = "",
        back: str = "",
        form_class: type[forms.Form] = ReasonForm,
        initial: dict[str, Any] | None = None,
        template: str = "rules/confirm.html",
        **context: Any,
    ) -> HttpResponse:
        """Asks for a reason, then calls `act(reason=...)`, with any other fields of `form_class`.

        `shown` is the facts that the page lists, as JSON. If they have changed when the form comes back, or
        `act` raises Refused or ValidationError, the form shows why. Otherwise `done` is shown on `back`,
        which is the object's page unless given.
        """
        back = back or (url_of(obj) if obj else url_of(self.model, "changelist"))
        form = form_class(*posted(request), initial=initial)
        if shown is not None:
            binding.bind(form, shown)
        if form.is_valid() and attempt(form, lambda: act(**form.cleaned_data)):
            messages.success(request, str(done))
            return redirect(back)
        context |= {"original": obj, "form": form, "button": button, "explanation": explanation, "back": back}
        return self.render(request, template, title, **context)


class ReadOnlyAdmin(PagesAdmin):
    """Nothing changes through the stock forms or the stock delete, not even for a superuser."""

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False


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
        show_refusal(form, refusal)
        return False
    return True


def show_refusal(form: forms.BaseForm, refusal: Refused | ValidationError) -> None:
    names = [getattr(refusal, "field", None)]
    if isinstance(refusal, CredentialTyped):
        names = [name for name, value in form.cleaned_data.items() if refusal.holds(str(value))]
    for name in [name for name in names if name in form.fields] or [None]:
        form.add_error(name, ValidationError(refusal.messages))
