"""The sheet's columns and words. An import understands both languages, whichever the screen is in."""

from collections.abc import Iterable

from django.db.models import Model
from django.utils.translation import gettext as _

from masking.rule import Action
from rules.inventory.changes import FIELD, label_of
from rules.inventory.labels import ACTION_LABELS, EMPTY_LIST_LABELS, SETTING_LABELS
from rules.inventory.models.entry_point import RECORD_FIELDS
from rules.inventory.overview import COUNTED_DAYS
from rules.releases.policy import UNDECIDED

FOR_READERS = ("live", "exposed", "remarks")  # An import ignores these.
RECORD_COLUMNS = (*RECORD_FIELDS, *SETTING_LABELS)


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
        "chinese_name": _("Chinese name"),
        "stamp": _("Export stamp"),
    }


def column_of(key: str) -> str:
    """The column that holds this key of an EntryPointEdit."""
    if key in RECORD_COLUMNS:
        return key
    return "source_field" if key.startswith(FIELD) else "classification"


def cleaned(model: type[Model], name: str, cell: str) -> str:
    """A cell as the value of a model's field. A line break inside a cell is only layout."""
    text = " ".join(cell.replace("\r\n", "\n").replace("\t", " ").split("\n"))
    return str(model._meta.get_field(name).clean(text, None))  # type: ignore[union-attr]


def column_words() -> Iterable[tuple[object, str]]:
    yield from ((word, key) for key, heading in headings().items() for word in (key, heading))
    yield from [("slug", "entry_point"), (_("data classes"), "data_class"), ("country", "recipient_country")]


def action_words() -> Iterable[tuple[object, str]]:
    yield from ((word, str(action)) for action in Action for word in (action, ACTION_LABELS[action]))
    yield from [(_("Default"), UNDECIDED), (_("Replace"), str(Action.REPLACE))]


def flag_words() -> Iterable[tuple[object, bool]]:
    yield from ((word, True) for word in (_("Yes"), "y", "true", "on", "1"))
    yield from ((word, False) for word in (_("No"), "n", "false", "off", "0"))


def empty_list_words() -> Iterable[tuple[object, bool]]:
    """Each word follows its column's key, so that “none” can't be read as all models."""
    yield from ((f"{column} {label}", True) for column, label in EMPTY_LIST_LABELS.items())
    yield from [("allowed_models all", True), ("tools none", True), ("output_tools none", True)]
