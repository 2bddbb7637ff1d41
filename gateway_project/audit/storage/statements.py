"""The writer's SQL. A group of any size is one statement with one JSON parameter, so it costs the
interpreter the same few steps, and the same few hand-offs of its lock, as a single row."""

from typing import NamedTuple

from gateway_project.audit.storage.columns import REQUEST_COLUMNS, TEXT

_COLUMNS = {**REQUEST_COLUMNS, "signature": TEXT}
_FIXED = ("request_id", "time", "subject_hash", "ticket_hash")
_AMEND = ", ".join(f"{name} = excluded.{name}" for name in _COLUMNS if name not in _FIXED)

# Writing a row again amends it, which also makes a retry safe. An error is final, so a write that was given
# up on can't land late and undo it. Only its status may still become the 503 that the caller then got.
_REQUESTS = """
    INSERT INTO audit_request ({names}) SELECT {values} FROM {group} WHERE true
    ON CONFLICT (request_id) DO UPDATE SET {amend}
    WHERE audit_request.error = '' OR (audit_request.error = excluded.error AND excluded.status = 503)"""

# Runs before the request's own row is written, in its transaction, so a retry counts nothing twice. It also
# means that the IDs of an incident's requests lie between those of its first and its last request.
_INCIDENT = """
    INSERT INTO audit_incident (rule_id, caller, entry_point, tenant, count,
                                first_seen, last_seen, first_request_id, last_request_id)
    SELECT {rule_id}, {caller}, {entry_point}, {tenant}, 1, {time}, {time}, {request_id}, {request_id}
    FROM {row} WHERE NOT EXISTS (SELECT 1 FROM audit_request WHERE request_id = {request_id})
    ON CONFLICT (rule_id, caller, entry_point, tenant) WHERE closed_at IS NULL DO UPDATE SET
        count = audit_incident.count + 1,
        first_seen = {least}(audit_incident.first_seen, excluded.first_seen),
        last_seen = {greatest}(audit_incident.last_seen, excluded.last_seen),
        last_request_id = excluded.last_request_id"""


class Statements(NamedTuple):
    requests: str  # Takes a JSON array of rows.
    incident: str  # Takes a rule ID and one row.


def _statements(vendor: str, **dialect: str) -> Statements:
    stored = {
        name: getattr(kind, vendor).store.format(index=index)
        for index, (name, kind) in enumerate(_COLUMNS.items())
    }
    return Statements(
        _REQUESTS.format(names=", ".join(stored), values=", ".join(stored.values()), amend=_AMEND, **dialect),
        _INCIDENT.format(**stored, **dialect),
    )


SQLITE = _statements(
    "sqlite",
    # The offset keeps SQLite from merging the queries, and so from printing the row anew for each column.
    group="(SELECT value FROM json_each(?) LIMIT -1 OFFSET 0)",
    rule_id="?",
    row="(SELECT ? AS value)",
    least="min",
    greatest="max",
)
POSTGRESQL = _statements(
    "postgresql",
    group="jsonb_array_elements(%s::jsonb)",
    rule_id="%s::text",
    row="(SELECT %s::jsonb AS value) AS given",
    least="least",
    greatest="greatest",
)
