import asyncio

import pytest
from pydantic_ai import Agent, NativeOutput

from gateway_project.rehearsal.standin import MODEL
from tests.clients.model import AFTER_LOOKUP, GREETING, Draft, get_order
from tests.harness.models import PHONE, TICKET


@pytest.fixture(params=["openai", "openai-chat"])
def model(request, connection, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", connection["base_url"])
    monkeypatch.setenv("OPENAI_API_KEY", connection["api_key"])
    return f"{request.param}:{MODEL}"


def test_text_with_history(model):
    async def converse():
        agent = Agent(model, instructions="Be brief.")
        first = await agent.run(TICKET)
        return [first.output, (await agent.run("Again", message_history=first.all_messages())).output]

    assert asyncio.run(converse()) == [GREETING] * 2


@pytest.mark.parametrize("output_type", [Draft, NativeOutput(Draft)], ids=["output tool", "native"])
@pytest.mark.parametrize("stream", [False, True])
def test_a_tool_and_then_a_structured_answer(model, output_type, stream):
    async def run():
        agent = Agent(model, output_type=output_type, tools=[get_order])
        if not stream:
            return (await agent.run(TICKET)).output
        async with agent.run_stream(TICKET) as result:
            return await result.get_output()

    assert asyncio.run(run()) == Draft(to=PHONE, text=AFTER_LOOKUP)
