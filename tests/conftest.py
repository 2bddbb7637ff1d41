import os
from contextlib import ExitStack, contextmanager

import pytest
from django.utils import translation
from hypothesis import HealthCheck, settings

from gateway_project.rehearsal.standin import StandIn, answering
from tests.harness.databases import Databases
from tests.harness.gateway import Gateway

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("TESTS_ALLOW_NO_SKIP"):
        report.outcome = "failed"
        report.longrepr = f"No test may be skipped here: {report.longrepr}"
    return report


@pytest.fixture(autouse=True)
def default_language():
    yield
    translation.deactivate()  # A request in Chinese leaves it active on this thread.


@pytest.fixture(scope="session")
def databases(tmp_path_factory):
    databases = Databases(tmp_path_factory.mktemp("template"))
    yield databases
    databases.drop()


@pytest.fixture(scope="session")
def stand_in():
    with StandIn() as server:
        yield server


@pytest.fixture
def upstream(stand_in):
    """The recording stand-in model: read `.received`, and set `.respond` to make it misbehave."""
    stand_in.received.clear()
    stand_in.respond = answering()
    return stand_in


@contextmanager
def _gateways(stand_in, databases, tmp_path_factory):
    with ExitStack() as running:

        def start(**environment):
            data_dir = tmp_path_factory.mktemp("gateway")
            if "DATABASE_URL" not in environment:
                environment["DATABASE_URL"] = databases.migrated(data_dir)
            return running.enter_context(Gateway(data_dir, stand_in.url, **environment))

        yield start


@pytest.fixture
def start_gateway(upstream, databases, tmp_path_factory):
    """Call it with environment variables, and optionally `workers`, for a gateway of the test's own."""
    with _gateways(upstream, databases, tmp_path_factory) as start:
        yield start


@pytest.fixture(scope="session")
def start_shared_gateway(stand_in, databases, tmp_path_factory):
    with _gateways(stand_in, databases, tmp_path_factory) as start:
        yield start


@pytest.fixture(scope="session")
def default_gateway(start_shared_gateway):
    return start_shared_gateway()


@pytest.fixture
def gateway(default_gateway, upstream):
    """A gateway on the default settings. Tests share it, so they leave its database alone."""
    return default_gateway
