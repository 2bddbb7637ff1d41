import pytest

from tests.gateway_project.api.support import gateway_with_tools


@pytest.fixture
def full_gateway(start_shared_gateway, upstream):
    return gateway_with_tools(start_shared_gateway)
