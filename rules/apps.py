from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _

from rules.roles import APPROVER, COMPLIANCE, RULE_OWNER, grant_after_migrate

_READ = ["view_rule", "view_ruleversion", "view_release", "view_change"]


class RulesConfig(AppConfig):
    name = "rules"
    verbose_name = _("Detection rules")

    def ready(self) -> None:
        grant_after_migrate(
            self,
            {
                RULE_OWNER: [*_READ, "add_rule", "change_rule"],
                APPROVER: [*_READ, "approve_ruleversion", "publish_release", "assign_rule"],
                COMPLIANCE: [*_READ, "erase_sample"],
            },
        )
