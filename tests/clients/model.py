"""A support task, and a stand-in model that does it in whichever way a client asks."""

import json

from pydantic import BaseModel, Field

from tests.gateway_project.api.support import OUTPUT_TOOLS
from tests.harness.models import EMAIL, PHONE, first_placeholder, tool_call

COURIER = "13900139000"
VALUES = (PHONE, EMAIL, COURIER)
ORDER_ID = "A-20260928-17"


class Draft(BaseModel):
    """A text message to a customer."""

    to: str = Field(pattern=r"^1\d{10}$")
    text: str = Field(max_length=70)


def get_order(order_id: str) -> str:
    """Look up an order by its ID."""
    assert order_id == ORDER_ID
    return json.dumps({"status": "shipped", "courier_phone": int(COURIER)})


GREETING = f"您好 {PHONE}"
AFTER_LOOKUP = f"快递员 {COURIER}"


def support_agent(received):
    request = received.json
    tools = [tool["function"]["name"] for tool in request.get("tools", ())]
    results = [message["content"] for message in request["messages"] if message["role"] == "tool"]
    if "get_order" in tools and not results:
        return [tool_call("get_order", {"order_id": ORDER_ID})]
    phone = first_placeholder(received)
    text = f"快递员 {json.loads(results[0]).get('courier_phone')}" if results else f"您好 {phone}"
    if output_tools := [name for name in tools if name in OUTPUT_TOOLS]:
        return [tool_call(output_tools[0], {"to": phone, "text": text})]
    wants_json = request.get("response_format", {}).get("type", "text") != "text"
    return json.dumps({"to": phone, "text": text}) if wants_json else text
