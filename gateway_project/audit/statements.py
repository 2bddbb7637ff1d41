"""The writer's SQL. A group of any size is one prepared statement with one JSON parameter, so it costs
the interpreter the same few steps, and the same few hand-offs of its lock, as a single row."""

from typing import NamedTuple

from gateway_project.audit.record import RequestRecord

_PLAIN = [name for name in RequestRecord.__struct_fields__ if name != "time"]
_INSERT = f"INSERT INTO audit_request (time, {', '.join(_PLAIN)})"
# Writing a row again amends it, which also makes a retry safe. An error is final, so a write that was given
# up on can't land late and undo it. Only its status may still become the 503 that the caller then got.
_AMENDABLE = [name for name in _PLAIN if name not in ("request_id", "subject_hash", "ticket_hash")]
_OR_AMEND = f"""
    ON CONFLICT (request_id) DO UPDATE SET {", ".join(f"{name} = excluded.{name}" for name in _AMENDABLE)}
    WHERE audit_request.error = '' OR (audit_request.error = excluded.error AND excluded.status = 503)"""

# Runs before the request's own row is written, in its transaction, so a retry counts nothing twice.
_INCIDENT = """
    INSERT INTO audit_incident (rule_id, caller, entry_point, tenant, count,
                                first_seen, last_seen, first_request_id, last_request_id)
    SELECT {rule_id}, {caller}, {entry_point}, {tenant}, 1, {time}, {time}, {request_id}, {request_id}
    WHERE NOT EXISTS (SELECT 1 FROM audit_request WHERE request_id = {request_id})
    ON CONFLICT (rule_id, caller, entry_point, tenant) WHERE closed_at IS NULL DO UPDATE SET
        count = audit_incident.count + 1,
        first_seen = {least}(audit_incident.first_seen, excluded.first_seen),
        last_seen = {greatest}(audit_incident.last_seen, excluded.last_seen),
        last_request_id = excluded.last_request_id"""
_INCIDENT_TEXTS = ("rule_id", "caller", "entry_point", "tenant", "request_id")

# SQLite compares times as text, so they are spelt exactly as Django spells them.
_SQLITE_TIME = "replace(strftime('%Y-%m-%d %H:%M:%f000', {}, 'unixepoch'), '.000000', '')"


class Statements(NamedTuple):
    begin: str
    requests: str
    incident: str


SQLITE = Statements(
    begin="BEGIN IMMEDIATE",
    requests=f"""{_INSERT}
        SELECT {_SQLITE_TIME.format("json_extract(value, '$.time')")},
               {", ".join(f"json_extract(value, '$.{name}')" for name in _PLAIN)}
        FROM json_each(:group) WHERE true {_OR_AMEND}""",
    incident=_INCIDENT.format(
        time=_SQLITE_TIME.format(":time"),
        least="min",
        greatest="max",
        **{name: f":{name}" for name in _INCIDENT_TEXTS},
    ),
)

POSTGRESQL = Statements(
    begin="BEGIN",
    requests=f"""{_INSERT}
        SELECT to_timestamp((value ->> 'time')::float8), {", ".join(f"given.{name}" for name in _PLAIN)}
        FROM jsonb_array_elements(%(group)s::jsonb),
             jsonb_populate_record(NULL::audit_request, value - 'time') AS given {_OR_AMEND}""",
    incident=_INCIDENT.format(
        time="to_timestamp(%(time)s)",
        least="least",
        greatest="greatest",
        **{name: f"%({name})s::text" for name in _INCIDENT_TEXTS},
    ),
)
