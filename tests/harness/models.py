"""Ways for the stand-in model to behave, and the specification's ticket."""

import asyncio
import json

from aiohttp import web

from gateway_project.rehearsal.standin import completion, event, events, send_stream
from masking.placeholders import PLACEHOLDER

PHONE = "13800138000"
EMAIL = "li.wei@example.com"
TICKET = f"为订单 A-20260928-17 的客户 {PHONE} 起草回访短信，抄送 {EMAIL}。"


def sent_text(received):
    return received.json["messages"][-1]["content"]


echo = sent_text


def first_placeholder(received, data_class="PHONE"):
    return next(found for found in PLACEHOLDER.findall(received.body.decode()) if f"_{data_class}_" in found)


def tool_call(name, arguments):
    text = arguments if isinstance(arguments, str) else json.dumps(arguments)
    return {"id": f"theirs-{name}", "type": "function", "function": {"name": name, "arguments": text}}


def says(write):
    """`write` gives a text, or a list of tool calls. In a stream, their arguments come in small pieces."""

    async def respond(received):
        said = write(received)
        if received.json.get("stream"):
            return await send_stream(received, events(said) if isinstance(said, str) else _call_events(said))
        body = completion(said) if isinstance(said, str) else completion(None, "tool_calls")
        if not isinstance(said, str):
            body["choices"][0]["message"]["tool_calls"] = said
        return web.json_response(body)

    return respond


def _call_events(calls):
    for index, call in enumerate(calls):
        name, arguments = call["function"].values()
        yield event({"tool_calls": [call | {"index": index, "function": {"name": name, "arguments": ""}}]})
        for start in range(0, len(arguments), 5):
            yield event(
                {"tool_calls": [{"index": index, "function": {"arguments": arguments[start : start + 5]}}]}
            )
    yield event({}, "tool_calls")
    yield from events("")[1:]


def sends(body, status=200, headers=None):
    """`body` is bytes, something to encode as JSON, or a function of the request that gives either."""

    async def respond(received):
        content = body(received) if callable(body) else body
        content = content if isinstance(content, bytes) else json.dumps(content).encode()
        return web.Response(body=content, status=status, headers=headers, content_type="application/json")

    return respond


def streams(pieces, then_hang=False):
    async def respond(received):
        response = await send_stream(received, pieces(received) if callable(pieces) else pieces)
        return await hangs(received) if then_hang else response

    return respond


async def hangs(received):
    await asyncio.sleep(300)
