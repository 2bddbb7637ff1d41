import ssl

import pytest
import trustme

from gateway_project.rehearsal.standin import StandIn
from tests.harness.gateway import error_of


@pytest.mark.parametrize(
    ("name", "trusted", "works"),
    [("127.0.0.1", True, True), ("127.0.0.1", False, False), ("other.example", True, False)],
)
def test_the_upstreams_certificate_is_verified(start_gateway, tmp_path, name, trusted, works):
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert(name).configure_cert(tls)
    authority.cert_pem.write_to_path(bundle := str(tmp_path / "ca.pem"))

    with StandIn(tls=tls) as model:
        gateway = start_gateway(UPSTREAM_URL=model.url, UPSTREAM_CA_BUNDLE=bundle if trusted else "")
        response = gateway.post("hello")

    assert error_of(response) == ((200, None) if works else (502, "upstream_unreachable"))
    assert len(model.received) == works
