"""Who gets each notice, which node sends it, and when it is tried again."""

from datetime import timedelta

from django.conf import settings
from django.contrib.auth.backends import ModelBackend
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from gateway_project.logs import log_event
from gateway_project.notify.models import Delivery, Notice

# Longer than one attempt can take. A node that is killed while it sends delays that delivery by this much.
CLAIM = timedelta(minutes=2)
RETRY_SECONDS = (5, 15, 60, 300, 900, 1800, 3600)  # The last one repeats.
GIVE_UP_AFTER = timedelta(days=3)
BATCH_NOTICES = 50


def address_notices() -> bool:
    """Makes the deliveries of new notices. Returns whether more are waiting."""
    new = Notice.objects.filter(addressed=False, time__gt=timezone.now() - GIVE_UP_AFTER)
    notices = list(new.order_by("id")[:BATCH_NOTICES])
    for notice in notices:
        user_ids: list[int | None] = [None] if settings.GATEWAY_WEBHOOK_URL else []
        if settings.EMAIL_HOST:
            user_ids += _people_concerned(notice)
        with transaction.atomic():
            if new.filter(pk=notice.pk).update(addressed=True):  # Unless another node was first.
                Delivery.objects.bulk_create(Delivery(notice=notice, user_id=pk) for pk in user_ids)
    return len(notices) == BATCH_NOTICES


def reachable_people() -> QuerySet[User]:
    return User.objects.filter(is_active=True).exclude(email="")


def _people_concerned(notice: Notice) -> list[int]:
    """Superusers hold every permission, so they hear only of what would otherwise reach nobody."""
    others = reachable_people().exclude(pk=notice.actor_id or 0)
    people = list(others.filter(pk__in=notice.user_ids))
    if notice.permission:
        holders = ModelBackend().with_perm(notice.permission, include_superusers=False)
        people += others.filter(pk__in=holders) or others.filter(is_superuser=True)
    return sorted({person.pk for person in people})


def claim(*, webhook: bool, limit: int) -> list[Delivery]:
    """Deliveries that are due, and that no other node will take until CLAIM has passed."""
    now = timezone.now()
    due = Delivery.objects.filter(user_id__isnull=webhook, due__lte=now)
    # Those not yet tried go first, so that a backlog of failures delays no news.
    candidates = list(due.select_related("notice").order_by("attempts", "id")[:limit])
    return [delivery for delivery in candidates if due.filter(pk=delivery.pk).update(due=now + CLAIM)]


def settle(delivery: Delivery, failure: str | None) -> None:
    """`failure` is a word of ours, such as a status or an exception's class. None means that it arrived."""
    row, now = Delivery.objects.filter(pk=delivery.pk), timezone.now()
    if failure is None:
        row.delete()
        return
    giving_up = now - delivery.notice.time > GIVE_UP_AFTER
    log_event(
        "notice_abandoned" if giving_up else "notice_failed",
        notice=delivery.notice.pk,
        channel="email" if delivery.user_id else "webhook",
        attempt=delivery.attempts + 1,
        failure=failure,
    )
    if giving_up:
        row.delete()
    else:
        wait = RETRY_SECONDS[min(delivery.attempts, len(RETRY_SECONDS) - 1)]
        row.update(attempts=delivery.attempts + 1, due=now + timedelta(seconds=wait))
