"""For each entry point: a row for its record, one for each source field, and one for each data class."""

from collections.abc import Iterator
from typing import Any

from django.utils.translation import gettext as _

from rules.common import tables
from rules.inventory.cells import Cell, CellState
from rules.inventory.changes import FIELD, field_value
from rules.inventory.gaps import Gap, gaps_of, is_reviewed
from rules.inventory.labels import describe_value
from rules.inventory.models.entry_point import RECORD_FIELDS
from rules.inventory.overview import Overview, Row
from rules.inventory.sheets import stamps
from rules.inventory.sheets.columns import FOR_READERS, headings
from rules.releases.policy import SETTINGS


def table(view: Overview) -> Iterator[list[str]]:
    columns = headings()
    yield list(columns.values())
    for row in view.rows:
        gaps = gaps_of(row)
        for line in _record_line(row, gaps), *_field_lines(row), *_class_lines(row, gaps):
            line["entry_point"] = row.point.slug
            yield [line.get(column, "") for column in columns]


def as_csv(view: Overview) -> bytes:
    return tables.write_csv(table(view))


def _record_line(row: Row, gaps: list[Gap]) -> dict[str, str]:
    record = {name: getattr(row.point, name) for name in RECORD_FIELDS}
    policy = {name: row.approved.value_of(name) for name in SETTINGS}
    line = {
        **record,
        **{name: describe_value(name, value) for name, value in policy.items()},
        "live": "; ".join(f"{setting.label}: {setting.live}" for setting in row.settings),
        "remarks": " ".join(_record_remarks(row, gaps)),
    }
    return _stamped(row, line, record | policy)


def _field_lines(row: Row) -> Iterator[dict[str, str]]:
    for field in row.fields:
        yield {
            "source_field": field.path,
            "description": field.description,
            "data_class": ", ".join(field.codes),
            "stamp": stamps.stamp(
                row.point.slug, {FIELD + field.path: field_value(field.description, field.codes)}
            ),
        }


def _class_lines(row: Row, gaps: list[Gap]) -> Iterator[dict[str, str]]:
    for cell in row.cells:
        data_class = cell.data_class
        line = {
            "data_class": cell.code,
            "data_class_name": row.names[cell.code] if data_class.is_builtin else data_class.name,
            "chinese_name": data_class.chinese_name,
            "classification": "" if cell.is_fixed else cell.chosen_label,
            "live": str(cell.state.label),
            "exposed": str(cell.exposed) if cell.detectors or cell.exposed else "",
            "remarks": " ".join(_class_remarks(cell, gaps)),
        }
        yield _stamped(row, line, {} if cell.is_fixed else {cell.code: cell.chosen})


def _stamped(row: Row, line: dict[str, str], values: dict[str, Any]) -> dict[str, str]:
    code = line.get("data_class", "")
    shown = dict(stamps.for_readers(column, code, line.get(column, "")) for column in FOR_READERS)
    return line | {"stamp": stamps.stamp(row.point.slug, values | shown)}


def _record_remarks(row: Row, gaps: list[Gap]) -> Iterator[str]:
    if row.sign_off and is_reviewed(row):
        signed = {"reviewer": row.sign_off.reviewer, "day": row.sign_off.valid_until}
        yield _("Signed off by %(reviewer)s, until %(day)s.") % signed
    yield from (gap.text for gap in gaps if not gap.data_class)
    yield from (_awaiting(proposal.summary) for name, proposal in row.proposals.items() if name in SETTINGS)


def _class_remarks(cell: Cell, gaps: list[Gap]) -> Iterator[str]:
    if cell.state == CellState.NOT_ONBOARDED:
        yield _("It reaches the provider unmasked.")
    yield from (gap.text for gap in gaps if gap.data_class == cell.code)
    if cell.unpublished:
        yield _("This classification isn't published yet.")
    if cell.proposal:
        yield _awaiting(cell.proposal.summary)


def _awaiting(change: str) -> str:
    return _("Awaiting approval: %(change)s.") % {"change": change}
