from typing import Any

from django import forms
from django.conf import settings
from django.contrib.admin.forms import AdminAuthenticationForm
from django.contrib.auth.signals import user_login_failed
from django.utils.translation import gettext_lazy as _

from gateway_project.signin import policy, second_factor

WRONG_CODE = _("That code is wrong, or was used already. Wait for the next one, and try again.")


def _code_field(**options: Any) -> forms.CharField:
    widget = forms.TextInput(
        {"autocomplete": "one-time-code", "spellcheck": "false", "autocapitalize": "none"}
    )
    return forms.CharField(max_length=40, widget=widget, **options)


class SignInForm(AdminAuthenticationForm):
    code = _code_field(label=_("Second factor"), required=False)

    @property
    def offers_single_sign_on(self) -> bool:
        return bool(settings.OIDC_ISSUER)

    @property
    def offers_password(self) -> bool:
        return bool(settings.ADMIN_PASSWORD_SIGN_IN or settings.ADMIN_EMERGENCY_ACCOUNT)

    def confirm_login_allowed(self, user: Any) -> None:
        super().confirm_login_allowed(user)
        if not policy.may_use_password(user):
            # Counted and worded as a wrong password, so that it does not confirm a right one.
            self._count_failure()
            raise self.get_invalid_login_error()
        if second_factor.authenticator_of(user) is None:
            return
        if not self.cleaned_data.get("code"):
            raise forms.ValidationError(
                _("Also enter the code from your authenticator app, or a recovery code.")
            )
        user.otp_device = second_factor.verify(
            user, self.cleaned_data["code"]
        )  # django-otp notes it in the session.
        if user.otp_device is None:
            self._count_failure()
            raise forms.ValidationError(WRONG_CODE)

    def _count_failure(self) -> None:
        credentials = {"username": self.cleaned_data["username"]}
        user_login_failed.send(__name__, credentials=credentials, request=self.request)


class CodeForm(forms.Form):
    code = _code_field(label=_("Code from the app"))


class EnrolmentForm(CodeForm):
    """Asks for the password too, so that somebody at an unlocked screen can't lock the owner out."""

    password = forms.CharField(
        label=_("Your password"),
        strip=False,
        widget=forms.PasswordInput({"autocomplete": "current-password"}),
    )
