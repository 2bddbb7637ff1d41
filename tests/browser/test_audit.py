import json
import secrets

from playwright.sync_api import expect

from rules.common.roles import COMPLIANCE
from tests.gateway_project.access.provider import Provider, sign
from tests.harness.models import TICKET


def test_compliance_traces_an_agent_and_closes_an_incident(start_gateway, log_in, request):
    provider = Provider()
    request.addfinalizer(provider.stop)
    gateway = start_gateway(**provider.settings)
    agent = {"token": sign(sub="agent-4471"), "headers": {"X-Ticket-ID": "T-1"}}
    gateway.post(TICKET, **agent)
    refused = gateway.post(f"postgres://app:x{secrets.token_hex(8)}@db.internal/orders", **agent)
    gateway.post(TICKET, token=gateway.reveal_token)
    page = log_in(gateway, "reviewer", COMPLIANCE)

    page.get_by_text("1 blocked credential awaits rotation").click()
    page.get_by_role("link", name=refused.json()["error"]["rule_id"]).first.click()
    expect(page.locator(".field-first_request_id")).to_contain_text(refused.headers["x-request-id"])
    page.get_by_role("link", name="Close incident").click()
    page.get_by_label("Note").fill("Rotated the orders login.")
    page.get_by_role("button", name="Close incident").click()
    expect(page.locator(".field-closed_by")).to_contain_text("reviewer")
    page.get_by_role("link", name="Show them").click()
    expect(page.locator("#result_list tbody tr")).to_have_count(1)

    page.get_by_label("JWT subject").fill("agent-4471")
    page.keyboard.press("Enter")
    expect(page.locator("#result_list tbody tr")).to_have_count(2)
    assert "agent-4471" not in page.url + page.content() + gateway.log()
    page.get_by_label("Outcome").select_option("answered")
    page.get_by_role("button", name="Apply").click()
    expect(page.locator("#result_list tbody tr")).to_have_count(1)
    with page.expect_download() as download:
        page.get_by_text("Download as JSON Lines").click()
    row = json.loads(download.value.path().read_text())
    assert (row["caller"], row["tenant"], row["permission"]) == ("jwt", "acme", "masked")

    page.goto(f"{gateway.url}/admin/audit/summary/")
    expect(page.locator(".figures b")).to_have_text(["3", "2", "1", "1", "0"])
    page.locator(".figures").get_by_text("Answered with raw values").click()
    expect(page.locator("#result_list tbody tr")).to_contain_text(["env:reveal"])
