"""The acceptance criteria on what comes back."""

import re
from collections.abc import Callable
from itertools import product

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from gateway_project.golive.checks.shared import MARKER, OUR_FAULT, adding, placeholders_in, was_answered
from gateway_project.golive.report import Result, check
from gateway_project.golive.stage import Stage, echo
from gateway_project.golive.ticket import KNOWN_VALUE, VALUES
from gateway_project.rehearsal.standin import Responder, answering

DAMAGE: dict[str, Callable[[str], str]] = {
    "unknown": lambda placeholder: _change_id(placeholder, lambda id_: id_[:-1] + "01"[id_[-1] == "0"]),
    "digit-dropped": lambda placeholder: _change_id(placeholder, lambda id_: id_[:-1]),
    "no-id": lambda placeholder: _change_id(placeholder, lambda id_: ""),
    "lower-case": str.lower,
    "escaped": lambda placeholder: placeholder.replace("_", "\\_"),
    "no-opening": lambda placeholder: placeholder[2:],
    "truncated": lambda placeholder: placeholder[: len(placeholder) * 3 // 4],
}


def _change_id(placeholder: str, change: Callable[[str], str]) -> str:
    return re.sub(r"(?<=_)[0-9a-f]{6,}", lambda id_: change(id_[0]), placeholder)


def _saying(text: str) -> Responder:
    return answering(lambda received: text)


def _damaging(damage: Callable[[str], str]) -> Responder:
    """Whole placeholders first, so that there is something to restore before the fault."""
    return answering(lambda received: " ".join([echo(received), *map(damage, placeholders_in(received)[:1])]))


@check(
    "reveal-needs-scope",
    gettext_lazy("Only a caller with pii:reveal gets raw values, and no error or log holds one"),
    OUR_FAULT,
)
def reveal_needs_scope(stage: Stage, result: Result) -> None:
    for actor, stream in product(stage.actors, stage.streams):
        slug, (fields, values) = actor.policy.slug, actor.ticket
        answer = stage.ask(actor, fields, stream=stream)
        if was_answered(actor, answer, result):
            if actor.may_reveal and answer.text != fields["messages"][0]["content"]:
                result.fail(_("%(slug)s: a caller with pii:reveal did not get the values back."), slug=slug)
            if not actor.may_reveal and any(map(answer.shows, values)):
                result.fail(_("%(slug)s: a caller that may not reveal got a raw value."), slug=slug)
        for mistake in ({"model": values[0]}, {values[0]: values[0]}, {"temperature": values[0]}):
            if stage.ask(actor, fields | mistake, stream=stream).shows(values[0]):
                result.fail(_("%(slug)s: an error repeats a raw value."), slug=slug)
        answer = stage.ask(actor, fields, _damaging(DAMAGE["unknown"]))
        if any(map(answer.shows, values)):
            result.fail(_("%(slug)s: an error repeats a raw value."), slug=slug)
    kept = stage.log_through(answer) + str(stage.audit_rows())
    if any(text in kept for text in (*VALUES.values(), KNOWN_VALUE, "[[GW_", *(a.key for a in stage.actors))):
        result.fail(_("The log or the audit holds a raw value, a placeholder or a key."))
    revealing = sum(actor.may_reveal for actor in stage.actors)
    result.note(_("Callers tried: %(all)s. Allowed to reveal: %(n)s."), all=len(stage.actors), n=revealing)


@check(
    "requests-isolated",
    gettext_lazy("Each request has its own placeholders, and can't restore another's"),
    OUR_FAULT,
)
def requests_isolated(stage: Stage, result: Result) -> None:
    for actor, stream in product(stage.pair, stage.streams):
        fields, values = actor.ticket
        answers = [stage.ask(actor, fields, stream=stream) for _each in range(2)]
        if not all(was_answered(actor, answer, result) for answer in answers):
            continue
        first, second = (placeholders_in(answer.sent[0]) for answer in answers)
        if not first or any(first.count(placeholder) < 2 for placeholder in first):
            result.fail(_("A value that stands twice in one request did not get one placeholder."))
        if set(first) & set(second):
            result.fail(_("Two requests got the same placeholder."))
        crossed = stage.ask(actor, fields, _saying(" ".join(first)), stream)
        if not crossed.failed_closed or any(map(crossed.shows, values)):
            result.fail(_("Another request's placeholder got %(outcome)s."), outcome=crossed.outcome)
        if first and second and not result.evidence:
            result.note(_("One value, in two requests: %(one)s and %(two)s."), one=first[0], two=second[0])


@check(
    "replies-verified",
    gettext_lazy("A bad placeholder or a tool call fails closed, and the model's new fields are dropped"),
    OUR_FAULT,
)
def replies_verified(stage: Stage, result: Result) -> None:
    faults = {name: _damaging(damage) for name, damage in DAMAGE.items()}
    faults["tool-call"] = adding(
        lambda received: {"tool_calls": [{"type": "function", "function": {"name": "send_sms"}}]}
    )
    for actor, stream in product(stage.pair, stage.streams):
        for name, model in faults.items():
            answer = stage.ask(actor, actor.ticket.fields, model, stream)
            if not (answer.failed_closed and answer.sent):
                result.fail(_("%(name)s: the caller got %(outcome)s."), name=name, outcome=answer.outcome)
        answer = stage.ask(
            actor, actor.ticket.fields, adding(lambda received: {"reasoning_content": MARKER}), stream
        )
        if was_answered(actor, answer, result) and answer.shows(MARKER):
            result.fail(_("A field or header that the model added reached the caller."))
    result.note(_("Tried: %(cases)s."), cases=", ".join([*faults, "new-fields"]))
