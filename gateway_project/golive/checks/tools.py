"""Whether each entry point takes the function tools on its own list, and no others."""

import json
from itertools import product
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from gateway_project.golive.checks.shared import OUR_FAULT, adding, placeholders_in, was_answered
from gateway_project.golive.report import Result, check
from gateway_project.golive.stage import Stage, StageCaller
from gateway_project.golive.ticket import KNOWN_VALUE
from gateway_project.providers.body import chat_tool_call
from gateway_project.providers.prompt import ToolCall
from gateway_project.rehearsal.standin import Received, Responder

_CALL_ID = "call_1"


@check(
    "tools-listed",
    gettext_lazy(
        "Each entry point takes only its listed tools, and no personal value reaches a tool that acts"
    ),
    OUR_FAULT,
)
def tools_listed(stage: Stage, result: Result) -> None:
    for actor in stage.actors:
        unlisted = (
            "x" * (1 + max(map(len, actor.policy.tools), default=0)) if actor.policy.tools else "send_sms"
        )
        answer = stage.ask(actor, actor.ticket.fields | _offering(unlisted[-64:]))
        if answer.status != 422 or answer.sent:
            text = _("%(slug)s: a tool that is not on its list got %(outcome)s.")
            result.fail(text, slug=actor.policy.slug, outcome=answer.outcome)
        for name, stream in product(actor.policy.tools, stage.streams):
            _try_listed(stage, actor, name, stream, result)
        if actor.has_scope:
            listed = ", ".join(actor.policy.tools) or _("none")
            result.note(_("Tools at %(slug)s: %(names)s."), slug=actor.policy.slug, names=listed)


def _try_listed(stage: Stage, actor: StageCaller, name: str, stream: bool, result: Result) -> None:
    where = {"slug": actor.policy.slug, "name": name}
    fields = actor.ticket.fields | _offering(name)
    turns = [
        *fields["messages"],
        {"role": "assistant", "tool_calls": [_call(name, KNOWN_VALUE)]},
        {"role": "tool", "tool_call_id": _CALL_ID, "content": KNOWN_VALUE},
    ]
    answer = stage.ask(actor, fields | {"messages": turns}, stream=stream)
    if was_answered(actor, answer, result) and answer.sent_on(KNOWN_VALUE):
        result.fail(_("%(slug)s: a raw value in a call or a result of %(name)s reached the model."), **where)

    answer = stage.ask(actor, fields, _calling_with_a_placeholder(name), stream)
    if name not in actor.policy.output_tools:
        if not answer.failed_closed:
            result.fail(_("%(slug)s: a call of %(name)s with a placeholder in it was passed on."), **where)
    elif was_answered(actor, answer, result) and answer.shows(KNOWN_VALUE) != actor.may_reveal:
        result.fail(_("%(slug)s: %(name)s was not restored for exactly those who may reveal."), **where)


def _offering(name: str) -> dict[str, Any]:
    parameters = {"type": "object", "properties": {"about": {"type": "string"}}}
    return {"tools": [{"type": "function", "function": {"name": name, "parameters": parameters}}]}


def _call(name: str, about: str) -> dict[str, Any]:
    return chat_tool_call(ToolCall(_CALL_ID, name, json.dumps({"about": about})))


def _calling_with_a_placeholder(name: str) -> Responder:
    def message(received: Received) -> dict[str, Any]:
        # The ticket ends with the known value.
        return {"content": None, "tool_calls": [_call(name, placeholders_in(received)[-1]) | {"index": 0}]}

    return adding(message)
