"""Who may sign in with a password, and which sessions still count."""

from collections.abc import Callable

from django.conf import settings
from django.contrib.auth import logout
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django_otp import DEVICE_ID_SESSION_KEY

from gateway_project.signin import second_factor
from gateway_project.signin.models import SingleSignOnLink

BY_SINGLE_SIGN_ON = "signed_on_at"  # A session's key, whose value is the issuer.
# Approving, making keys and managing users. Whoever can do one of them decides who sees raw values.
_POWERFUL = (
    "access.add_apikey",
    "access.approve_reveal",
    "inventory.decide_proposal",
    "rules.approve_ruleversion",
    "rules.publish_release",
    *(f"auth.{verb}_{model}" for verb in ("add", "change", "delete") for model in ("user", "group")),
)


def uses_single_sign_on(user: User) -> bool:
    return SingleSignOnLink.objects.filter(user=user).exists()


def may_use_password(user: User) -> bool:
    """Never for a single sign-on account, whose roles would then outlast its groups."""
    allowed = settings.ADMIN_PASSWORD_SIGN_IN or user.username == settings.ADMIN_EMERGENCY_ACCOUNT
    return allowed and not uses_single_sign_on(user)


def needs_second_factor(user: User) -> bool:
    """Whether a password alone opens an account that can approve, make keys or manage users."""
    return (
        any(map(user.has_perm, _POWERFUL))
        and user.password != ""
        and user.has_usable_password()
        and may_use_password(user)
        and second_factor.authenticator_of(user) is None
    )


def weakly_protected() -> list[User]:
    return list(
        filter(needs_second_factor, User.objects.filter(is_active=True, is_staff=True).order_by("pk"))
    )


def end_outdated_sessions(get_response: Callable[[HttpRequest], HttpResponse]) -> Callable[..., HttpResponse]:
    """Middleware. A session ends when the way in which it signed in would no longer be accepted."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if isinstance(request.user, User) and not _still_counts(request, request.user):
            logout(request)
        return get_response(request)

    return middleware


def _still_counts(request: HttpRequest, user: User) -> bool:
    if BY_SINGLE_SIGN_ON in request.session:
        return bool(request.session[BY_SINGLE_SIGN_ON] == settings.OIDC_ISSUER)
    gave_a_code = DEVICE_ID_SESSION_KEY in request.session
    return may_use_password(user) and (gave_a_code or second_factor.authenticator_of(user) is None)
