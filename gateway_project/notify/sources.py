"""Where notices come from: a signal for what people do, and a background job for the rest."""

import time
import uuid
from collections.abc import Iterator
from datetime import date, timedelta
from functools import lru_cache
from typing import Any

from django.conf import settings
from django.db.models import Exists, OuterRef, TextField, Value
from django.db.models.functions import Cast, Concat
from django.utils import timezone

from gateway_project.access.models import ApiKey
from gateway_project.audit import incidents
from gateway_project.audit.models import Incident, Summary
from gateway_project.audit.sealing import verification
from gateway_project.notify import outbox
from gateway_project.notify.kinds import NoticeKind
from gateway_project.notify.models import Notice
from rules.common import events
from rules.common.admin import url_of
from rules.inventory import permissions as inventory_permissions
from rules.inventory import reviews
from rules.inventory.models import SignOff

# A reminder goes out when this many days are left, or as soon as fewer are.
FIRST_REMINDER_DAYS, LAST_REMINDER_DAYS = 14, 3
KEEP = timedelta(days=30)  # Longer than anything stays new enough to be noticed a second time.
BATCH_INCIDENTS = 50
RECHECK_SECONDS = 600

_KINDS = {
    events.Kind.AWAITS_APPROVAL: NoticeKind.AWAITS_APPROVAL,
    events.Kind.REJECTED: NoticeKind.REJECTED,
    events.Kind.WEAKENED: NoticeKind.WEAKENED,
}


def note_event(event: events.Event, **_signal: Any) -> None:
    """Even in a command that has no webhook in its settings, since a worker may have one."""
    Notice.objects.create(
        occurrence=str(uuid.uuid4()),
        kind=_KINDS[event.kind],
        data={"object_kind": event.object_kind, "object_id": event.object_id, "actor_id": event.actor_id},
        path=event.url,
        permission=event.permission,
        user_ids=list(event.user_ids),
        actor_id=event.actor_id,
    )


def look_for_news() -> bool:
    """The background job. Returns whether more is waiting."""
    if not (settings.GATEWAY_WEBHOOK_URL or settings.EMAIL_HOST):
        return False
    found = [*_new_incidents(), *_expiring_keys(), *_expiring_sign_offs(), *_failed_verification()]
    unseen = _unseen({notice.occurrence for notice in found})
    if new := [notice for notice in found if notice.occurrence in unseen]:
        Notice.objects.bulk_create(new, ignore_conflicts=True)  # Another node may have seen them too.
    return outbox.address_notices() or len(new) >= BATCH_INCIDENTS


def forget_old_notices() -> None:
    if (old := Notice.objects.filter(time__lt=timezone.now() - KEEP)).exists():
        old.delete()


def _unseen(occurrences: set[str]) -> set[str]:
    return occurrences - set(
        Notice.objects.filter(occurrence__in=occurrences).values_list("occurrence", flat=True)
    )


def _new_incidents() -> Iterator[Notice]:
    noticed = Notice.objects.filter(occurrence=Concat(Value("incident "), Cast(OuterRef("pk"), TextField())))
    recent = Incident.objects.filter(closed_at=None, first_seen__gt=timezone.now() - outbox.GIVE_UP_AFTER)
    for incident in recent.exclude(Exists(noticed)).order_by("pk")[:BATCH_INCIDENTS]:
        yield Notice(
            occurrence=f"incident {incident.pk}",
            kind=NoticeKind.INCIDENT_OPENED,
            data={
                "incident_id": incident.pk,
                "rule_id": incident.rule_id,
                "caller": incident.caller,
                "entry_point": incident.entry_point,
                "request_id": incident.first_request_id,
            },
            path=url_of(incident),
            permission=incidents.CLOSE,
        )


def _expiring_keys() -> Iterator[Notice]:
    soon = ApiKey.objects.active().filter(expires_at__date__lte=_horizon())
    for key in soon.select_related("account"):
        last_day = timezone.localdate(key.expires_at)
        yield Notice(
            occurrence=f"key {key.pk} {_reminder(last_day)}",
            kind=NoticeKind.KEY_EXPIRING,
            data={"key_id": key.pk, "caller": key.account.name, "expires_on": last_day.isoformat()},
            path=url_of(key),
            permission="access.add_apikey",
            user_ids=[key.created_by_id],
        )


def _expiring_sign_offs() -> Iterator[Notice]:
    ending = SignOff.objects.filter(valid_until__range=(timezone.localdate(), _horizon()))
    if not (unseen := _unseen({_sign_off_occurrence(sign_off) for sign_off in ending})):
        return
    for sign_off in _sign_offs_that_hold(frozenset(unseen), time.time() // RECHECK_SECONDS):
        yield Notice(
            occurrence=_sign_off_occurrence(sign_off),
            kind=NoticeKind.SIGN_OFF_EXPIRING,
            data={"entry_point": sign_off.entry_point.slug, "expires_on": sign_off.valid_until.isoformat()},
            path=url_of(sign_off.entry_point, "summary"),
            permission=inventory_permissions.SIGN_OFF,
            user_ids=[sign_off.reviewer_id],
        )


@lru_cache(maxsize=1)
def _sign_offs_that_hold(*_cache_key: object) -> list[SignOff]:
    """It reads the whole inventory, which a sign-off that was replaced must not cause every few seconds."""
    return reviews.expiring_sign_offs(FIRST_REMINDER_DAYS)


def _sign_off_occurrence(sign_off: SignOff) -> str:
    return f"sign-off {sign_off.pk} {_reminder(sign_off.valid_until)}"


def _failed_verification() -> Iterator[Notice]:
    verdict = verification.latest()
    if verdict and verdict.fault_count and not verdict.is_stale:
        yield Notice(
            occurrence=f"verification {verdict.time.isoformat()}",
            kind=NoticeKind.VERIFICATION_FAILED,
            data={"faults": verdict.fault_count},
            path=f"{url_of(Summary, 'changelist')}#evidence",
            permission="audit.view_summary",
        )


def _horizon() -> date:
    return timezone.localdate() + timedelta(days=FIRST_REMINDER_DAYS)


def _reminder(last_day: date) -> str:
    """Names the reminder that is due, so that each is sent once."""
    days_left = (last_day - timezone.localdate()).days
    return f"{last_day} {LAST_REMINDER_DAYS if days_left <= LAST_REMINDER_DAYS else FIRST_REMINDER_DAYS}"
