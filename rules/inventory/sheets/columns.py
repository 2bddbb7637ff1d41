"""The sheet's columns and words. An import understands both languages, whichever the screen is in."""

import unicodedata
from collections.abc import Callable, Iterable
from typing import TypeVar

from django.conf import settings
from django.utils import translation
from django.utils.translation import gettext as _

from masking.rule import Action
from rules.inventory.changes import label_of
from rules.inventory.models.entry_point import RECORD_FIELDS
from rules.inventory.overview import COUNTED_DAYS
from rules.releases.policy import ACTION_LABELS, SETTING_LABELS, UNDECIDED

Meaning = TypeVar("Meaning")

FOR_READERS = ("live", "exposed", "remarks")  # An import ignores these.


def headings() -> dict[str, str]:
    return {
        "entry_point": _("Entry point"),
        **{name: label_of(name) for name in (*RECORD_FIELDS, *SETTING_LABELS)},
        "source_field": _("Source field"),
        "description": _("Description"),
        "data_class": _("Data class"),
        "data_class_name": _("Data class name"),
        "classification": _("Classification"),
        "live": _("Live now"),
        "exposed": _("Exposed in %(days)s days") % {"days": COUNTED_DAYS},
        "remarks": _("Remarks"),
    }


def plain(word: str) -> str:
    """Without letter case, width, spaces or punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", word).casefold()))


def vocabulary(words: Callable[[], Iterable[tuple[object, Meaning]]]) -> dict[str, Meaning]:
    known: dict[str, Meaning] = {}
    for language, _name in settings.LANGUAGES:
        with translation.override(language):
            known |= {plain(str(word)): meaning for word, meaning in words()}
    return known


def column_words() -> Iterable[tuple[object, str]]:
    yield from ((word, key) for key, heading in headings().items() for word in (key, heading))
    yield from [("slug", "entry_point"), (_("data classes"), "data_class"), ("country", "recipient_country")]


def action_words() -> Iterable[tuple[object, str]]:
    yield from ((word, str(action)) for action in Action for word in (action, ACTION_LABELS[action]))
    yield from [(_("Default"), UNDECIDED), (_("Replace"), str(Action.REPLACE))]


def flag_words() -> Iterable[tuple[object, bool]]:
    yield from ((word, True) for word in (_("Yes"), "y", "true", "on", "1"))
    yield from ((word, False) for word in (_("No"), "n", "false", "off", "0"))


def all_models_words() -> Iterable[tuple[object, bool]]:
    return [(_("All models"), True), ("all", True)]
