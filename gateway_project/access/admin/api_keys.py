from collections.abc import Iterator
from datetime import timedelta
from functools import partial
from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from gateway_project.access import keys
from gateway_project.access.admin.issue_form import IssueForm
from gateway_project.access.models import ApiKey, Reveal
from rules.common import home
from rules.common.access import require_permission
from rules.common.admin import ReadOnlyAdmin, attempt, page, posted, url_of

EXPIRY_NOTICE = timedelta(days=14)


class KeyStateFilter(admin.SimpleListFilter):
    title = _("state")
    parameter_name = "state"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return [("active", _("Active")), ("ended", _("Expired or revoked"))]

    def queryset(self, request: HttpRequest, queryset: Any) -> Any:
        active = queryset.active()
        return {"active": active, "ended": queryset.exclude(pk__in=active)}.get(self.value() or "", queryset)


class RevealFilter(admin.SimpleListFilter):
    """A key that has ended holds nothing, whatever it was once granted."""

    title = "pii:reveal"
    parameter_name = "reveal__exact"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return Reveal.choices

    def queryset(self, request: HttpRequest, queryset: Any) -> Any:
        return queryset.active().filter(reveal=self.value()) if self.value() else queryset


@admin.register(ApiKey)
class ApiKeyAdmin(ReadOnlyAdmin):
    list_display = ["label", "account", "state", "reveal_now", "last_day", "last_used"]
    list_filter = [KeyStateFilter, RevealFilter, "account__entry_point"]
    list_select_related = ["account"]
    search_fields = ["label", "account__name"]
    search_help_text = _("Search by caller, or by the first 14 characters of a key.")
    fields = [
        "account",
        "entry_point",
        "state",
        "reveal_now",
        "reason",
        "created_by",
        "created_at",
        "approved_by",
        "approved_at",
        "expires_at",
        "revoked_at",
        "last_used_at",
    ]
    change_form_template = "access/key.html"
    actions = None

    @admin.display(description=_("entry point"))
    def entry_point(self, key: ApiKey) -> str:
        return key.account.entry_point.slug

    @admin.display(description=_("state"))
    def state(self, key: ApiKey) -> str:
        return key.state

    @admin.display(description="pii:reveal", ordering="reveal")
    def reveal_now(self, key: ApiKey) -> str:
        return key.reveal_state

    @admin.display(description=_("Valid through"), ordering="expires_at")
    def last_day(self, key: ApiKey) -> str | None:
        return f"{timezone.localtime(key.expires_at):%Y-%m-%d}" if key.expires_at else None

    @admin.display(description=_("last used"), ordering="last_used_at")
    def last_used(self, key: ApiKey) -> str | None:
        return f"{timezone.localtime(key.last_used_at):%Y-%m-%d %H:%M}" if key.last_used_at else None

    def clean_search(self, term: str) -> str:
        return keys.cut_to_labels(term).strip("… ")

    def has_add_permission(self, request: HttpRequest) -> bool:
        return request.user.has_perm(keys.ISSUE)

    def add_view(self, request: HttpRequest, form_url: str = "", extra_context: Any = None) -> HttpResponse:
        """Answers the POST with the key itself: a redirect would need it kept in a session or a cookie."""
        require_permission(request.user, keys.ISSUE)
        form = IssueForm(*posted(request), initial={"account": request.GET.get("account")})
        made: dict[str, Any] = {}

        def issue() -> None:
            data = form.cleaned_data
            made["original"], made["secret"] = keys.issue(
                request.user,
                data["account"],
                data["reason"],
                reveal=data["reveal"],
                expires_at=data["last_day"],
                form_nonce=data["nonce"],
            )

        if form.is_valid() and attempt(form, issue):
            return self.render(request, "access/issued.html", _("Copy the new key"), **made)
        shown = {"form": form, "button": _("Make the key"), "back": url_of(ApiKey, "changelist")}
        return self.render(request, "rules/confirm.html", _("Make a key"), **shown)

    @page("approve", keys.APPROVE)
    def approve(self, request: HttpRequest, key: ApiKey) -> HttpResponse:
        return self.confirm(
            request,
            key,
            title=_("Grant pii:reveal"),
            explanation=_("Whoever holds this key will get drafts with the raw values restored."),
            button=_("Grant pii:reveal"),
            act=partial(keys.grant_reveal, request.user, key),
            done=_("The key holds pii:reveal."),
            template="access/confirm.html",
        )

    @page("deny", keys.REVOKE)
    def deny(self, request: HttpRequest, key: ApiKey) -> HttpResponse:
        return self.confirm(
            request,
            key,
            title=_("Deny pii:reveal"),
            explanation=_("The key goes on working, and gets masked drafts from now on."),
            button=_("Deny pii:reveal"),
            act=partial(keys.deny_reveal, request.user, key),
            done=_("The key gets masked drafts only."),
            template="access/confirm.html",
        )

    @page("revoke", keys.REVOKE)
    def revoke(self, request: HttpRequest, key: ApiKey) -> HttpResponse:
        return self.confirm(
            request,
            key,
            title=_("Revoke the key"),
            explanation=_("Every worker refuses the key within 2 seconds. This can't be undone."),
            button=_("Revoke the key"),
            act=partial(keys.revoke, request.user, key),
            done=_("The key is revoked."),
            template="access/confirm.html",
        )


@home.register
def waiting(request: HttpRequest) -> Iterator[home.Item]:
    active = ApiKey.objects.active().select_related("account")
    if request.user.has_perm(keys.APPROVE):
        for key in active.filter(reveal=Reveal.REQUESTED).exclude(created_by_id=request.user.pk):
            text = gettext("Decide on pii:reveal for key %(key)s of %(caller)s")
            yield home.Item(text % {"key": key, "caller": key.account}, url_of(key))
    if request.user.has_perm(keys.ISSUE):
        for key in active.filter(expires_at__lt=timezone.now() + EXPIRY_NOTICE):
            text = gettext("Key %(key)s of %(caller)s expires on %(day)s")
            values = {"key": key, "caller": key.account, "day": timezone.localdate(key.expires_at)}
            yield home.Item(text % values, url_of(key), attention=True)
