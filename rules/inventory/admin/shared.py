from typing import TypeVar

from django.contrib import messages
from django.db.models import Model, QuerySet
from django.http import Http404, HttpRequest, HttpResponseRedirect
from django.utils.translation import gettext as _

from rules.common.admin import ReadOnlyAdmin, url_of
from rules.inventory.editing import MAX_AT_ONCE, Outcome

AnyModel = TypeVar("AnyModel", bound=Model)


class InventoryAdmin(ReadOnlyAdmin):
    """Nothing is added, changed or deleted the stock way unless a subclass says so."""

    class Media:
        css = {"all": ["inventory/inventory.css"]}


def report(request: HttpRequest, outcome: Outcome) -> None:
    if any(change.is_setting for change in outcome.applied):
        messages.info(request, _("Traffic follows the change once an approver publishes a release."))
    if outcome.proposed:
        text = _("Changes that weaken protection wait for a second person: %(count)d.")
        messages.warning(request, text % {"count": len(outcome.proposed)})


def ask_about(request: HttpRequest, queryset: QuerySet, name: str) -> HttpResponseRedirect:
    """A bulk action only leads to a page, which checks the permission and asks for a reason."""
    if queryset.count() > MAX_AT_ONCE:
        messages.error(request, _("Select at most %(limit)d at a time.") % {"limit": MAX_AT_ONCE})
        return HttpResponseRedirect(request.get_full_path())
    keys = ",".join(map(str, queryset.values_list("pk", flat=True)))
    return HttpResponseRedirect(f"{url_of(queryset.model, name)}?ids={keys}")


def selection(request: HttpRequest, queryset: QuerySet[AnyModel]) -> list[AnyModel]:
    keys = [key for key in request.GET.get("ids", "").split(",") if key.isdecimal() and len(key) < 10]
    if len(keys) <= MAX_AT_ONCE and (selected := list(queryset.filter(pk__in=keys))):
        return selected
    raise Http404
