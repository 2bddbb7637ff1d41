"""What becomes of a form that is sent after its session has expired."""

from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.http import HttpRequest
from django.utils.translation import gettext as _

Keep = Callable[[HttpRequest], Any]

_SESSION_KEY = "kept_form"


def on_signed_out_post(request: HttpRequest, keep: Keep | None) -> None:
    """Signing in leads back to the same address, as a GET, and carries the session's contents over."""
    if keep:
        request.session[_SESSION_KEY] = [request.path, keep(request)]
        messages.info(request, _("Your session has expired. Sign in, and the search goes on."))
    else:
        messages.warning(
            request, _("Your session has expired, so nothing was saved. Sign in, and try again.")
        )


def kept(request: HttpRequest, keep: Keep) -> Any:
    """What `keep` makes of this POST, or made of the one that the sign-in interrupted, or else None."""
    if request.method == "POST":
        return keep(request)
    path, value = request.session.pop(_SESSION_KEY, ("", None))
    return value if path == request.path else None
