"""A local account's authenticator app and recovery codes. django-otp refuses replays and slows guessing."""

import hashlib
import re
import secrets
import unicodedata

import django_otp
from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext_noop
from django_otp.models import Device
from django_otp.plugins.otp_static.models import StaticDevice, StaticToken
from django_otp.plugins.otp_totp.models import TOTPDevice

from rules.common import changelog, events
from rules.common.access import Actor

RECOVERY_CODES = 10
MANAGE_USERS = "auth.change_user"


def authenticator_of(user: User) -> TOTPDevice | None:
    return TOTPDevice.objects.filter(user=user, confirmed=True).first()


def recovery_codes_left(user: User) -> int:
    return int(StaticToken.objects.filter(device__user=user).count())


def verify(user: User, typed: str) -> Device | None:
    """The device that the code proves, which is the authenticator or the list of recovery codes."""
    code = _plain(typed)
    if re.fullmatch(r"[0-9]{6}", code):
        device = authenticator_of(user)
    else:
        device, code = StaticDevice.objects.filter(user=user).first(), _digest(code)
    return django_otp.verify_token(user, device.persistent_id, code) if device else None


def begin_enrolment(user: User, begun: int | None = None) -> TOTPDevice:
    """`begun` is the one that this session was shown. Any other secret may have been seen by someone else."""
    unconfirmed = TOTPDevice.objects.filter(user=user, confirmed=False)
    unconfirmed.exclude(pk=begun).delete()
    return unconfirmed.first() or TOTPDevice.objects.create(user=user, confirmed=False, name="app")


@transaction.atomic
def finish_enrolment(user: User, device: TOTPDevice, typed: str) -> list[str] | None:
    """Returns the recovery codes, which exist nowhere else, or None if the typed code is wrong."""
    device.throttle_reset()  # Whoever enrols can see the secret, so there is nothing to guess.
    if not device.verify_token(_plain(typed)):
        return None
    device.confirmed = True
    device.save()
    changelog.record(user, user, gettext_noop("second factor added"))
    return _new_recovery_codes(user)


@transaction.atomic
def renew_recovery_codes(user: User) -> list[str]:
    changelog.record(user, user, gettext_noop("recovery codes renewed"))
    return _new_recovery_codes(user)


@transaction.atomic
def remove(actor: Actor | None, user: User, reason: str) -> None:
    """Afterwards the password alone opens the account, so the people who manage users are told."""
    for model in (TOTPDevice, StaticDevice):
        model.objects.filter(user=user).delete()
    changelog.record(actor, user, gettext_noop("second factor removed"), reason)
    events.announce(events.Kind.WEAKENED, user, actor, permission=MANAGE_USERS, user_ids=[user.pk])


def _new_recovery_codes(user: User) -> list[str]:
    StaticDevice.objects.filter(user=user).delete()
    device = StaticDevice.objects.create(user=user, name="recovery codes")
    codes = ["-".join(secrets.token_hex(2) for _ in range(4)) for _ in range(RECOVERY_CODES)]
    StaticToken.objects.bulk_create(StaticToken(device=device, token=_digest(_plain(code))) for code in codes)
    return codes


def _plain(typed: str) -> str:
    """Apps show a code in groups, and a Chinese keyboard may type its digits at full width."""
    return re.sub(r"[\s-]", "", unicodedata.normalize("NFKC", typed)).lower()


def _digest(code: str) -> str:
    """django-otp would store the code itself. Its column holds 16 characters."""
    return hashlib.sha256(code.encode()).hexdigest()[:16]
