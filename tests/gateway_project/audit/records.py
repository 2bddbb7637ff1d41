import time

from msgspec.structs import replace

from gateway_project.audit.counting import rollup
from gateway_project.audit.hashing import keyed_hash
from gateway_project.audit.record import RequestRecord, RuleHit, new_request_id
from gateway_project.audit.storage.store import Store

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
        permission="masked",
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


def count_everything():
    while rollup.count_batch():
        pass


def store(*records):
    connection = Store()
    connection.write(records)
    connection.close()
    return records


HITS = [
    (RuleHit("cn-mobile", 2, "PHONE", "replace", 2), 0.7),
    (RuleHit("email", 1, "EMAIL", "replace", 1), 0.4),
    (RuleHit("names", 1, "NAME", "replace", 3), 0.6),
    (RuleHit("addresses", 1, "ADDRESS", "replace", 1), 0.2),
    (RuleHit("ip", 1, "IP", "not_onboarded", 1), 0.03),
]
ERRORS = [(502, "placeholder_damaged"), (504, "upstream_timeout"), (429, "upstream_rate_limited")]


def history(rows, days, rng):
    """Traffic up to now, from 20 entry points, 20 keys and 200 tenants. Half of it has signed claims."""
    now = time.time()
    for index in range(rows):
        moment = now - days * 86400 * (1 - (index + 1) / rows)
        detection, upstream = rng.lognormvariate(-1, 0.6), rng.lognormvariate(7, 0.5)
        fields = {"request_id": f"{int(moment * 1000):012x}{rng.getrandbits(80):020x}", "time": moment}
        if index % 2:
            tenant = rng.randrange(200)
            fields |= {"caller": "jwt", "tenant": f"shop-{tenant}", "entry_point": f"desk-{tenant % 20}"}
            fields["subject_hash"] = keyed_hash(f"agent-{rng.randrange(2000)}")
            fields["ticket_hash"] = keyed_hash(f"T-{index // 6}")
        else:
            key = rng.randrange(20)
            fields |= {"caller": f"backend-{key}", "tenant": "", "entry_point": f"desk-{key}"}
            fields["key_id"] = 1 + key + 20 * (index > rows / 2)
        chance = rng.random()
        if chance < 0.005:
            yield blocked(**fields)
            continue
        status, error = rng.choice(ERRORS) if chance < 0.03 else (200, "")
        may_reveal = rng.random() < 0.3
        yield answered(
            **fields,
            rules=[hit for hit, share in HITS if rng.random() < share],
            permission="reveal" if may_reveal else "masked",
            revealed=may_reveal and not error,
            restored={"PHONE": 1, "NAME": 2} if may_reveal and not error else {},
            providers=["default"],
            prompt_tokens=rng.randrange(2000),
            completion_tokens=rng.randrange(300),
            status=status,
            error=error,
            detection_ms=detection,
            upstream_ms=upstream,
            total_ms=detection + upstream + 1,
        )
