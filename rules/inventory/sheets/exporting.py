"""For each entry point: a row for its record, one for each source field, and one for each data class."""

from collections.abc import Iterator

from django.utils.translation import gettext as _

from rules.common import tables
from rules.inventory.cells import Cell
from rules.inventory.gaps import Gap, gaps_of, is_reviewed
from rules.inventory.labels import SETTING_LABELS, describe_value
from rules.inventory.models.entry_point import RECORD_FIELDS
from rules.inventory.overview import Overview, Row
from rules.inventory.sheets.columns import headings


def table(view: Overview) -> Iterator[list[str]]:
    columns = headings()
    yield list(columns.values())
    for row in view.rows:
        for line in _lines(row):
            line["entry_point"] = row.point.slug
            yield [line.get(column, "") for column in columns]


def as_csv(view: Overview) -> bytes:
    return tables.write_csv(table(view))


def _lines(row: Row) -> Iterator[dict[str, str]]:
    gaps = gaps_of(row)
    yield {
        **{name: getattr(row.point, name) for name in RECORD_FIELDS},
        **{name: describe_value(name, row.approved.value_of(name)) for name in SETTING_LABELS},
        "live": "; ".join(f"{setting.label}: {setting.live}" for setting in row.settings),
        "remarks": " ".join(_record_remarks(row, gaps)),
    }
    for field in row.fields:
        yield {
            "source_field": field.path,
            "description": field.description,
            "data_class": ", ".join(field.codes),
        }
    for cell in row.cells:
        yield {
            "data_class": cell.code,
            "data_class_name": cell.data_class.label,
            "classification": "" if cell.is_fixed else cell.chosen_label,
            "live": str(cell.state.label),
            "exposed": str(cell.exposed) if cell.detectors or cell.exposed else "",
            "remarks": " ".join(_class_remarks(cell, gaps)),
        }


def _record_remarks(row: Row, gaps: list[Gap]) -> Iterator[str]:
    if row.sign_off and is_reviewed(row):
        signed = {"reviewer": row.sign_off.reviewer, "day": row.sign_off.valid_until}
        yield _("Signed off by %(reviewer)s, until %(day)s.") % signed
    yield from (gap.text for gap in gaps if not gap.data_class)
    yield from (
        _awaiting(proposal.summary) for name, proposal in row.proposals.items() if name in SETTING_LABELS
    )


def _class_remarks(cell: Cell, gaps: list[Gap]) -> Iterator[str]:
    yield from (gap.text for gap in gaps if gap.data_class == cell.code)
    if cell.unpublished:
        yield _("This classification isn't published yet.")
    if cell.proposal:
        yield _awaiting(cell.proposal.summary)


def _awaiting(change: str) -> str:
    return _("Awaiting approval: %(change)s.") % {"change": change}
