import stat
from dataclasses import replace

import pytest

from gateway_project.checks import check_serving
from gateway_project.environment import Environment
from tests.harness.gateway import Gateway

LOOPBACK = "http://127.0.0.1:9/v1/chat/completions"


def test_serve_refuses_to_start_and_names_every_bad_setting_but_no_value(tmp_path):
    bad = {
        "DEBUG": "true",
        "UPSTREAM_API_KEY": "",
        "ALLOWED_MODELS": " , ",
        "UPSTREAM_EXTRA_BODY": "[zq]",
        "UPSTREAM_AUTH_HEADER": "zq: zq",
        "UPSTREAM_CA_BUNDLE": "/zq.pem",
        "UPSTREAM_DEADLINE_SECONDS": "nan",
        "UPSTREAM_ALLOWED_NETWORKS": "zq",
        "DATABASE_URL": "mysql://zq@localhost/zq",
        "GATEWAY_STREAMING": "zq",
        "GATEWAY_MAX_IN_FLIGHT": "0",
        "SECRET_KEY": "zq",
        "TIME_ZONE": "Asia",
    }
    result = Gateway(tmp_path, "http://zq.example/v1", **bad).manage("serve")

    assert result.returncode == 1
    assert [name for name in [*bad, "UPSTREAM_URL"] if name not in result.stderr] == []
    assert "zq" not in result.stderr + result.stdout and "Traceback" not in result.stderr


@pytest.mark.parametrize(
    ("changes", "problem"),
    [
        ({"url": "https://model.example/v1"}, None),
        ({"url": "http://[::1]:8000/v1"}, None),
        ({"url": "http://model.example/v1", "allow_http": True}, None),
        ({"url": "http://127.0.0.1.example/v1"}, "gateway.E005"),
        ({"url": "https://user@model.example/v1"}, "gateway.E004"),
        ({"url": "model.example"}, "gateway.E004"),
        ({"api_key": "line\nbreak"}, "gateway.E006"),
        ({"extra_body": {"messages": []}}, "gateway.E008"),
    ],
)
def test_the_upstream_checks(settings, changes, problem):
    settings.UPSTREAMS = {"default": replace(settings.UPSTREAMS["default"], **changes)}
    assert [message.id for message in check_serving()] == ([problem] if problem else [])


def test_behind_a_tls_proxy_the_deployment_check_is_clean(tmp_path):
    gateway = Gateway(tmp_path, LOOPBACK, GATEWAY_BEHIND_TLS_PROXY="true")
    result = gateway.manage("check", "--deploy", "--fail-level", "DEBUG")
    assert result.returncode == 0, result.stderr


def test_a_missing_secret_key_is_generated_once_and_kept_private(tmp_path):
    first, second = (Environment().secret_key("UNSET_KEY", tmp_path / "data") for _ in range(2))

    (stored,) = (tmp_path / "data").iterdir()
    assert first == second == stored.read_text() and len(first) >= 50
    assert stat.S_IMODE(stored.stat().st_mode) == 0o600


def test_an_environment_file_as_windows_saves_it_is_read_and_a_bad_line_is_named(tmp_path):
    env_file = tmp_path / "env"
    env_file.write_bytes("\ufeffGATEWAY_STREAMING=true\r\n\r\nexport TIME_ZONE='Asia/Shanghai'\r\n".encode())
    gateway = Gateway(tmp_path, LOOPBACK, GATEWAY_ENV_FILE=str(env_file))
    show = "from django.conf import settings as s; print(s.GATEWAY_STREAMING, s.TIME_ZONE)"
    assert gateway.shell(show) == "True Asia/Shanghai"

    env_file.write_text("# Fine\nDATABASE_URL = postgres://zq\n")
    result = gateway.manage("check")
    assert result.returncode == 1 and "Line 2" in result.stderr and "zq" not in result.stderr
