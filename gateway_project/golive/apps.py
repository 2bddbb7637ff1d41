from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class GoLiveConfig(AppConfig):
    name = "gateway_project.golive"
    verbose_name = _("Go-live")
