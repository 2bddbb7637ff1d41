from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _

from rules.common.roles import APPROVER, COMPLIANCE, grant_after_migrate


class GoLiveConfig(AppConfig):
    name = "gateway_project.golive"
    verbose_name = _("Go-live")

    def ready(self) -> None:
        grant_after_migrate(self, {COMPLIANCE: ["add_run", "view_run"], APPROVER: ["add_run", "view_run"]})
