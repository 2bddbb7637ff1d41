from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class SignInConfig(AppConfig):
    name = "gateway_project.signin"
    verbose_name = _("Sign-in")

    def ready(self) -> None:
        from gateway_project.signin import checks, lockout  # noqa: F401
