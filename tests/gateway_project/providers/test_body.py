import json
from dataclasses import replace

from gateway_project.providers.body import encode_request
from gateway_project.providers.prompt import Controls, Prompt, PromptMessage, ToolCall
from gateway_project.rehearsal.standin import MODEL


def sent(settings, prompt, **changes):
    return json.loads(encode_request(prompt, replace(settings.UPSTREAMS["default"], **changes)).body)


def test_both_output_limits_are_never_sent(settings):
    prompt = Prompt(
        controls=Controls(model=MODEL, options={"max_tokens": 9, "max_completion_tokens": 20}), messages=[]
    )
    assert sent(settings, prompt) == {"model": MODEL, "messages": [], "max_completion_tokens": 9}
    assert sent(settings, prompt, compat=["max_tokens"]) == {"model": MODEL, "messages": [], "max_tokens": 9}


def test_only_a_provider_that_demands_a_thought_signature_gets_the_waiver(settings):
    calls = [ToolCall("call00001", "get_order", "{}")]
    prompt = Prompt(controls=Controls(model=MODEL), messages=[PromptMessage("assistant", None, calls)])

    plain, waived = (
        sent(settings, prompt, compat=compat)["messages"][0]["tool_calls"][0]
        for compat in ([], ["thought_signature"])
    )

    waiver = {"google": {"thought_signature": "skip_thought_signature_validator"}}
    assert "extra_content" not in plain and waived == plain | {"extra_content": waiver}
