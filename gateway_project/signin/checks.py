"""System checks for the sign-in settings. `serve` refuses to start on any of them."""

from collections.abc import Iterator
from typing import Any

from django.conf import settings
from django.core import checks

from gateway_project.checks import TAG, Problem, as_errors
from gateway_project.outbound import is_safe_url, is_usable_bundle

CLIENT = ("OIDC_ISSUER", "OIDC_CLIENT_ID", "OIDC_CLIENT_SECRET")


@checks.register(TAG, deploy=True)
def check_sign_in(**_: Any) -> list[checks.CheckMessage]:
    return as_errors("signin", _problems())


def _problems() -> Iterator[Problem]:
    missing = [name for name in CLIENT if not getattr(settings, name)]
    if len(missing) == len(CLIENT):
        if not settings.ADMIN_PASSWORD_SIGN_IN:
            yield 1, "ADMIN_PASSWORD_SIGN_IN is off, and nothing replaces it.", "Set up single sign-on first."
        return
    for name in missing:
        yield 2, f"{name} is not set.", f"Single sign-on needs all of {', '.join(CLIENT)}."
    if settings.OIDC_ISSUER and not is_safe_url(settings.OIDC_ISSUER):
        yield 3, "OIDC_ISSUER must be an https URL.", "Only loopback may use http."
    if not any([*settings.OIDC_ROLE_GROUPS.values(), settings.OIDC_ADMINISTRATOR_GROUPS]):
        yield 4, "No group at the identity provider has a role.", "Set OIDC_APPROVER_GROUPS and the others."
    if not is_usable_bundle(settings.OIDC_CA_BUNDLE):
        yield 5, "OIDC_CA_BUNDLE can't be read as certificates.", "Give the path of a PEM file."
