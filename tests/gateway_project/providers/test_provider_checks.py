from dataclasses import replace

import pytest

from gateway_project.checks import check_serving

ELSEWHERE = "http://proxy.example:3128"


@pytest.mark.parametrize(
    ("changes", "problems"),
    [
        ({"url": "https://model.example/v1", "proxy": ELSEWHERE}, []),
        ({"api_key": ""}, ["UPSTREAM_CN_API_KEY is not set."]),
        ({"models": {}}, ["UPSTREAM_CN_MODELS is not set."]),
        ({"proxy": "socks5://proxy.example"}, ["UPSTREAM_CN_URL is not https.", "UPSTREAM_CN_PROXY must be"]),
        ({"proxy": ELSEWHERE}, ["UPSTREAM_CN_URL is not https."]),
    ],
)
def test_a_problem_names_that_providers_own_variable(settings, changes, problems):
    settings.UPSTREAMS = settings.UPSTREAMS | {
        "cn": replace(settings.UPSTREAMS["default"], name="cn", **changes)
    }
    found = [message.msg for message in check_serving()]
    assert len(found) == len(problems) and all(map(str.startswith, found, problems))


def test_an_allowed_model_must_have_a_provider(settings):
    settings.ALLOWED_MODELS = [*settings.ALLOWED_MODELS, "mistyped"]
    assert [message.id for message in check_serving()] == ["gateway.E011"]
