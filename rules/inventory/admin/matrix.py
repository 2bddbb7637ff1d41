"""The entry points' list page is the matrix."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.contrib import admin
from django.contrib.admin.views.main import ChangeList
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from rules.common.admin import url_of
from rules.inventory.admin.disclosure import Disclosure, disclosures
from rules.inventory.cells import MEANINGS, Cell, CellState
from rules.inventory.changes import label_of
from rules.inventory.gaps import Gap, GapKind, gaps_of, is_reviewed
from rules.inventory.labels import listed
from rules.inventory.models.entry_point import RECORD_FIELDS
from rules.inventory.overview import COUNTED_DAYS, Field, Overview, Row, overview

MARKS = {**dict(GapKind.choices), "exposed": _("Exposed values")}


@dataclass
class Line:
    """A row with its gaps, ready for a template."""

    row: Row
    gaps: list[Gap]
    disclosure: Disclosure | None = None

    @classmethod
    def of(cls, row: Row) -> "Line":
        return cls(row, gaps_of(row))

    @classmethod
    def in_full(cls, rows: Sequence[Row]) -> list["Line"]:
        return [cls(row, gaps_of(row), facts) for row, facts in zip(rows, disclosures(rows), strict=True)]

    @property
    def legend(self) -> list[tuple[CellState, object]]:
        return list(MEANINGS.items())

    @property
    def fields(self) -> list[tuple[Field, str]]:
        return [(field, listed(self.row.names[code] for code in field.codes)) for field in self.row.fields]

    @property
    def marks(self) -> dict[str, Any]:
        found = {str(gap.kind) for gap in self.gaps}
        if self.row.proposals:
            found.add(str(GapKind.PENDING))
        if any(cell.exposed for cell in self.row.cells):
            found.add("exposed")
        return {mark: label for mark, label in MARKS.items() if mark in found}

    @property
    def cells(self) -> list[tuple[Cell, Gap | None]]:
        by_class = {gap.data_class: gap for gap in self.gaps if gap.kind != GapKind.PENDING}
        return [(cell, by_class.get(cell.code)) for cell in self.row.cells]

    @property
    def record(self) -> list[tuple[str, str]]:
        return [(label_of(name), getattr(self.row.point, name)) for name in RECORD_FIELDS]

    @property
    def is_reviewed(self) -> bool:
        return is_reviewed(self.row)

    @property
    def classify_url(self) -> str:
        return url_of(self.row.point, "classify")


class MarkFilter(admin.SimpleListFilter):
    title = _("state")
    parameter_name = "mark"

    def __init__(self, request: HttpRequest, *args: Any) -> None:
        self.view: Overview = overview()
        self.lines = {row.point.pk: Line.of(row) for row in self.view.rows}
        super().__init__(request, *args)

    def lookups(self, request: HttpRequest, model_admin: admin.ModelAdmin) -> list[tuple[str, str]]:
        counts = Counter(mark for line in self.lines.values() for mark in line.marks)
        return [(mark, f"{label} ({counts[mark]})") for mark, label in MARKS.items() if counts[mark]]

    def has_output(self) -> bool:
        return True

    def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
        # Only what the overview holds, in case an entry point was added in between.
        wanted = [pk for pk, line in self.lines.items() if not self.value() or self.value() in line.marks]
        return queryset.filter(pk__in=wanted)


def matrix_context(changelist: ChangeList) -> dict[str, Any]:
    marks = next(spec for spec in changelist.filter_specs if isinstance(spec, MarkFilter))
    live = marks.view.live
    return {
        "title": _("Inventory"),
        "is_nav_sidebar_enabled": False,
        "live": live,
        "days": COUNTED_DAYS,
        "legend": list(MEANINGS.items()),
        "lines": [marks.lines[point.pk] for point in changelist.result_list],
        "filters": list(marks.choices(changelist)),
        "unpublished": any(GapKind.UNPUBLISHED in line.marks for line in marks.lines.values()),
    }
