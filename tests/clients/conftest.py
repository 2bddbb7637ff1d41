"""Real client libraries, with their defaults, against the real server. No raw value may reach the model."""

import pytest

from tests.clients.model import VALUES, support_agent
from tests.gateway_project.api.support import gateway_with_tools
from tests.harness.models import says


@pytest.fixture
def gateway(start_shared_gateway, upstream):
    upstream.respond = says(support_agent)
    yield gateway_with_tools(start_shared_gateway)
    sent = "".join(received.body.decode() for received in upstream.received)
    assert sent and [value for value in VALUES if value in sent] == []


@pytest.fixture
def connection(gateway):
    return {"base_url": f"{gateway.url}/v1", "api_key": gateway.reveal_token}
