"""Runs in the rehearsal gateway's own process: gives its new database the release, and keys to call with."""

import json
import sys

from django.contrib.auth.models import User
from django.db import transaction

from gateway_project.access import keys
from gateway_project.access.models import CallerAccount
from rules.inventory.models import EntryPoint
from rules.models import Release

REASON = "Go-live rehearsal"


@transaction.atomic
def seed() -> None:
    """Reads the release from stdin, and prints each entry point's masked key and its key with pii:reveal."""
    given = json.load(sys.stdin)
    Release.objects.create(**given["release"], reason=REASON, versions={}, changes={})
    # They have no password, and no access to the admin.
    maker, approver = (User.objects.create_user(name, is_superuser=True) for name in ("maker", "approver"))
    made = {}
    for number, slug in enumerate(given["entry_points"]):
        entry_point, _ = EntryPoint.objects.get_or_create(slug=slug)
        account = CallerAccount.objects.create(name=f"rehearsal-{number}", entry_point=entry_point)
        _, masked = keys.issue(maker, account, REASON)
        key, revealing = keys.issue(maker, account, REASON, reveal=True)
        keys.grant_reveal(approver, key, REASON)
        made[slug] = masked, revealing
    json.dump(made, sys.stdout)
