import pytest
from langchain_core.messages import HumanMessage
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI

from gateway_project.rehearsal.standin import MODEL
from tests.clients.model import AFTER_LOOKUP, GREETING, Draft, get_order
from tests.harness.models import PHONE, TICKET


@pytest.fixture(params=[{}, {"use_responses_api": True}], ids=["chat", "responses"])
def model(request, connection):
    return ChatOpenAI(model=MODEL, **connection, **request.param)


def test_text_whole_and_streamed(model):
    assert model.invoke(TICKET).text == "".join(chunk.text for chunk in model.stream(TICKET)) == GREETING


@pytest.mark.parametrize("options", [{}, {"method": "function_calling"}, {"method": "json_mode"}], ids=str)
def test_with_structured_output(model, options):
    assert model.with_structured_output(Draft, **options).invoke(TICKET) == Draft(to=PHONE, text=GREETING)


@pytest.mark.parametrize("stream", [False, True])
def test_bind_tools(model, stream):
    lookup, question = tool(get_order), HumanMessage(TICKET, name="agent")
    bound = model.bind_tools([lookup])

    first = bound.invoke([question], stream=stream)
    (call,) = first.tool_calls

    assert bound.invoke([question, first, lookup.invoke(call)], stream=stream).text == AFTER_LOOKUP
