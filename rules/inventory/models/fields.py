"""Text fields whose values survive a trip through a spreadsheet."""

from typing import Any

from django.core.validators import RegexValidator
from django.db import models
from django.utils.translation import gettext_lazy as _

one_line = RegexValidator(
    r"[\x00-\x1f\ufffe\uffff]", _("Write this on one line, without control characters."), inverse_match=True
)


def line(label: Any, max_length: int = 200, *, blank: bool = True, help_text: Any = "") -> models.CharField:
    return models.CharField(
        label, max_length=max_length, blank=blank, help_text=help_text, validators=[one_line]
    )
