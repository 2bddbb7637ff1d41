"""What follows too many failed sign-ins. django-axes counts them, for each user name at each address."""

import math
from datetime import datetime, timedelta
from typing import Any

from axes.models import AccessAttempt
from axes.utils import reset
from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Max, Sum
from django.db.models.signals import pre_save
from django.dispatch import receiver
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from rules.common import changelog
from rules.common.access import Actor

_MINUTE = timedelta(minutes=1)


def locked_until(username: str, **where: str) -> datetime | None:
    recent = AccessAttempt.objects.filter(
        username=username, attempt_time__gte=timezone.now() - settings.AXES_COOLOFF_TIME, **where
    )
    by_address = recent.values("ip_address").annotate(
        failures=Sum("failures_since_start"), last=Max("attempt_time")
    )
    locks = [row["last"] for row in by_address if row["failures"] >= settings.AXES_FAILURE_LIMIT]
    return max(locks) + settings.AXES_COOLOFF_TIME if locks else None


def locked_out_page(
    request: HttpRequest, _response: HttpResponse, credentials: dict[str, Any]
) -> HttpResponse:
    until = locked_until(credentials.get("username", ""), ip_address=vars(request)["axes_ip_address"])
    wait = until - timezone.now() if until else settings.AXES_COOLOFF_TIME
    shown = {"title": _("Too many failed sign-ins"), "minutes": math.ceil(wait / _MINUTE)}
    response = render(
        request, "signin/locked_out.html", shown | {"contact": settings.ADMIN_HELP_CONTACT}, status=429
    )
    response["Retry-After"] = str(math.ceil(wait.total_seconds()))
    return response


@transaction.atomic
def unlock(actor: Actor, user: User, reason: str) -> None:
    reset(username=user.username)
    changelog.record(actor, user, gettext_noop("unlocked"), reason)


@receiver(pre_save, sender=User)
def _unlock_on_a_new_password(instance: User, update_fields: frozenset[str] | None, **_kwargs: Any) -> None:
    # Django names the field only when it stores the same password under a newer hash.
    if (
        update_fields is None
        and User.objects.filter(pk=instance.pk).exclude(password=instance.password).exists()
    ):
        reset(username=instance.username)
