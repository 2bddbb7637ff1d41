from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _

from rules.common.roles import APPROVER, COMPLIANCE, RULE_OWNER, grant_after_migrate

VIEW = ["view_dataclass", "view_entrypoint", "view_sourcefield", "view_proposal", "view_signoff"]
EDIT = [f"{verb}_{model}" for verb in ("add", "change", "delete") for model in ("dataclass", "entrypoint")]


class InventoryConfig(AppConfig):
    name = "rules.inventory"
    label = "inventory"
    verbose_name = _("Inventory")
    default_auto_field = "django.db.models.BigAutoField"

    def ready(self) -> None:
        grant_after_migrate(
            self,
            {
                RULE_OWNER: [*VIEW, "add_dataclass"],
                APPROVER: [*VIEW, "decide_proposal"],
                COMPLIANCE: [*VIEW, *EDIT, "add_signoff"],
            },
        )
