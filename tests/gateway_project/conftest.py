import pytest

from tests.gateway_project.access.provider import Provider
from tests.gateway_project.access.redis_server import RedisServer
from tests.gateway_project.api.support import gateway_with_tools


@pytest.fixture
def full_gateway(start_shared_gateway, upstream):
    return gateway_with_tools(start_shared_gateway)


@pytest.fixture
def provider(settings):
    provider = Provider()
    for name, value in provider.settings.items():
        setattr(settings, name, value)
    yield provider
    provider.stop()


@pytest.fixture
def redis_server(settings, tmp_path):
    server = RedisServer(tmp_path)
    settings.REDIS_URL = server.url
    yield server
    server.stop()
