"""A reviewer finds a gap, has it classified, signs off and exports, and the endpoint follows."""

import re

from playwright.sync_api import expect

from rules.common import tables
from rules.common.roles import APPROVER, COMPLIANCE
from tests.harness.gateway import wait_until
from tests.rules.inventory.helpers import RECORD

TICKET = "Call 13800138000, or write to li@example.com."


def open_matrix(page, gateway):
    page.goto(f"{gateway.url}/admin/inventory/entrypoint/")


def cell(page, code):
    return page.locator(f"td[data-class={code}]")


def give_reason(page, reason):
    page.fill("[name=reason]", reason)
    page.click(".submit-row .default")


def classify(page, code, action):
    cell(page, code).click()
    page.get_by_label(action, exact=True).check()
    give_reason(page, "Agreed with the help desk")


def test_a_gap_is_classified_signed_off_and_exported(start_gateway, upstream, log_in):
    gateway = start_gateway()
    reviewer, approver = log_in(gateway, "reviewer", COMPLIANCE), log_in(gateway, "approver", APPROVER)

    reviewer.get_by_role("link", name="Entry points marked “Unclassified”").click()
    expect(cell(reviewer, "PROJECT_NAME")).to_contain_text("Unclassified")
    gaps = [gap.get_attribute("data-class") for gap in reviewer.locator("td.gap").all()]
    for code in [*gaps, "EMAIL"]:
        classify(reviewer, code, "Not onboarded")
    classify(reviewer, "BANK_CARD", "Block")
    expect(cell(reviewer, "EMAIL")).to_contain_text("Awaiting approval")
    expect(cell(reviewer, "BANK_CARD")).to_contain_text("Not published")

    reviewer.get_by_role("link", name="default", exact=True).click()
    reviewer.get_by_role("link", name="Edit", exact=True).click()
    for name, value in RECORD.items():
        if isinstance(value, str):
            reviewer.fill(f"[name={name}]", value)
    reviewer.get_by_role("button", name="Add another Source field").click()
    for number, (path, code) in enumerate([("customer.email", "EMAIL"), ("customer.mobile", "PHONE")]):
        reviewer.fill(f"[name=source_fields-{number}-path]", path)
        reviewer.check(f"[name=source_fields-{number}-data_classes][value={code}]")
    give_reason(reviewer, "The first record")

    card = "Refund to 6217000012345678907"
    assert gateway.post(card).status_code == gateway.post(TICKET).status_code == 200
    assert "li@example.com" not in str(upstream.received[-1].json)

    approver.reload()
    approver.get_by_role("link", name=f"Inventory changes to approve: {len(gaps) + 1}").click()
    approver.check("#action-toggle")
    approver.select_option("[name=action]", "approve_selected")
    approver.click("[name=index]")
    give_reason(approver, "The provider is under contract")
    open_matrix(approver, gateway)
    approver.get_by_role("link", name="Publish a release").click()
    give_reason(approver, "The reviewed inventory")

    wait_until(lambda: gateway.post(card).status_code == 403)
    refusal = gateway.post(card).json()["error"]
    assert refusal["data_class"] == "BANK_CARD"
    assert refusal["rule_id"]
    assert gateway.post(TICKET).status_code == 200
    assert "li@example.com" in str(upstream.received[-1].json)
    assert "13800138000" not in str(upstream.received[-1].json)

    wait_until(lambda: open_matrix(reviewer, gateway) or "Exposed: 1" in cell(reviewer, "EMAIL").inner_text())
    expect(cell(reviewer, "BANK_CARD")).to_have_class(re.compile(r"\bblock\b"))
    expect(reviewer.locator("td.gap")).to_have_count(0)
    reviewer.get_by_role("link", name="default", exact=True).click()
    reviewer.get_by_role("link", name="Sign off", exact=True).click()
    give_reason(reviewer, "Checked against the help desk's fields")
    open_matrix(reviewer, gateway)
    expect(reviewer.locator("tbody th.point")).to_contain_text("Signed off until")

    with reviewer.expect_download() as download:
        reviewer.get_by_role("link", name="Export xlsx").click()
    saved = {
        "name": "inventory.xlsx",
        "mimeType": "application/zip",
        "buffer": download.value.path().read_bytes(),
    }
    header, *rows = tables.read_sheets(saved["name"], saved["buffer"])["Inventory"]
    lines = [dict(zip(header, row, strict=False)) for row in rows]
    assert "Signed off by reviewer" in lines[0]["Remarks"]
    assert {line["Data class"] for line in lines if line.get("Live now") == "Block"} == {
        "BANK_CARD",
        "CREDENTIAL",
    }

    reviewer.get_by_role("link", name="Import", exact=True).click()
    reviewer.set_input_files("[name=file]", saved)
    reviewer.click(".submit-row .default")
    expect(reviewer.locator("#content")).to_contain_text("There is nothing to import")
