"""The inventory beside the live release. Screens, exports and go-live all read this, so they agree."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from typing import NamedTuple

from django.db.models import Max, QuerySet, Sum
from django.utils import timezone

from rules.inventory.cells import Cell, state_of
from rules.inventory.labels import SETTING_LABELS, ClassNames, changes_between, describe_value
from rules.inventory.models import DataClass, EntryPoint, Proposal, SignOff, SourceField
from rules.models import DailyCount
from rules.releases.policy import EntryPolicy
from rules.releases.serving import Serving, serving

COUNTED_DAYS = 30


class Field(NamedTuple):
    path: str
    description: str
    codes: list[str]


class Setting(NamedTuple):
    name: str
    label: str
    live: str
    unpublished: str  # The approved value, where it differs from the live one.
    proposal: Proposal | None


@dataclass
class Row:
    point: EntryPoint
    approved: EntryPolicy
    live: EntryPolicy | None
    fields: list[Field]
    cells: list[Cell]
    proposals: dict[str, Proposal]  # Pending, by setting.
    sign_off: SignOff | None  # The latest, which may no longer hold.
    names: ClassNames

    @cached_property
    def unpublished(self) -> list[str]:
        return list(changes_between(self.live, self.approved, self.names)) if self.live else []

    @property
    def settings(self) -> list[Setting]:
        shown = []
        for name, label in SETTING_LABELS.items():
            live = describe_value(name, self.live.value_of(name)) if self.live else "—"
            approved = describe_value(name, self.approved.value_of(name))
            unpublished = "" if approved == live else approved
            shown.append(Setting(name, str(label), live, unpublished, self.proposals.get(name)))
        return shown


@dataclass
class Overview:
    live: Serving
    classes: list[DataClass]
    rows: list[Row]


def overview(slugs: Iterable[str] | None = None) -> Overview:
    """A constant number of queries, for these entry points or for all."""
    points = EntryPoint.objects.all() if slugs is None else EntryPoint.objects.filter(slug__in=list(slugs))
    view = Overview(serving(), DataClass.in_display_order(), [])
    fields, counts = _fields(points), _counts(points)
    names = {each.code: each.label for each in view.classes}
    proposals = Proposal.objects.pending_by_setting(points)
    latest = SignOff.objects.filter(entry_point__in=points).values("entry_point").annotate(last=Max("pk"))
    signed = SignOff.objects.filter(pk__in=latest.values("last")).select_related("reviewer")
    sign_offs = {sign_off.entry_point_id: sign_off for sign_off in signed}

    for point in points.prefetch_related("classifications"):
        live = view.live.entry_points.get(point.slug)
        row = Row(
            point=point,
            approved=point.policy(),
            live=live,
            fields=fields[point.pk],
            cells=[],
            proposals=proposals.get(point.pk, {}),
            sign_off=sign_offs.get(point.pk),
            names=names,
        )
        for data_class in view.classes:
            hits, exposed = counts.get((point.slug, data_class.code), (0, 0))
            row.cells.append(_cell(row, data_class, view.live.detectors[data_class.code], hits, exposed))
        view.rows.append(row)
    return view


def row_of(point: EntryPoint) -> Row:
    return overview([point.slug]).rows[0]


def _cell(row: Row, data_class: DataClass, detectors: int, hits: int, exposed: int) -> Cell:
    code = data_class.code
    chosen = row.approved.value_of(code)
    return Cell(
        data_class=data_class,
        state=state_of(code, row.live, bool(detectors)),
        detectors=detectors,
        chosen=chosen,
        unpublished=chosen != row.live.value_of(code) if row.live else False,
        proposal=row.proposals.get(code),
        source_fields=[field.path for field in row.fields if code in field.codes],
        hits=hits,
        exposed=exposed,
    )


def _fields(points: QuerySet[EntryPoint]) -> defaultdict[int, list[Field]]:
    found: dict[tuple[int, str], Field] = {}
    links = SourceField.objects.filter(entry_point__in=points).order_by("path", "data_classes")
    for key, path, description, code in links.values_list(
        "entry_point", "path", "description", "data_classes"
    ):
        field = found.setdefault((key, path), Field(path, description, []))
        if code:
            field.codes.append(code)
    by_point = defaultdict(list)
    for (key, _path), field in found.items():
        by_point[key].append(field)
    return by_point


def _counts(points: QuerySet[EntryPoint]) -> dict[tuple[str, str], tuple[int, int]]:
    since = timezone.localdate() - timedelta(days=COUNTED_DAYS)
    recent = DailyCount.objects.filter(day__gt=since, entry_point__in=points.values("slug"))
    totals = recent.values_list("entry_point", "data_class").annotate(Sum("hits"), Sum("exposed"))
    return {(slug, code): (hits, exposed) for slug, code, hits, exposed in totals}
