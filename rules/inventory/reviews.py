"""A reviewer vouches for one revision of an entry point, as the live release serves it."""

from datetime import date, timedelta
from typing import cast

from django.conf import settings
from django.contrib.auth.models import User
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from rules.common import changelog
from rules.common.access import Actor, require
from rules.common.errors import Refused
from rules.common.locking import exclusive
from rules.inventory import permissions, providers
from rules.inventory.editing import require_revision
from rules.inventory.gaps import obstacles_to_review
from rules.inventory.models import EntryPoint, SignOff
from rules.inventory.overview import row_of


def latest_expiry() -> date:
    return timezone.localdate() + timedelta(days=settings.INVENTORY_REVIEW_DAYS)


def sign_off(user: Actor, point: EntryPoint, revision: int, valid_until: date, reason: str) -> SignOff:
    require(user.has_perm(permissions.SIGN_OFF))
    if not timezone.localdate() <= valid_until <= latest_expiry():
        raise Refused(
            _("Choose a day from today to %(day)s.") % {"day": latest_expiry()}, field="valid_until"
        )
    # No lock while reading: an edit that slips in has a later revision, and so voids this sign-off.
    row = row_of(point)
    require_revision(row.point, revision)
    if not row.point.enabled:
        raise Refused(_("This entry point is switched off, so it needs no review."))
    if obstacles_to_review(row):
        raise Refused(_("Close the gaps first."))
    after = {
        "valid_until": valid_until,
        "protected": [cell.code for cell in row.cells if cell.is_protected],
        "undetected": [cell.code for cell in row.cells if not cell.detectors and not cell.is_fixed],
        "providers": providers.hosts(row.point.providers),
    }
    with exclusive():
        changelog.record(user, point, gettext_noop("signed off"), reason, None, after)
        return point.sign_offs.create(revision=revision, reviewer=cast(User, user), note=reason, **after)
