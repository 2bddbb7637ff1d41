from types import SimpleNamespace

import pytest
from django.contrib.auth.models import Group, User
from django.test import Client

from rules.authoring import builtin
from rules.common.events import happened
from rules.common.roles import APPROVER, COMPLIANCE, RULE_OWNER
from tests.rules.support import PHONE, TOKEN


@pytest.fixture
def ship(monkeypatch):
    """Installs a package that holds the given rules, as a start after an upgrade does."""

    def ship(*rules):
        monkeypatch.setattr(builtin, "builtin_rules", lambda: list(rules))
        builtin.install()

    return ship


@pytest.fixture
def team(db, ship):
    """A small live release, and one user in each role. Each user's `.client` is logged in."""
    ship(TOKEN, PHONE)
    roles = {
        "owner": [RULE_OWNER],
        "colleague": [RULE_OWNER],
        "approver": [APPROVER],
        "both": [RULE_OWNER, APPROVER],
        "compliance": [COMPLIANCE],
        "root": [],
        "outsider": [],
    }
    team = SimpleNamespace()
    for name, groups in roles.items():
        user = User.objects.create(username=name, is_staff=True, is_superuser=name == "root")
        user.groups.set(Group.objects.filter(name__in=groups))
        user.client = Client()
        user.client.force_login(user, "django.contrib.auth.backends.ModelBackend")
        setattr(team, name, user)
    return team


@pytest.fixture
def heard():
    """The events announced during the test."""
    events = []

    def listen(event, **_):
        events.append(event)

    happened.connect(listen)
    yield events
    happened.disconnect(listen)
