"""Puts our sign-in form on the admin, and each account's lock and second factor on its page."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from django.contrib import admin
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.translation import gettext as _
from django_otp.plugins.otp_static.models import StaticDevice
from django_otp.plugins.otp_totp.models import TOTPDevice

from gateway_project.signin import lockout, policy, second_factor
from gateway_project.signin.forms import SignInForm
from gateway_project.signin.second_factor import MANAGE_USERS
from rules.admin.people import PersonAdmin
from rules.common import home
from rules.common.admin import page

admin.site.login_form = SignInForm
admin.site.login_template = "signin/login.html"
# django-otp's own pages would show administrators everybody's secret.
admin.site.unregister([TOTPDevice, StaticDevice, User])


@admin.register(User)
class SignInPersonAdmin(PersonAdmin):
    change_form_template = "signin/user.html"

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any
    ) -> Any:
        if user := context["original"]:
            context["locked_until"] = lockout.locked_until(user.username)
            context["has_second_factor"] = second_factor.authenticator_of(user) is not None
            context["how_they_sign_in"] = _how_they_sign_in(user)
        return super().render_change_form(request, context, *args, **kwargs)

    @page("unlock", MANAGE_USERS)
    def unlock(self, request: HttpRequest, user: User) -> HttpResponse:
        return self.confirm(
            request,
            user,
            title=_("Unlock"),
            explanation=_("This forgets the failed sign-ins, so that the person can try again at once."),
            button=_("Unlock"),
            act=partial(lockout.unlock, request.user, user),
            done=_("The account is unlocked."),
        )

    @page("remove_second_factor", MANAGE_USERS)
    def remove_second_factor(self, request: HttpRequest, user: User) -> HttpResponse:
        return self.confirm(
            request,
            user,
            title=_("Remove the second factor"),
            explanation=_("The password alone will open this account. First make sure who is asking."),
            button=_("Remove the second factor"),
            act=partial(second_factor.remove, request.user, user),
            done=_("The second factor is removed."),
        )


def _how_they_sign_in(user: User) -> str:
    if policy.uses_single_sign_on(user):
        return _("Signs in by single sign-on. Their groups there replace the roles here at each sign-in.")
    if not (policy.may_use_password(user) and user.has_usable_password()):
        return _("Can't sign in, because passwords are switched off for this account.")
    if second_factor.authenticator_of(user):
        return _("Signs in with a password and a second factor.")
    return _("Signs in with a password alone.")


@home.register
def second_factor_wanted(request: HttpRequest) -> Iterator[home.Item]:
    if isinstance(request.user, User) and policy.needs_second_factor(request.user):
        yield home.Item(
            _("Set up a second factor: go-live needs one for your role"), reverse("second_factor")
        )
