from functools import partial
from typing import Any

from django.apps import AppConfig, apps
from django.db.backends.signals import connection_created
from django.db.models.signals import m2m_changed
from django.utils.translation import gettext_lazy as _

from rules.common.roles import APPROVER, COMPLIANCE, RULE_OWNER, admit_to_admin, grant_after_migrate

_READ = [
    "view_rule",
    "view_ruleversion",
    "view_release",
    "view_change",
    "view_detailschange",
    "view_rollback",
]


def _read_damaged_text(connection: Any, **_kwargs: Any) -> None:
    """Otherwise one bad byte in a release fails each query for it, even on the page that replaces it."""
    if connection.vendor == "sqlite":
        connection.connection.text_factory = partial(str, encoding="utf-8", errors="replace")


class RulesConfig(AppConfig):
    name = "rules"
    verbose_name = _("Detection rules")

    def ready(self) -> None:
        connection_created.connect(_read_damaged_text)
        m2m_changed.connect(admit_to_admin, sender=apps.get_model("auth.User").groups.through)
        grant_after_migrate(
            self,
            {
                RULE_OWNER: [*_READ, "add_rule", "change_rule", "add_detailschange"],
                APPROVER: [*_READ, "approve_ruleversion", "publish_release", "assign_rule"],
                COMPLIANCE: [*_READ, "erase_sample", "add_detailschange"],
            },
        )
