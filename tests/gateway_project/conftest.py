import pytest

from tests.gateway_project.access.provider import Provider
from tests.gateway_project.access.redis_server import RedisServer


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
