"""Handles a form once when it arrives twice. A script in the page stops most double clicks before this."""

import time
from collections.abc import Callable
from datetime import timedelta
from typing import cast

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _

from rules.models import LastSubmission

WINDOW = timedelta(seconds=10)
_POLL_SECONDS = 0.05


def once(request: HttpRequest, view: Callable[[], HttpResponse]) -> HttpResponse:
    """The second copy of a form that succeeded is sent where the first one led."""
    # The token differs each time that a page is shown, so two equal forms come from one page.
    if "csrfmiddlewaretoken" not in request.POST or "repeatable" in request.POST:
        return view()
    digest = _digest(request)
    last, _created = LastSubmission.objects.get_or_create(user_id=cast(int, request.user.pk))
    row = LastSubmission.objects.filter(pk=last.pk)
    while not row.exclude(digest=digest, time__gt=timezone.now() - WINDOW).update(
        digest=digest, time=timezone.now(), led_to=""
    ):
        if led_to := row.filter(digest=digest).values_list("led_to", flat=True).first():
            messages.info(request, _("The form was sent twice, and was handled once."))
            return HttpResponseRedirect(led_to)
        time.sleep(_POLL_SECONDS)
    outcome = {"digest": ""}
    try:
        response = view()
        if isinstance(response, HttpResponseRedirect):
            outcome = {"led_to": response.url}
        return response
    finally:
        row.filter(digest=digest).update(**outcome)


def _digest(request: HttpRequest) -> str:
    files = [(name, file.name, file.size) for name, file in request.FILES.dict().items()]  # type: ignore[union-attr]
    form = repr([request.get_full_path(), list(request.POST.lists()), files])
    return salted_hmac("double click", form, algorithm="sha256").hexdigest()
