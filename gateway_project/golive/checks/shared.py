from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from gateway_project.golive.rehearsed import Rehearsed
from gateway_project.golive.report import Result
from gateway_project.golive.stage import StageCaller

OUR_FAULT = _(
    "Do not go live. No setting should cause this: reinstall the gateway, and report it if it stays."
)


def was_answered(actor: StageCaller, answer: Rehearsed, result: Result) -> bool:
    """A refused request shows nothing, so it must not count as one that leaked nothing."""
    if not answer.answered:
        text = gettext("%(slug)s: an ordinary ticket got %(outcome)s, so this could not be checked.")
        result.fail(text, slug=actor.policy.slug, outcome=answer.outcome)
    return answer.answered
