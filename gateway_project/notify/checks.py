"""System checks for the settings of notifications. `serve` refuses to start on an error."""

from collections.abc import Iterator
from typing import Any

from django.conf import settings
from django.core import checks

from gateway_project.checks import TAG, Problem, as_errors
from gateway_project.notify import webhook
from gateway_project.outbound import is_safe_url, is_usable_bundle, url_scheme

LEAST_SECRET_BYTES = 24
MAKE_A_SECRET = "Use the one that the receiver gave you, or make one: echo whsec_$(openssl rand -base64 32)"


@checks.register(TAG, deploy=True)
def check_notifications(**_: Any) -> list[checks.CheckMessage]:
    return [*as_errors("notify", _problems()), *_warnings()]


def _warnings() -> Iterator[checks.Warning]:
    if (settings.GATEWAY_WEBHOOK_URL or settings.EMAIL_HOST) and not url_scheme(settings.GATEWAY_PUBLIC_URL):
        yield checks.Warning(
            "Without GATEWAY_PUBLIC_URL, the link in a notification is only a path.",
            hint="Set it to where people open the admin, such as https://gateway.example.com.",
            id="notify.W001",
        )


def _problems() -> Iterator[Problem]:
    url = settings.GATEWAY_WEBHOOK_URL
    if url:
        if not is_safe_url(url):
            text = "GATEWAY_WEBHOOK_URL must be an https URL, with no user or password."
            yield 1, text, "Only loopback may use http."
        if _secret_bytes() < LEAST_SECRET_BYTES:
            text = f"GATEWAY_WEBHOOK_SECRET must be whsec_ and at least {LEAST_SECRET_BYTES} bytes in base64."
            yield 2, text, MAKE_A_SECRET
    if not is_usable_bundle(settings.GATEWAY_WEBHOOK_CA_BUNDLE):
        yield 3, "GATEWAY_WEBHOOK_CA_BUNDLE can't be read.", "It must be a file of PEM certificates."
    if settings.EMAIL_USE_TLS and settings.EMAIL_USE_SSL:
        yield (
            4,
            "EMAIL_USE_TLS and EMAIL_USE_SSL are both on.",
            "Port 587 takes the first, and 465 the second.",
        )


def _secret_bytes() -> int:
    try:
        return len(webhook.signing_key())
    except ValueError:
        return 0
