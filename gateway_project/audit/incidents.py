from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext, gettext_noop

from gateway_project.audit.models import Incident
from rules.common import changelog
from rules.common.access import Actor, require
from rules.common.errors import Refused

CLOSE = "audit.close_incident"


@transaction.atomic
def close(user: Actor, incident: Incident, note: str) -> None:
    """The next blocked request from the same source opens a new incident."""
    require(user.has_perm(CLOSE))
    still_open = Incident.objects.filter(pk=incident.pk, closed_at=None)
    if not still_open.update(closed_at=timezone.now(), closed_by=user.get_username(), note=note):
        raise Refused(gettext("Someone has closed this incident already."))
    changelog.record(user, incident, gettext_noop("closed"), note, after={"blocked requests": incident.count})
