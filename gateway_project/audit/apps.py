from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _

from rules.common.roles import COMPLIANCE, grant_after_migrate


class AuditConfig(AppConfig):
    name = "gateway_project.audit"
    label = "audit"
    verbose_name = _("Audit")

    def ready(self) -> None:
        from gateway_project.audit.sealing.sealed_tables import sign_changes
        from rules.common import changelog

        changelog.written.connect(sign_changes)
        grant_after_migrate(
            self, {COMPLIANCE: ["view_request", "view_summary", "view_incident", "close_incident"]}
        )
