"""The pages of single sign-on, and a person's own second factor."""

from base64 import b32encode
from typing import Any, cast

import django_otp
import segno
from django.conf import settings
from django.contrib import admin, messages
from django.contrib.auth import login
from django.contrib.auth.models import User
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

from gateway_project.signin import accounts, oidc, policy, second_factor
from gateway_project.signin.forms import WRONG_CODE, CodeForm, EnrolmentForm
from rules.common.access import require
from rules.common.admin import posted
from rules.common.errors import Refused

_DESTINATION = "after_single_sign_on"
_ENROLLING = "enrolling_authenticator"


@never_cache
def start_sign_on(request: HttpRequest) -> HttpResponse:
    if not settings.OIDC_ISSUER:
        raise Http404
    wanted = request.GET.get("next", "")
    is_ours = wanted.startswith("/") and url_has_allowed_host_and_scheme(wanted, allowed_hosts=None)
    request.session[_DESTINATION] = wanted if is_ours else reverse("admin:index")
    try:
        return oidc.redirect_to_provider(request, request.build_absolute_uri(reverse("finish_sign_on")))
    except oidc.SignOnFailed:
        return _not_signed_on(
            request, _("The identity provider can't be reached, or is not set up right."), 503
        )


@never_cache
def finish_sign_on(request: HttpRequest) -> HttpResponse:
    if not settings.OIDC_ISSUER:
        raise Http404
    try:
        user = accounts.account_for(oidc.verified_claims(request))
    except oidc.SignOnFailed:
        return _not_signed_on(request, _("The identity provider did not confirm who you are."), 403)
    except Refused as refusal:
        return _not_signed_on(request, refusal.messages[0], 403)
    destination = request.session.pop(_DESTINATION, reverse("admin:index"))
    login(request, user, "django.contrib.auth.backends.ModelBackend")
    request.session[policy.BY_SINGLE_SIGN_ON] = settings.OIDC_ISSUER
    return redirect(destination)


def _not_signed_on(request: HttpRequest, why: str, status: int) -> HttpResponse:
    shown = {"title": _("You are not signed in"), "why": why, "contact": settings.ADMIN_HELP_CONTACT}
    return render(request, "signin/not_signed_on.html", shown, status=status)


def own_second_factor(request: HttpRequest) -> HttpResponse:
    user = cast(User, request.user)
    require(not policy.uses_single_sign_on(user), _("Your identity provider looks after your second factor."))
    return _manage(request, user) if second_factor.authenticator_of(user) else _enrol(request, user)


def _enrol(request: HttpRequest, user: User) -> HttpResponse:
    device = second_factor.begin_enrolment(user, request.session.get(_ENROLLING))
    request.session[_ENROLLING] = device.pk
    form = EnrolmentForm(*posted(request))
    if form.is_valid():
        if not user.check_password(form.cleaned_data["password"]):
            form.add_error("password", _("That is not your password."))
        elif codes := second_factor.finish_enrolment(user, device, form.cleaned_data["code"]):
            django_otp.login(request, device)
            return _page(request, "recovery_codes", codes=codes)
        else:
            form.add_error("code", WRONG_CODE)
    picture = segno.make(device.config_url).svg_data_uri(scale=4, light="white")
    return _page(request, "enrol", form=form, picture=picture, secret=b32encode(device.bin_key).decode())


def _manage(request: HttpRequest, user: User) -> HttpResponse:
    form = CodeForm(*posted(request))
    if form.is_valid():
        if not second_factor.verify(user, form.cleaned_data["code"]):
            form.add_error("code", WRONG_CODE)
        elif "remove" in request.POST:
            second_factor.remove(user, user, "")
            messages.success(request, _("The second factor is removed. You can set up another now."))
            return redirect("second_factor")
        else:
            return _page(request, "recovery_codes", codes=second_factor.renew_recovery_codes(user))
    return _page(request, "manage", form=form, left=second_factor.recovery_codes_left(user))


def _page(request: HttpRequest, name: str, **shown: Any) -> HttpResponse:
    context = admin.site.each_context(request) | {"title": _("Second factor")} | shown
    return render(request, f"signin/{name}.html", context)
