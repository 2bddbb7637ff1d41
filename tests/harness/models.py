"""Ways for the stand-in model to behave, and the specification's ticket."""

import asyncio
import json

from aiohttp import web

from gateway_project.rehearsal.standin import send_stream

PHONE = "13800138000"
EMAIL = "li.wei@example.com"
TICKET = f"为订单 A-20260928-17 的客户 {PHONE} 起草回访短信，抄送 {EMAIL}。"


def sent_text(received):
    return received.json["messages"][-1]["content"]


echo = sent_text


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
