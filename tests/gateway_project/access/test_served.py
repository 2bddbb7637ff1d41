"""Signed claims, keys and limits on the real server, with two workers."""

from gateway_project.audit.hashing import keyed_hash
from tests.gateway_project.access.provider import sign
from tests.harness.gateway import wait_until
from tests.harness.models import PHONE, TICKET

ISSUE = """
    from gateway_project.access import keys, models
    from rules.inventory.models import EntryPoint
    from tests.gateway_project.access.helpers import person
    fields = {"name": "crm", "entry_point": EntryPoint.objects.get(), "requests_per_minute": 0}
    account = models.CallerAccount.objects.create(**fields)
    print(keys.issue(person("root", superuser=True), account, "Test")[1])
"""
REVOKE = """
    from gateway_project.access import keys, models
    key = models.ApiKey.objects.get()
    keys.revoke(key.created_by, key, "Test")
"""


def test_callers_end_to_end(start_gateway, upstream, provider, redis_server, settings):
    gateway = start_gateway(
        workers=2,
        REDIS_URL=redis_server.url,
        GATEWAY_RATE_LIMIT_PER_MINUTE="3",
        AUDIT_HASH_KEY=settings.AUDIT_HASH_KEY,
        **provider.settings,
    )

    def post(token, ticket="TICKET-77"):
        # A new connection each time, so that both workers get some.
        return gateway.post(TICKET, token=token, headers={"X-Ticket-ID": ticket, "Connection": "close"})

    token = sign(scope="pii:reveal", tickets=["TICKET-77"])
    revealed = post(token)
    assert PHONE in revealed.text
    assert post(token, "TICKET-78").json()["error"]["code"] == "ticket_not_owned"
    unknown = post(sign(entry_point=PHONE))
    assert unknown.json()["error"]["code"] == "entry_point_closed"
    assert post(sign(exp=1)).status_code == 401
    assert [post(token).status_code for _ in range(6)] == [200, 200, 429, 429, 429, 429]
    assert len(upstream.received) == 3

    key = gateway.shell(ISSUE)
    wait_until(lambda: all(post(key).status_code == 200 for _ in range(10)))
    gateway.shell(REVOKE)
    wait_until(lambda: all(post(key).status_code == 401 for _ in range(10)))

    rows = gateway.audit_rows()
    row = rows[revealed.headers["X-Request-ID"]]
    assert (row["caller"], row["tenant"], row["revealed"]) == ("jwt", "acme", True)
    assert (row["subject_hash"], row["ticket_hash"]) == (keyed_hash("agent-4471"), keyed_hash("TICKET-77"))
    assert rows[unknown.headers["X-Request-ID"]]["entry_point"] == ""
    seen = str([rows, gateway.log(), upstream.received, redis_server.client.keys()])
    assert not any(text in seen for text in ("agent-4471", "TICKET-77", PHONE, token, key))
