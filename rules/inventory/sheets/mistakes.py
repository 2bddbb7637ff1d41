"""Cells that are well formed, but that their author can't have meant to import."""

import re
from itertools import islice

from django.utils.translation import gettext as _

from rules.common.credentials import CredentialTyped, Guard
from rules.inventory.changes import EntryPointEdit, FieldChange
from rules.inventory.labels import plain
from rules.inventory.models import EntryPoint
from rules.inventory.sheets.columns import column_of
from rules.inventory.sheets.reading import Sheet

MAX_CREDENTIALS_SHOWN = 100


def note_mistyped_slugs(sheet: Sheet) -> None:
    """A slip in an ID would add an entry point, and leave the real one as it was."""

    def outline(slug: str) -> tuple[str, ...]:
        """The same for IDs that differ only in punctuation, or in the order of their letters."""
        return "".join(sorted(filter(str.isalpha, slug))), *re.findall(r"\d+", slug)

    stored = set(EntryPoint.objects.values_list("slug", flat=True))
    by_outline = {outline(slug): slug for slug in stored}
    in_file: dict[str, str] = {}
    for slug, wanted in sheet.wanted.items():
        meant = by_outline.get(outline(slug)) or in_file.setdefault(plain(slug), slug)
        if slug not in stored and meant != slug:
            text = _(
                "There is no such entry point. Did you mean %(slug)s? If not, add it with the form first."
            )
            sheet.errors.add(wanted.first_row, "entry_point", text % {"slug": meant})


def note_credentials(sheet: Sheet, edits: list[EntryPointEdit]) -> None:
    """The change log would refuse these too, but it can't say in which row they are."""
    typed = [
        (sheet.wanted[edit.slug].rows[key], column_of(key), text)
        for edit in edits
        for key, value in edit.values.items()
        for text in FieldChange(key, None, value).typed_texts
    ]
    typed += [
        (sheet.wanted[edit.slug].first_row, "entry_point", edit.slug) for edit in edits if not edit.revision
    ]
    if secrets := [*islice(Guard().secrets_in(text for _row, _column, text in typed), MAX_CREDENTIALS_SHOWN)]:
        refusal = CredentialTyped(secrets)
        for row, column, text in typed:
            if refusal.holds(text):
                sheet.errors.add(row, column, str(refusal))
