from functools import partial
from typing import Any

from django.apps import AppConfig
from django.db.backends.signals import connection_created
from django.utils.translation import gettext_lazy as _

from rules.common.roles import APPROVER, COMPLIANCE, RULE_OWNER, grant_after_migrate

_READ = ["view_rule", "view_ruleversion", "view_release", "view_change"]


def _read_damaged_text(connection: Any, **_kwargs: Any) -> None:
    """Otherwise one bad byte in a release fails each query for it, even on the page that replaces it."""
    if connection.vendor == "sqlite":
        connection.connection.text_factory = partial(str, encoding="utf-8", errors="replace")


class RulesConfig(AppConfig):
    name = "rules"
    verbose_name = _("Detection rules")

    def ready(self) -> None:
        connection_created.connect(_read_damaged_text)
        grant_after_migrate(
            self,
            {
                RULE_OWNER: [*_READ, "add_rule", "change_rule"],
                APPROVER: [*_READ, "approve_ruleversion", "publish_release", "assign_rule"],
                COMPLIANCE: [*_READ, "erase_sample"],
            },
        )
