import secrets

from rules.common.roles import COMPLIANCE
from tests.harness.gateway import wait_until


def test_a_leaked_credential_is_told_once_across_an_outage_and_a_restart(
    start_gateway, receiver, mail_server
):
    settings = {name: str(value) for name, value in (receiver.settings | mail_server.settings).items()}
    gateway = start_gateway(workers=2, **settings)
    gateway.add_user("reviewer", COMPLIANCE)
    gateway.shell(
        "from django.contrib.auth.models import User; User.objects.update(email='reviewer@example.com')"
    )
    password = f"x{secrets.token_hex(8)}"

    receiver.status = 503
    receiver.may_answer.clear()
    refused = gateway.post(f"postgres://app:{password}@db.internal/orders")
    wait_until(lambda: receiver.attempts and mail_server.messages, 60)
    assert gateway.post("hello").status_code == 200  # While the webhook hangs.
    receiver.may_answer.set()
    wait_until(lambda: "notice_failed" in gateway.log(), 60)
    gateway.stop()

    receiver.status = 200
    gateway.start()
    (event,) = wait_until(lambda: receiver.events, 60)
    assert event["data"]["request_id"] == refused.headers["x-request-id"]
    assert mail_server.recipients == ["reviewer"]
    assert password not in f"{receiver.attempts} {mail_server.messages[0]}"
