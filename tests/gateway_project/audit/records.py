import time

from msgspec.structs import replace

from gateway_project.audit.record import RequestRecord, RuleHit, new_request_id
from gateway_project.audit.store import Store

PHONES = RuleHit("cn-mobile", 2, "PHONE", "replace", 3)
KEY = RuleHit("private-key", 1, "CREDENTIAL", "block", 1)


def answered(**fields):
    record = RequestRecord(
        new_request_id(),
        time.time(),
        tenant="acme",
        caller="crm",
        entry_point="default",
        release=1,
        model="stand-in",
        rules=[PHONES],
        upstream_called=True,
        status=200,
        detection_ms=0.25,
        upstream_ms=800.0,
        total_ms=802.0,
    )
    return replace(record, **fields)


def blocked(**fields):
    refusal = {"status": 403, "error": "credential_detected", "rules": [KEY], "upstream_called": False}
    return answered(**refusal | {"upstream_ms": 0.0, "total_ms": 0.5} | fields)


def store(*records):
    connection = Store()
    connection.write(records)
    connection.close()
    return records
