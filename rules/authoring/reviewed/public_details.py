"""The company's own hotlines, addresses and brand names, which no rule masks."""

from collections.abc import Sequence

from django.utils.translation import gettext as _

from masking.placeholders import in_namespace
from rules.authoring import publishing
from rules.authoring.reviewed import decisions
from rules.common.access import Actor, require_permission
from rules.common.errors import Refused
from rules.common.locking import exclusive
from rules.models import DetailsChange, Release
from rules.releases import plans

VIEW = "rules.view_detailschange"
PROPOSE = "rules.add_detailschange"
MAX_DETAILS = 5000
MAX_LENGTH = 300
_FIELD = "details"


def as_approved() -> tuple[str, ...]:
    """The list that the next release would hold."""
    return plans.public_details_in(Release.objects.first(), publishing.approved_details_changes())


def propose(user: Actor, seen: Sequence[str], details: Sequence[str], reason: str) -> DetailsChange:
    """Keeps only how `details` differs from the list that its author saw: no colleague's edit is undone."""
    require_permission(user, PROPOSE)
    added, removed = sorted({*details} - {*seen}), sorted({*seen} - {*details})
    if not added and not removed:
        raise Refused(_("The list is the same as before. Add or remove a line."), field=_FIELD)
    if added and len(details) > MAX_DETAILS:
        raise Refused(_("Use at most %(limit)s lines.") % {"limit": MAX_DETAILS}, field=_FIELD)
    for number, detail in enumerate(details, 1):
        if problem := _problem(detail):
            message = _("Line %(number)s: %(problem)s") % {"number": number, "problem": problem}
            raise Refused(message, field=_FIELD)
    change = DetailsChange(added=added, removed=removed, reason=reason)
    with exclusive():
        decisions.ask(user, change, {"added": added, "removed": removed})
    return change


def approve(user: Actor, change: DetailsChange, reason: str = "") -> None:
    with exclusive():
        decisions.approve(user, change, reason)


def _problem(detail: str) -> str:
    if len(detail) > MAX_LENGTH:
        return _("Use at most %(limit)s characters.") % {"limit": MAX_LENGTH}
    if sum(character.isalnum() for character in detail) < 2:
        return _("Write one whole value, such as a phone number, an address or a name.")
    if in_namespace(detail):
        return _("It holds a placeholder, which could give away a mapping. Take it out.")
    return ""
