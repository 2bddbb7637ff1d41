import pytest
from django.core.management import CommandError

from gateway_project.access.checks import check_access
from gateway_project.checks import require_fit_settings

PROVIDER = {"JWT_ISSUER": "https://id.example", "JWT_AUDIENCE": "gateway"}


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ({}, []),
        ({"GATEWAY_MASKED_CALLER_TOKEN": "hunter", "GATEWAY_REVEAL_CALLER_TOKEN": "hunter"}, [1]),
        ({"GATEWAY_REVEAL_CALLER_TOKEN": "hunter口令"}, [2]),
        ({"GATEWAY_MASKED_CALLER_TOKEN": "unused"}, [3]),
        ({"JWT_JWKS_URL": "https://id.example/keys"}, [4, 4]),
        (PROVIDER, [4]),
        (PROVIDER | {"JWT_JWKS_URL": "https://id.example/keys"}, []),
        (PROVIDER | {"JWT_JWKS_URL": "http://127.0.0.1:8180/keys"}, []),
        (PROVIDER | {"JWT_JWKS_URL": "http://id.example/keys"}, [5]),
        (PROVIDER | {"JWT_JWKS_URL": "http://localhost.id.example/keys"}, [5]),
        (PROVIDER | {"JWT_JWKS_URL": "id.example/keys"}, [5]),
        ({"REDIS_URL": "rediss://cache.example:6380/1"}, []),
        ({"REDIS_URL": "cache.example:6379"}, [6]),
        ({"REDIS_URL": "redis://cache.example:hunter"}, [6]),
        ({"REDIS_URL": "redis://cache.example/0?hunter=1"}, [6]),
    ],
)
def test_a_bad_setting_is_named_without_its_value(settings, values, expected):
    for name, value in values.items():
        setattr(settings, name, value)
    found = check_access()
    assert [message.id for message in found] == [f"access.E{number:03}" for number in expected]
    assert "hunter" not in str(found)


def test_the_server_does_not_start_on_one(settings):
    settings.JWT_JWKS_URL = "https://id.example/keys"
    with pytest.raises(CommandError, match="JWT_AUDIENCE is not set"):
        require_fit_settings()
