import asyncio
import time

import pytest

from gateway_project.access import directory, jwks, limits, redis_buckets, signed
from gateway_project.access.models import CallerAccount
from rules.common.roles import APPROVER, COMPLIANCE
from rules.inventory.models import EntryPoint
from tests.gateway_project.access.helpers import Clock, person


@pytest.fixture(autouse=True)
def fresh_worker():
    directory.directory.__init__()
    signed.verifier_for.cache_clear()
    limits.buckets_for.cache_clear()


@pytest.fixture
def clock(monkeypatch):
    clock = Clock(time)
    for module in (directory, jwks, limits, redis_buckets, signed):
        monkeypatch.setattr(module, "time", clock)
    return clock


@pytest.fixture
def run():
    """Runs coroutines on one event loop, as a worker does."""
    with asyncio.Runner() as runner:
        yield runner.run


@pytest.fixture
def maker(db):
    return person("maker", COMPLIANCE)


@pytest.fixture
def approver(db):
    return person("approver", APPROVER)


@pytest.fixture
def account(db):
    entry_point, _ = EntryPoint.objects.get_or_create(slug="default", defaults={"may_reveal": True})
    return CallerAccount.objects.create(name="ticket-backend", tenant="acme", entry_point=entry_point)
