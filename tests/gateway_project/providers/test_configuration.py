import pytest

from gateway_project.environment import Environment
from gateway_project.providers.configuration import read_providers, served_models


@pytest.fixture
def read(monkeypatch):
    def read(allowed=(), **variables):
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        env = Environment()
        return read_providers(env, list(allowed), 120), env.problems

    return read


def test_the_five_variables_alone_give_one_provider(read):
    providers, problems = read(["a", "b"], UPSTREAM_URL="https://one.example/v1", UPSTREAM_API_KEY="$first")

    (only,) = providers.values()
    assert (only.name, only.url, only.api_key) == ("default", "https://one.example/v1", "$first")
    assert (only.models, only.placeholders, problems) == ({"a": "a", "b": "b"}, "long", [])
    assert "$first" not in repr(providers)


def test_named_providers_share_every_setting_but_their_address_key_and_models(read):
    providers, problems = read(
        UPSTREAMS="CN, us",
        UPSTREAM_MODELS="unused",
        UPSTREAM_ALLOWED_NETWORKS="203.0.113.0/24, 198.51.100.0/24",
        UPSTREAM_CN_URL="https://cn.example/v1",
        UPSTREAM_CN_MODELS="draft = deepseek-chat, other",
        UPSTREAM_CN_PLACEHOLDERS="Compact",
        UPSTREAM_CN_COMPAT="system_role, max_tokens",
        UPSTREAM_US_MODELS="draft=gpt-4o-mini",
        UPSTREAM_US_ALLOWED_NETWORKS="192.0.2.0/24",
    )

    cn, us = providers["cn"], providers["us"]
    assert problems == [] and served_models(providers) == ["draft", "other"]
    assert cn.models == {"draft": "deepseek-chat", "other": "other"}
    assert (cn.placeholders, cn.compat, us.placeholders) == ("compact", ["system_role", "max_tokens"], "long")
    assert (len(cn.allowed_networks), len(us.allowed_networks)) == (2, 1)
    assert (cn.api_key, us.url, us.variable("URL")) == ("", "", "UPSTREAM_US_URL")


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("UPSTREAMS", "zq,zq"),
        ("UPSTREAMS", "zq-1"),
        ("UPSTREAM_MODELS", "zq="),
        ("UPSTREAM_PLACEHOLDERS", "zq"),
        ("UPSTREAM_COMPAT", "max_tokens,zq"),
        ("UPSTREAM_ALLOW_HTTP", "zq"),
        ("UPSTREAM_DEADLINE_SECONDS", "2zq"),
    ],
)
def test_a_bad_setting_is_named_without_its_value(read, name, value):
    _, (problem,) = read(**{name: value})
    assert problem.startswith(f"{name} must") and "zq" not in problem
