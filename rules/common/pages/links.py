"""Keeps from each reader the links that they may not open."""

import re
from html import unescape
from urllib.parse import unquote, urlsplit

from django.apps import apps
from django.contrib import admin
from django.db.models import Model
from django.http import HttpRequest
from django.urls import Resolver404, ResolverMatch, resolve

# What each of the stock admin's pages lets a person do.
_STOCK_VERBS = {"changelist": "view", "change": "view", "history": "view", "add": "add", "delete": "delete"}
# Text that people typed is escaped by now, so this can only match markup of our own.
_LINK = re.compile(r'<a\b(?P<attributes>[^>]*?\bhref="(?P<url>/[^"]*)"[^>]*)>(?P<text>.*?)</a>', re.DOTALL)
_LOOKS_LIKE_A_BUTTON = re.compile(
    r'\bclass="[^"]*\b(?:button|addlink|deletelink|related-widget-wrapper-link)\b'
)


def permission_for(match: ResolverMatch) -> str:
    """The permission that a page asks for, or nothing if it is not a model's page."""
    if permission := getattr(match.func, "permission", ""):
        return permission
    model, verb = _stock_page(match)
    return f"{model._meta.app_label}.{verb}_{model._meta.model_name}" if model else ""


def may_open(request: HttpRequest, url: str) -> bool:
    """Judged by the kind of page. A page that also depends on its object is for the template to leave out."""
    try:
        match = resolve(unquote(urlsplit(url).path))
    except Resolver404:
        return True
    if match.url_name == "app_list":
        return bool(admin.site.get_app_list(request, match.kwargs["app_label"]))
    if permission := getattr(match.func, "permission", ""):
        return request.user.has_perm(permission)
    model, verb = _stock_page(match)
    return not model or bool(admin.site.get_model_admin(model).get_model_perms(request).get(verb))


def without_closed_links(request: HttpRequest, html: str) -> str:
    """A link that the reader may not open becomes its text, and such a button goes."""
    verdicts: dict[str, bool] = {}

    def shown(link: re.Match[str]) -> str:
        kind_of_page = re.sub(r"(?<=/)\d+(?=/)|[?#].*", "", link["url"])
        if kind_of_page not in verdicts:
            verdicts[kind_of_page] = may_open(request, unescape(link["url"]))
        if verdicts[kind_of_page]:
            return link[0]
        return "" if _LOOKS_LIKE_A_BUTTON.search(link["attributes"]) else link["text"]

    return _LINK.sub(shown, html)


def _stock_page(match: ResolverMatch) -> tuple[type[Model] | None, str]:
    try:
        app_label, model_name, page = (match.url_name or "").split("_", 2)
        return apps.get_model(app_label, model_name), _STOCK_VERBS[page]
    except (ValueError, LookupError):
        return None, ""
