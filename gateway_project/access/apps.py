from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _

from rules.common.roles import APPROVER, COMPLIANCE, grant_after_migrate


class AccessConfig(AppConfig):
    name = "gateway_project.access"
    verbose_name = _("Access")

    def ready(self) -> None:
        import gateway_project.access.checks  # noqa: F401

        oversee = ["view_calleraccount", "view_apikey", "view_revealregister", "revoke_apikey"]
        grant_after_migrate(
            self,
            {
                COMPLIANCE: [*oversee, "add_calleraccount", "change_calleraccount", "add_apikey"],
                APPROVER: [*oversee, "approve_reveal"],
            },
        )
