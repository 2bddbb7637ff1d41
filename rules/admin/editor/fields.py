"""Form fields that hold lists, one entry a line."""

import re
from collections.abc import Sequence
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from masking.matching.fragments import FRAGMENT_NAME

LINE_BREAK = "↵"


class LinesField(forms.CharField):
    """Blank and repeated lines are dropped. A line break inside an entry is written as ↵."""

    def __init__(self, rows: int = 3, **kwargs: Any) -> None:
        widget = forms.Textarea({"rows": rows, "class": "text", "spellcheck": "false"})
        super().__init__(required=False, widget=widget, **kwargs)

    def prepare_value(self, value: Sequence[str] | str | None) -> str:
        return value if isinstance(value, str) else "\n".join(map(_line, value or ()))

    def clean(self, value: Any) -> tuple[Any, ...]:
        # An entry that wasn't touched keeps the spaces and line ends that a text box can't show.
        stored = {_line(entry): entry for entry in self.initial or ()}
        lines = (line.strip() for line in re.split(r"[\r\n]", super().clean(value)))
        return tuple(dict.fromkeys(stored.get(x) or x.replace(LINE_BREAK, "\n") for x in lines if x))


def _line(entry: str) -> str:
    return re.sub(r"\r\n?|\n", LINE_BREAK, entry).strip()


class FragmentsField(LinesField):
    """Each line is `name = pattern`. Its initial value is such lines, and its cleaned value is pairs."""

    def clean(self, value: Any) -> tuple[tuple[str, str], ...]:
        fragments: dict[str, str] = {}
        for number, line in enumerate(super().clean(value), 1):
            name, _equals, pattern = line.partition("=")
            name, pattern = name.strip(), pattern.removeprefix(" ")
            if not FRAGMENT_NAME.fullmatch(name) or not pattern or name in fragments:
                problem = _("Write a name that is used once, in small letters, then = and a pattern.")
                raise ValidationError(
                    _("Line %(number)s: %(problem)s") % {"number": number, "problem": problem}
                )
            fragments[name] = pattern
        return tuple(fragments.items())
