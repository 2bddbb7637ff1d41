"""A reviewer vouches for one revision of an entry point, as the live release serves it."""

from datetime import date, timedelta
from typing import Any, cast

from django.conf import settings
from django.contrib.auth.models import User
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from rules.common import changelog
from rules.common.access import Actor, require_permission
from rules.common.errors import Refused
from rules.common.locking import exclusive
from rules.inventory import permissions, providers
from rules.inventory.editing import require_revision
from rules.inventory.gaps import is_reviewed, obstacles_to_review
from rules.inventory.models import EntryPoint, SignOff
from rules.inventory.overview import Row, overview


def latest_expiry() -> date:
    return timezone.localdate() + timedelta(days=settings.INVENTORY_REVIEW_DAYS)


def vouched_for(row: Row) -> dict[str, Any]:
    """What a sign-off records, because it can change though nobody edits the entry point."""
    return {
        "protected": [cell.code for cell in row.cells if cell.is_protected],
        "undetected": [cell.code for cell in row.cells if not cell.detectors and not cell.is_fixed],
        "providers": providers.hosts(row.point.providers),
    }


def sign_off(user: Actor, row: Row, valid_until: date, reason: str) -> SignOff:
    """Signs off `row` as the reviewer saw it. Whatever has changed since then makes the sign-off stale."""
    require_permission(user, permissions.SIGN_OFF)
    if not timezone.localdate() <= valid_until <= latest_expiry():
        text = _("Choose a day from today to %(day)s.") % {"day": latest_expiry()}
        raise Refused(text, field="valid_until")
    if not row.point.enabled:
        raise Refused(_("This entry point is switched off, so it needs no review."))
    if obstacles_to_review(row):
        raise Refused(_("Close the gaps first."))
    point, recorded = row.point, {"valid_until": valid_until, **vouched_for(row)}
    with exclusive():
        require_revision(EntryPoint.objects.get(pk=point.pk), point.revision)
        changelog.record(user, point, gettext_noop("signed off"), reason, None, recorded)
        return point.sign_offs.create(
            revision=point.revision, reviewer=cast(User, user), note=reason, **recorded
        )


def expiring_sign_offs(days: int) -> list[SignOff]:
    """The sign-offs that hold today, and whose last day is at most `days` away. The soonest comes first."""
    limit = timezone.localdate() + timedelta(days=days)
    rows = (row for row in overview().rows if row.point.enabled and is_reviewed(row))
    keys = [row.sign_off.pk for row in rows if row.sign_off and row.sign_off.valid_until <= limit]
    return list(
        SignOff.objects.filter(pk__in=keys).select_related("entry_point").order_by("valid_until", "pk")
    )
