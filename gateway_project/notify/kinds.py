"""The kinds of notice. Each value is a webhook's `type`, and each label is its line of text."""

from django.db import models
from django.utils.translation import gettext_lazy as _


class NoticeKind(models.TextChoices):
    INCIDENT_OPENED = (
        "incident.opened",
        _("Incident %(incident_id)s: rule %(rule_id)s blocked a credential from %(caller)s. Rotate it."),
    )
    AWAITS_APPROVAL = "approval.requested", _("Waiting for approval: %(object)s.")
    REJECTED = "approval.rejected", _("Rejected: %(object)s.")
    WEAKENED = "protection.weakened", _("Protection was weakened: %(object)s.")
    KEY_EXPIRING = "key.expiring", _("API key %(key_id)s of %(caller)s expires on %(expires_on)s.")
    SIGN_OFF_EXPIRING = (
        "sign_off.expiring",
        _("The sign-off of entry point %(entry_point)s expires on %(expires_on)s."),
    )
    VERIFICATION_FAILED = (
        "audit.verification_failed",
        _("The audit failed its verification. Faults found: %(faults)s."),
    )
