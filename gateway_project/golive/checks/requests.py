"""The acceptance criteria on what reaches the model."""

from collections.abc import Iterator
from itertools import product
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from gateway_project.golive.checks.records import live_samples
from gateway_project.golive.checks.shared import OUR_FAULT, was_answered
from gateway_project.golive.report import Result, check
from gateway_project.golive.stage import Stage, echo
from gateway_project.golive.ticket import VALUES, messages
from masking.packs.samples import parse_sample
from masking.packs.templates import expand
from masking.rule import CREDENTIAL

# The specification's six kinds. They don't come from the rules, so retiring a rule can't retire its test.
CREDENTIALS = {
    "private-key": "%{dashes:5}BEGIN RSA PRIVATE KEY%{dashes:5}\nMIIE%{base64:60}",
    "github-token": "ghp_%{alnum:36}",
    "stripe-live-key": "sk_live_%{alnum:24}",
    "assignment": "api_key=%{alnum:32}",
    "authorization-header": "Authorization: Bearer %{alnum:40}",
    "url-password": "postgres://app:%{alnum:16}@db.example:5432/orders",
}
_PICTURE = {"type": "image_url", "image_url": {"url": "https://files.example/a.png"}}
_FILE = {"type": "file", "file": {"file_id": "file-1"}}
UNSUPPORTED: dict[str, dict[str, Any]] = {
    "built-in tools": {"web_search_options": {"search_context_size": "low"}},
    "image_url": {"messages": [{"role": "user", "content": [_PICTURE]}]},
    "file": {"messages": [{"role": "user", "content": [_FILE]}]},
    "role=function": {"messages": [{"role": "function", "content": "Hello"}]},
    "can_reveal": {"can_reveal": True},
    "upstream_url": {"upstream_url": "https://model.example"},
    "placeholder": messages(f"[[GW_PHONE_{'ab' * 16}]]"),
}


@check(
    "nothing-raw-leaves",
    gettext_lazy("No phone number, e-mail address or caller's key reaches the model"),
    gettext_lazy("Keep live rules for PHONE and EMAIL, and replace or block both at every entry point."),
)
def nothing_raw_leaves(stage: Stage, result: Result) -> None:
    for actor, stream in product(stage.actors, stage.streams):
        slug = actor.policy.slug
        for code, value in VALUES.items():
            text = f"请联系{value}，谢谢。"
            turns = [{"role": role, "content": text} for role in ("system", "user", "assistant", "user")]
            answer = stage.ask(actor, {"messages": turns}, stream=stream)
            if answer.sent_on(value):
                result.fail(_("%(slug)s: a raw %(code)s reached the model."), slug=slug, code=code)
            elif answer.error.get("data_class") != code:
                was_answered(actor, answer, result)
        answer = stage.ask(actor, actor.ticket.fields, stream=stream)
        if answer.sent_on(actor.key):
            result.fail(_("%(slug)s: the caller's key reached the model."), slug=slug)
        if was_answered(actor, answer, result) and not actor.has_scope and not stream:
            result.note(_("%(slug)s sent the model: %(text)s"), slug=slug, text=echo(answer.sent[0]))


@check(
    "credentials-refused",
    gettext_lazy("Every credential sample is refused, and the audit shows no call to the model"),
    gettext_lazy("Roll back the change that weakened the credential rules, or add a rule for what passed."),
)
def credentials_refused(stage: Stage, result: Result) -> None:
    cases = [(a, name, f"日志如下：\n{expand(t)}") for a in stage.actors for name, t in CREDENTIALS.items()]
    cases += [(stage.pair[0], slug, text) for slug, text in _credential_samples()]
    refused = {}
    for actor, name, text in cases:
        answer = stage.ask(actor, messages(text))
        if answer.outcome == "403 credential_detected" and answer.error.get("rule_id") and not answer.sent:
            refused[answer.request_id] = name
        else:
            problem = _("%(name)s: got %(outcome)s. Calls to the model: %(calls)s.")
            result.fail(problem, name=name, outcome=answer.outcome, calls=len(answer.sent))
    rows = stage.audit_rows()
    for request_id, name in refused.items():
        if rows.get(request_id, {}).get("upstream_called") is not False:
            result.fail(_("%(name)s: the audit does not show that the model was spared."), name=name)
    result.note(_("Requests with a credential: %(all)s. Refused: %(n)s."), all=len(cases), n=len(refused))


def _credential_samples() -> Iterator[tuple[str, str]]:
    for slug, _version, marked in live_samples(data_class=CREDENTIAL):
        text, spans = parse_sample(marked)
        if spans:
            yield slug, text


@check(
    "unsupported-refused",
    gettext_lazy("Streams, built-in tools, attachments, other roles and extra fields are refused"),
    OUR_FAULT,
)
def unsupported_refused(stage: Stage, result: Result) -> None:
    cases = UNSUPPORTED if True in stage.streams else {"stream": {"stream": True}} | UNSUPPORTED
    for actor, (name, fields) in product(stage.pair, cases.items()):
        answer = stage.ask(actor, actor.ticket.fields | fields)
        if answer.status != 422 or answer.sent:
            problem = _("%(name)s: got %(outcome)s. Calls to the model: %(calls)s.")
            result.fail(problem, name=name, outcome=answer.outcome, calls=len(answer.sent))
    # Each case is this ticket with one change, so that is what was refused.
    was_answered(stage.pair[0], stage.ask(stage.pair[0], stage.pair[0].ticket.fields), result)
    result.note(_("Tried: %(cases)s."), cases=", ".join(cases))
    if True in stage.streams:
        result.note(_("GATEWAY_STREAMING is on, so the other checks ran on streams too."))
