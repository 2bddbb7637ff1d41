"""Puts the audit's codes in words."""

from django import template
from django.utils.translation import gettext as _

from gateway_project.audit.reading import outcomes
from masking.rule import Action

register = template.Library()
register.filter(outcomes.error_words)


@register.filter
def action_words(action: str) -> str:
    words: dict[str, str] = {
        Action.REPLACE: _("Replaced"),
        Action.BLOCK: _("Blocked"),
        Action.NOT_ONBOARDED: _("Sent to the model unmasked"),
    }
    return words.get(action, action)
