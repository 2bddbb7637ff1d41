"""The template tags and filters that the admin's pages share."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

from django import template
from django.contrib.admin.views.main import SEARCH_VAR, ChangeList
from django.contrib.auth.models import User
from django.core.exceptions import DisallowedHost
from django.utils.html import format_html, format_html_join
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _

from rules.authoring import builtin, packs, wording
from rules.common import access, admin, home
from rules.common.pages import links
from rules.inventory.models import DataClass
from rules.models import Release, RuleVersion, State
from rules.models.reviewed import Reviewed

register = template.Library()
register.filter(admin.url_of)
register.filter("described", wording.description)

_TONES: dict[str, str] = {State.SUBMITTED: "warn", State.REJECTED: "bad"}


@register.simple_tag(takes_context=True)
def home_page(context: template.RequestContext) -> dict[str, Any]:
    items = [item for item in home.items(context.request) if links.may_open(context.request, item.url)]
    return {
        "waiting": [item for item in items if not item.attention],
        "attention": [item for item in items if item.attention],
        "release": Release.objects.defer("content", "changes").first(),
    }


@register.simple_tag(takes_context=True)
def class_name(context: template.Context, code: str) -> str:
    """A data class in words. The names are read once for each page."""
    page = context.dicts[0]
    if "class names" not in page:
        page["class names"] = DataClass.names()
    return page["class names"].get(code, code)  # type: ignore[no-any-return]


@register.simple_tag(takes_context=True)
def who_may_open(context: template.RequestContext) -> str:
    """For the 403 page, when the view gave no reason."""
    match = context.request.resolver_match
    permission = links.permission_for(match) if match else ""
    if permission and not context.request.user.has_perm(permission):
        return access.who_can(permission)
    return _("This step is not open to you here. It may be somebody else's, or one that nobody can take.")


@register.filter
def search_filters(changelist: ChangeList) -> str:
    return changelist.get_query_string({SEARCH_VAR: None}).removeprefix("?")


@register.filter
def who(user: User | None) -> str:
    return user.get_username() if user else _("The gateway")


@register.filter
def why(reason: str) -> str:
    ours = {builtin.REASON: _("Built-in rules of the installed package"), packs.REASON: _("Imported")}
    return ours.get(reason, reason)


@register.filter
def status(version: RuleVersion) -> SafeString:
    if version.rule.live_id == version.pk:
        tone, label = "good", _("Live")
    elif version.awaits_release:
        tone, label = "warn", _("Approved, not yet published")
    elif version.state == State.APPROVED:
        tone, label = "", _("Approved, not live")
    else:
        tone, label = _TONES.get(version.state, ""), version.get_state_display()
    if version.retires:
        label = _("Retirement: %(state)s") % {"state": label}
    return _badge(tone, label)


@register.filter
def review_status(change: Reviewed) -> SafeString:
    if getattr(change, "awaits_release", False):
        return _badge("warn", _("Approved, not yet published"))
    return _badge(_TONES.get(change.state, ""), change.get_state_display())


def _badge(tone: str, label: str) -> SafeString:
    return format_html('<span class="badge {}">{}</span>', tone, label)


@register.filter
def share(part: int, whole: int) -> str:
    if not whole:
        return "–"
    # Rounded down, so that one miss in thousands never reads as 100%.
    return format_html(
        '{}% <span class="quiet">({}/{})</span>', f"{part * 1000 // whole / 10:g}", part, whole
    )


@register.filter
def highlight(text: str, spans: Iterable[Sequence[Any]]) -> SafeString:
    """Spans are in order, as (start, end) or (start, end, label)."""
    pieces, position = [], 0
    for start, end, *label in spans:
        pieces.append((text[position:start], "".join(label), text[start:end]))
        position = end
    return format_html("{}{}", format_html_join("", '{}<mark title="{}">{}</mark>', pieces), text[position:])


@register.simple_tag(takes_context=True)
def previous_page(context: template.Context) -> str:
    """The page of ours that led to an error page. A 500 page is rendered without its request."""
    request = context.get("request")
    with suppress(DisallowedHost):  # That may be the very error.
        url = request.headers.get("Referer", "") if request else ""
        if request and url_has_allowed_host_and_scheme(url, request.get_host()):
            return str(url)
    return ""
