"""A policy's settings and values in words, in the reader's language."""

import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, TypeVar

from django.conf import settings
from django.utils import translation
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from masking.rule import Action
from rules.releases.policy import NAME_LISTS, SETTINGS, SWITCHES, EntryPolicy

Meaning = TypeVar("Meaning")
ClassNames = Mapping[str, str]  # By code.

ACTION_LABELS = {
    Action.REPLACE: _("Detect and replace"),
    Action.BLOCK: _("Block"),
    Action.NOT_ONBOARDED: _("Not onboarded"),
}
SETTING_LABELS = {
    "enabled": _("Switched on"),
    "may_reveal": _("May reveal"),
    "checks_ticket": _("Checks ticket ownership"),
    "allowed_models": _("Allowed models"),
    "providers": _("Allowed providers"),
    "tools": _("Allowed tools"),
    "output_tools": _("Output-only tools"),
}
EMPTY_LIST_LABELS = {
    "allowed_models": _("All models"),
    "providers": _("No providers"),
    "tools": _("No tools"),
    "output_tools": _("No tools"),
}


def describe_value(setting: str, value: Any) -> str:
    if setting in NAME_LISTS:
        return ", ".join(value) or str(EMPTY_LIST_LABELS[setting])
    if setting in SWITCHES:
        return gettext("Yes") if value else gettext("No")
    return str(ACTION_LABELS[Action(value)]) if value else gettext("Default")


def describe_change(setting: str, before: Any, after: Any, names: ClassNames) -> str:
    label = SETTING_LABELS.get(setting) or names.get(setting, setting)
    return f"{label}: {describe_value(setting, before)} → {describe_value(setting, after)}"


def changes_between(before: EntryPolicy, after: EntryPolicy, names: ClassNames) -> Iterator[str]:
    for setting in [*SETTINGS, *sorted(before.actions | after.actions)]:
        old, new = before.value_of(setting), after.value_of(setting)
        if old != new:
            yield describe_change(setting, old, new, names)


def listed(items: Iterable[object]) -> str:
    """Joins words for a sentence. Chinese has a comma of its own for lists."""
    return translation.pgettext("between the items of a list", ", ").join(map(str, items))


def plain(word: str) -> str:
    """A word as it is compared: without letter case, width, spaces or punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", word).casefold()))


def vocabulary(words: Callable[[], Iterable[tuple[object, Meaning]]]) -> dict[str, Meaning]:
    """The meaning of each plain word. It calls `words` once in each language."""
    known: dict[str, Meaning] = {}
    for language, _name in settings.LANGUAGES:
        with translation.override(language):
            known |= {plain(str(word)): meaning for word, meaning in words()}
    return known
