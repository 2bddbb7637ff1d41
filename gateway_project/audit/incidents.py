"""Which requests belong to an incident, and closing one. The writer opens them."""

from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext, gettext_noop

from gateway_project.audit.models import Incident, Request
from rules.common import changelog
from rules.common.access import Actor, require_permission
from rules.common.errors import Refused
from rules.common.pages.binding import changed_meanwhile

CLOSE = "audit.close_incident"


def while_open(incident: Incident) -> Q:
    """The refused requests from its source while it was open. Those on which its rule fired are its own.

    Times alone can't tell two incidents apart, since a request that began earlier may be written later.
    """
    ends = Request.objects.filter(request_id__in=[incident.first_request_id, incident.last_request_id])
    row_ids = dict(ends.values_list("request_id", "id"))
    condition = Q(
        caller=incident.caller,
        entry_point=incident.entry_point,
        tenant=incident.tenant,
        error__gt="",
        time__range=(incident.first_seen, incident.last_seen),
    )
    for lookup, request_id in ("id__gte", incident.first_request_id), ("id__lte", incident.last_request_id):
        if request_id in row_ids:  # Unless it has been purged.
            condition &= Q((lookup, row_ids[request_id]))
    return condition


def incidents_of(row: Request) -> list[Incident]:
    candidates = Incident.objects.filter(
        rule_id__in=[hit.rule_id for hit in row.hits],
        caller=row.caller,
        first_seen__lte=row.time,
        last_seen__gte=row.time,
    )
    itself = Request.objects.filter(pk=row.pk)
    return [incident for incident in candidates if itself.filter(while_open(incident)).exists()]


@transaction.atomic
def close(user: Actor, incident: Incident, note: str) -> None:
    """Refuses if a request has joined since `incident` was read. The next one opens a new incident."""
    require_permission(user, CLOSE)
    still_open = Incident.objects.filter(pk=incident.pk, closed_at=None)
    as_read = still_open.filter(count=incident.count)
    if not as_read.update(closed_at=timezone.now(), closed_by=user.get_username(), note=note):
        closed = gettext("Someone has closed this incident already.")
        raise Refused(changed_meanwhile() if still_open.exists() else closed)
    changelog.record(user, incident, gettext_noop("closed"), note, after={"blocked requests": incident.count})
