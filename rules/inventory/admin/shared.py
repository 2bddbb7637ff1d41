"""What the inventory's admin pages share: selecting rows, and saying what an edit did."""

from collections.abc import Iterator
from typing import TypeVar

from django.contrib import messages
from django.db.models import Model, QuerySet
from django.http import Http404, HttpRequest, HttpResponseRedirect
from django.utils.translation import gettext as _

from rules.common.admin import url_of
from rules.inventory.editing import MAX_AT_ONCE, Outcome

AnyModel = TypeVar("AnyModel", bound=Model)


class OutcomeMessage:
    """Stands in for “Saved.” on a confirmation, since what an edit did is only known once it is made."""

    def __init__(self, outcome: Outcome | None = None) -> None:
        self.outcome = outcome or Outcome()

    def __str__(self) -> str:
        return " ".join(self._sentences()) or _("Nothing changed.")

    def _sentences(self) -> Iterator[str]:
        outcome = self.outcome
        if outcome.applied or outcome.added:
            yield _("Saved.")
        if any(change.is_setting for change in outcome.applied):
            yield _("Traffic follows the change once an approver publishes a release.")
        if outcome.proposed:
            text = _("Changes that weaken protection wait for a second person: %(count)d.")
            yield text % {"count": len(outcome.proposed)}
        if outcome.withdrawn:
            yield _("Proposals withdrawn: %(count)d.") % {"count": len(outcome.withdrawn)}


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
