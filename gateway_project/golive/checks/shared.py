"""What the checks on the rehearsal gateway share."""

import re
from collections.abc import Callable
from typing import Any

import msgspec
from aiohttp import web
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from gateway_project.golive.rehearsed import Rehearsed
from gateway_project.golive.report import Result
from gateway_project.golive.stage import StageCaller, echo
from gateway_project.rehearsal.standin import Received, Responder
from masking.compact import CODE
from masking.placeholders import PLACEHOLDER

_EITHER_FORM = re.compile(f"{PLACEHOLDER.pattern}|{CODE.pattern}")
MARKER = "only-for-the-gateway"
OUR_FAULT = _(
    "Do not go live. No setting should cause this: reinstall the gateway, and report it if it stays."
)


def placeholders_in(received: Received) -> list[str]:
    return _EITHER_FORM.findall(echo(received))


def adding(message_fields: Callable[[Received], dict[str, Any]]) -> Responder:
    """A model that echoes, and adds these message fields, an unknown field and an unknown header."""

    async def respond(received: Received) -> web.StreamResponse:
        streams = received.json.get("stream")
        message = {"role": "assistant", "content": echo(received), **message_fields(received)}
        choice = {"delta" if streams else "message": message, "finish_reason": "stop", "new_field": MARKER}
        body = msgspec.json.encode({"id": MARKER, "model": MARKER, "new_field": MARKER, "choices": [choice]})
        return web.Response(
            body=b"data: %b\n\ndata: [DONE]\n\n" % body if streams else body,
            content_type="text/event-stream" if streams else "application/json",
            headers={"X-New-Header": MARKER},
        )

    return respond


def was_answered(actor: StageCaller, answer: Rehearsed, result: Result) -> bool:
    """A refused request shows nothing, so it must not count as one that leaked nothing."""
    if not answer.answered:
        text = gettext("%(slug)s: an ordinary ticket got %(outcome)s, so this could not be checked.")
        result.fail(text, slug=actor.policy.slug, outcome=answer.outcome)
    return answer.answered
