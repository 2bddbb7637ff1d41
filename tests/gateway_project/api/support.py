"""One gateway with streaming and tools switched on, and ways to ask it that hide the wire format."""

import json
from functools import cache
from types import SimpleNamespace

import openai

from gateway_project.rehearsal.standin import MODEL
from tests.harness.gateway import wait_until

ACTING_TOOLS = ["get_order", "send_sms"]
OUTPUT_TOOLS = ["Draft", "final_result"]  # The second is pydantic-ai's own name.
MODES = ["chat", "chat stream", "responses", "responses stream"]


def make_policy_live(gateway, values):
    gateway.shell(f"from tests.rules.inventory.helpers import make_live; make_live({values!r})")


@cache
def gateway_with_tools(start_shared_gateway):
    gateway = start_shared_gateway(GATEWAY_STREAMING="true")
    make_policy_live(gateway, {"tools": sorted(ACTING_TOOLS + OUTPUT_TOOLS), "output_tools": OUTPUT_TOOLS})
    tools = [{"type": "function", "function": {"name": "get_order"}}]
    wait_until(lambda: "no tools" not in gateway.post(tools=tools, model="none").text)
    return gateway


def post_response(gateway, *, token=None, **fields):
    headers = {"Authorization": f"Bearer {token or gateway.masked_token}"}
    return gateway.http.post("/v1/responses", json={"model": MODEL, **fields}, headers=headers)


def ask(gateway, mode, text, *, reveal=True, tools=(), **options):
    """Through the SDK. Gives the text, the calls, the request's ID, and our error code if there was one."""
    sdk = gateway.sdk(gateway.reveal_token if reveal else gateway.masked_token)
    result = SimpleNamespace(text="", calls=[], error=None)
    try:
        (_ask_chat if "chat" in mode else _ask_responses)(sdk, "stream" in mode, text, tools, options, result)
    except openai.APIError as error:
        result.error = error.code
        if isinstance(error, openai.APIStatusError):
            result.request_id = error.request_id
    return result


def _ask_chat(sdk, stream, text, tools, options, result):
    offered = [{"type": "function", "function": {"name": name}} for name in tools]
    messages = [{"role": "user", "content": text}]
    raw = sdk.chat.completions.with_raw_response.create(
        **{"model": MODEL, "messages": messages, "tools": offered, "stream": stream, **options}
    )
    result.request_id = raw.request_id
    for choice in (chunk.choices[0] for chunk in raw.parse()) if stream else raw.parse().choices:
        message = choice.delta if stream else choice.message
        result.text += message.content or ""
        result.calls += [
            (c.function.name, json.loads(c.function.arguments)) for c in message.tool_calls or ()
        ]
        result.finish_reason = choice.finish_reason


def _ask_responses(sdk, stream, text, tools, options, result):
    offered = [{"type": "function", "name": name} for name in tools]
    raw = sdk.responses.with_raw_response.create(
        **{"model": MODEL, "input": text, "tools": offered, "stream": stream, **options}
    )
    result.request_id = raw.request_id
    for event in raw.parse() if stream else ():
        result.text += event.delta if event.type == "response.output_text.delta" else ""
        if event.type == "response.output_item.done" and event.item.type == "function_call":
            result.calls.append((event.item.name, json.loads(event.item.arguments)))
    if not stream:
        result.text = raw.parse().output_text
        calls = [item for item in raw.parse().output if item.type == "function_call"]
        result.calls = [(item.name, json.loads(item.arguments)) for item in calls]
