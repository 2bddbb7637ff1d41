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
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from gateway_project.access.directory import KEY_PREFIX
from gateway_project.access.hashing import token_digest
from gateway_project.access.models import ApiKey, CallerAccount, Reveal
from rules.common import changelog, events
from rules.common.access import Actor, require_permission, require_second_person
from rules.common.errors import Refused
from rules.common.pages import double_click

ISSUE = "access.add_apikey"
APPROVE = "access.approve_reveal"
REVOKE = "access.revoke_apikey"

MAX_ACTIVE_KEYS = 2
# 192 random bits, of which the label shows 32.
_KEY = re.compile(rf"({KEY_PREFIX}[0-9a-f]{{8}})[0-9a-f]+")


def cut_to_labels(text: str) -> str:
    """Cuts each key down to its label. People paste a leaked key into a search, or into a reason."""
    return _KEY.sub(r"\1", text)


@transaction.atomic
def issue(
    user: Actor,
    account: CallerAccount,
    reason: str,
    *,
    reveal: bool = False,
    expires_at: datetime | None = None,
    form_nonce: str = "",
) -> tuple[ApiKey, str]:
    """Returns the row and the key itself, which exists nowhere else.

    The two halves of a double click carry one `form_nonce`. They get the same key, since the browser shows
    only the second answer.
    """
    require_permission(user, ISSUE)
    account = CallerAccount.objects.select_for_update().get(pk=account.pk)
    seed = f"{user.pk}|{account.pk}|{form_nonce or secrets.token_hex(32)}"
    secret = KEY_PREFIX + salted_hmac("new API key", seed, algorithm="sha256").hexdigest()[:48]
    if twin := ApiKey.objects.filter(digest=token_digest(secret)).first():
        if twin.created_at < timezone.now() - double_click.WINDOW:
            raise Refused(
                _(
                    "This form has already made a key, which can't be shown again. "
                    "If you did not copy it, revoke it and make another."
                )
            )
        return twin, secret
    if ApiKey.objects.active().filter(account=account).count() >= MAX_ACTIVE_KEYS:
        raise Refused(_("This caller already has two active keys. Revoke one first."))
    if expires_at and expires_at <= timezone.now():
        raise Refused(_("Choose a day that has not passed."), field="last_day")
    key = ApiKey.objects.create(
        account=account,
        label=cut_to_labels(secret),
        digest=token_digest(secret),
        expires_at=expires_at,
        created_by=cast(User, user),
        reason=cut_to_labels(reason),
        reveal=Reveal.REQUESTED if reveal else Reveal.NONE,
    )
    made = {"account": account.name, "reveal": key.reveal, "expires_at": expires_at}
    changelog.record(user, key, gettext_noop("key made"), key.reason, None, made)
    if reveal:
        events.announce(events.Kind.AWAITS_APPROVAL, key, user, permission=APPROVE)
    return key, secret


@transaction.atomic
def grant_reveal(user: Actor, key: ApiKey, reason: str) -> None:
    require_permission(user, APPROVE)
    require_second_person(user, [key.created_by_id])
    granted = {"reveal": Reveal.GRANTED, "approved_by_id": user.pk, "approved_at": timezone.now()}
    _change(user, key, gettext_noop("reveal granted"), reason, Q(reveal=Reveal.REQUESTED), granted)
    events.announce(events.Kind.WEAKENED, key, user, permission=REVOKE)


@transaction.atomic
def deny_reveal(user: Actor, key: ApiKey, reason: str) -> None:
    """Declines a request or withdraws a grant, for good. The key goes on working, masked."""
    require_permission(user, REVOKE)
    holding = Q(reveal__in=[Reveal.REQUESTED, Reveal.GRANTED])
    _change(user, key, gettext_noop("reveal denied"), reason, holding, {"reveal": Reveal.DENIED})
    events.announce(events.Kind.REJECTED, key, user, user_ids=[key.created_by_id])


@transaction.atomic
def revoke(user: Actor, key: ApiKey, reason: str) -> None:
    require_permission(user, REVOKE)
    _change(user, key, gettext_noop("key revoked"), reason, Q(), {"revoked_at": timezone.now()})


def _change(user: Actor, key: ApiKey, action: str, reason: str, state: Q, values: dict[str, Any]) -> None:
    after: dict[str, Any] = {name: values[name] for name in ("reveal", "revoked_at") if name in values}
    before = {name: getattr(key, name) for name in after}
    # One conditional UPDATE, so that two people acting at once can't undo each other.
    if not ApiKey.objects.active().filter(state, pk=key.pk).update(**values):
        raise Refused(_("This no longer applies to the key. Open its page to see its state."))
    changelog.record(user, key, action, cut_to_labels(reason), before, after)
    key.refresh_from_db()
