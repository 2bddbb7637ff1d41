import re

from aiohttp import web

from gateway_project.rehearsal.model_check.tasks import MOST_TASKS, drafting_tasks
from gateway_project.rehearsal.standin import StandIn, answering
from tests.harness.gateway import Gateway


def loses_brackets(received):
    return received.json["messages"][-1]["content"].replace("[[", "")


def test_it_scores_each_form_recommends_one_and_names_a_provider_that_fails(upstream, tmp_path):
    async def refuse(received):
        return web.json_response({"error": {"code": "invalid_api_key", "message": "zq"}}, status=401)

    upstream.respond = answering(loses_brackets)
    with StandIn(refuse) as refusing:
        providers = {
            "UPSTREAMS": "cn,us",
            "ALLOWED_MODELS": "draft",
            "UPSTREAM_CN_URL": upstream.url,
            "UPSTREAM_CN_API_KEY": "first",
            "UPSTREAM_CN_MODELS": "draft=their-name",
            "UPSTREAM_US_URL": refusing.url,
            "UPSTREAM_US_API_KEY": "second",
        }
        result = Gateway(tmp_path, "", **providers).manage("check_model", "--tickets", "4")

    assert result.stdout.startswith("This sends 4 invented tickets") and "16 requests" in result.stdout
    assert re.search(r"long +0/4 .*placeholder_damaged 4\ncompact +4/4 .*none", result.stdout), result
    assert "Recommended: UPSTREAM_CN_PLACEHOLDERS=compact." in result.stdout
    assert {(r.json["model"], r.headers["authorization"]) for r in upstream.received} == {
        ("their-name", "Bearer first")
    }
    values = [value for task in drafting_tasks(4) for value in task.values.values()]
    assert len(upstream.received) == 8
    assert not any(value in str(request.json) for request in upstream.received for value in values)
    assert len(refusing.received) == 1 and "UPSTREAM_US_*" in result.stdout and "zq" not in result.stdout
    assert result.returncode == 1 and "draft at us" in result.stderr


def test_the_tasks_differ_and_each_holds_what_it_asks_for():
    for language in ("en", "zh"):
        tasks = drafting_tasks(MOST_TASKS, [language])
        texts = [task.messages[-1]["content"] for task in tasks]
        assert len(set(texts)) == MOST_TASKS
        assert all(
            task.is_done_by(text) and not task.is_done_by("") for task, text in zip(tasks, texts, strict=True)
        )
