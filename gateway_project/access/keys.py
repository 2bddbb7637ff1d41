"""The life of an API key: made once, granted or denied pii:reveal, revoked.

Only a key's maker ever sees it, so the second person is anyone else. A grant belongs to one key, and
neither a key nor its caller's entry point can be edited, so nothing inherits an approval.
"""

import re
import secrets
from datetime import datetime
from typing import Any, cast

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from gateway_project.access.directory import KEY_PREFIX
from gateway_project.access.hashing import token_digest
from gateway_project.access.models import ApiKey, CallerAccount, Reveal
from rules.common import changelog
from rules.common.access import Actor, require
from rules.common.errors import Refused

ISSUE = "access.add_apikey"
APPROVE = "access.approve_reveal"
REVOKE = "access.revoke_apikey"

MAX_ACTIVE_KEYS = 2
# 192 random bits, of which the label shows 32.
_KEY = re.compile(rf"({KEY_PREFIX}[0-9a-f]{{8}})[0-9a-f]+")


def without_secrets(text: str) -> str:
    """Cuts each key down to its label. People paste a leaked key into the reason for revoking it."""
    return _KEY.sub(r"\1", text)


@transaction.atomic
def issue(
    user: Actor,
    account: CallerAccount,
    reason: str,
    *,
    reveal: bool = False,
    expires_at: datetime | None = None,
) -> tuple[ApiKey, str]:
    """Returns the row and the key itself, which exists nowhere else."""
    require(user.has_perm(ISSUE))
    account = CallerAccount.objects.select_for_update().get(pk=account.pk)
    if ApiKey.objects.active().filter(account=account).count() >= MAX_ACTIVE_KEYS:
        raise Refused(_("This caller already has two active keys. Revoke one first."))
    if expires_at and expires_at <= timezone.now():
        raise Refused(_("Choose a day that has not passed."), field="last_day")
    secret = KEY_PREFIX + secrets.token_hex(24)
    key = ApiKey.objects.create(
        account=account,
        label=without_secrets(secret),
        digest=token_digest(secret),
        expires_at=expires_at,
        created_by=cast(User, user),
        reason=without_secrets(reason),
        reveal=Reveal.REQUESTED if reveal else Reveal.NONE,
    )
    changelog.record(user, key, gettext_noop("key made"), key.reason, None, _described(key))
    return key, secret


def grant_reveal(user: Actor, key: ApiKey, reason: str) -> None:
    require(user.has_perm(APPROVE))
    if user.pk == key.created_by_id:
        raise Refused(_("You made this key, so someone else must approve it."))
    granted = {"reveal": Reveal.GRANTED, "approved_by_id": user.pk, "approved_at": timezone.now()}
    _change(user, key, gettext_noop("reveal granted"), reason, Q(reveal=Reveal.REQUESTED), granted)


def deny_reveal(user: Actor, key: ApiKey, reason: str) -> None:
    """Declines a request or withdraws a grant, for good. The key goes on working, masked."""
    require(user.has_perm(REVOKE))
    holding = Q(reveal__in=[Reveal.REQUESTED, Reveal.GRANTED])
    _change(user, key, gettext_noop("reveal denied"), reason, holding, {"reveal": Reveal.DENIED})


def revoke(user: Actor, key: ApiKey, reason: str) -> None:
    require(user.has_perm(REVOKE))
    _change(user, key, gettext_noop("key revoked"), reason, Q(), {"revoked_at": timezone.now()})


@transaction.atomic
def _change(user: Actor, key: ApiKey, action: str, reason: str, state: Q, values: dict[str, Any]) -> None:
    before = _described(key)
    # One conditional UPDATE, so that two people acting at once can't undo each other.
    if not ApiKey.objects.active().filter(state, pk=key.pk).update(**values):
        raise Refused(_("This no longer applies to the key. Open its page to see its state."))
    key.refresh_from_db()
    changelog.record(user, key, action, without_secrets(reason), before, _described(key))


def _described(key: ApiKey) -> dict[str, Any]:
    return {
        "caller": key.account.name,
        "reveal": str(key.reveal),
        "expires": key.expires_at and key.expires_at.isoformat(timespec="seconds"),
        "revoked": key.revoked_at is not None,
    }
