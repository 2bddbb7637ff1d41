"""The inventory as a reviewer and an approver use it, and the endpoint following what they decide."""

import io
import re

import openpyxl
import pytest
from playwright.sync_api import expect

from rules.common.roles import APPROVER, COMPLIANCE
from tests.harness.gateway import wait_until
from tests.rules.inventory.helpers import RECORD

TICKET = "Call 13800138000, or write to li@example.com."
SUBMIT = ".submit-row .default"


@pytest.fixture
def gateway(start_gateway):
    return start_gateway()


@pytest.fixture
def reviewer(gateway, log_in):
    return log_in(gateway, "reviewer", COMPLIANCE)


@pytest.fixture
def approver(gateway, log_in):
    return log_in(gateway, "approver", APPROVER)


def link(page, name):
    return page.locator("#content").get_by_role("link", name=name).first


def open_page(page, path=""):
    page.goto(f"{page.url.partition('/admin/')[0]}/admin/{path}")


def open_matrix(page):
    open_page(page, "inventory/entrypoint/")


def cell(page, code):
    return page.locator(f"[data-class={code}]")


def give_reason(page, reason):
    page.fill("[name=reason]", reason)
    page.click(SUBMIT)


def classify(page, code, action):
    open_matrix(page)
    cell(page, code).click()
    page.get_by_label(action).check()
    give_reason(page, "Agreed with the help desk")


def approve_and_publish(approver):
    open_page(approver)
    link(approver, "Inventory changes to approve").click()
    give_reason(approver, "The provider is under contract")
    give_reason(approver, "The reviewed inventory")


def test_a_first_sign_off_takes_at_most_twelve_clicks_from_the_home_page(reviewer, approver):
    clicks = []

    def click(target):
        clicks.append(target)
        target.click()

    def submit(page, reason):
        page.fill("[name=reason]", reason)
        click(page.locator(SUBMIT))

    next_step = reviewer.locator("#checklist .next .button")
    click(link(reviewer, "Next step for the entry point default"))
    click(next_step)
    for name, value in RECORD.items():
        if isinstance(value, str):
            reviewer.fill(f"[name={name}]", value)
    reviewer.fill("[name=source_fields-0-path]", "ticket.body")
    click(reviewer.locator("[name=source_fields-0-data_classes][value=PHONE]"))
    submit(reviewer, "The first record")
    click(next_step)
    expect(reviewer.get_by_label("Internal project name")).to_be_checked()
    submit(reviewer, "Tickets name no projects")
    expect(reviewer.locator("#checklist .next")).to_contain_text("waits for someone else")

    approver.reload()
    click(link(approver, "Inventory changes to approve"))
    expect(approver.locator("#proposals")).to_contain_text("reach the provider unmasked")
    submit(approver, "Agreed")
    submit(approver, "The reviewed inventory")

    reviewer.reload()
    click(next_step)
    submit(reviewer, "Checked against the help desk's fields")
    expect(reviewer.locator("#content")).to_contain_text("Nothing is left to do")
    assert len(clicks) <= 12


def test_traffic_and_the_record_follow_a_published_classification(gateway, upstream, reviewer, approver):
    classify(reviewer, "EMAIL", "Not onboarded")
    classify(reviewer, "BANK_CARD", "Block")
    open_matrix(reviewer)
    expect(cell(reviewer, "EMAIL")).to_contain_text("Awaiting approval")
    expect(cell(reviewer, "BANK_CARD")).to_contain_text("Not published")
    card = "Refund to 6217000012345678907"
    assert gateway.post(card).status_code == gateway.post(TICKET).status_code == 200
    assert "li@example.com" not in str(upstream.received[-1].json)

    approve_and_publish(approver)
    wait_until(lambda: gateway.post(card).status_code == 403)
    assert gateway.post(card).json()["error"]["data_class"] == "BANK_CARD"
    assert gateway.post(TICKET).status_code == 200
    assert "li@example.com" in str(upstream.received[-1].json)
    assert "13800138000" not in str(upstream.received[-1].json)

    wait_until(lambda: open_matrix(reviewer) or "Exposed: 1" in cell(reviewer, "EMAIL").inner_text())
    expect(cell(reviewer, "BANK_CARD")).to_have_class(re.compile(r"\bblock\b"))
    link(reviewer, "Printable record").click()
    sent = reviewer.locator(".disclosure li", has_text="E-mail address")
    expect(sent).to_contain_text("last 30 days: 1. reviewer proposed this (“Agreed with the help desk”)")


def test_a_proposal_is_withdrawn_by_setting_it_back_and_a_rejection_reaches_its_proposer(reviewer, approver):
    classify(reviewer, "PHONE", "Not onboarded")
    approver.reload()
    link(approver, "Inventory changes to approve").click()
    classify(reviewer, "PHONE", "Default")
    expect(reviewer.locator(".messagelist")).to_contain_text("Proposals withdrawn: 1")
    give_reason(approver, "From a page that is out of date")
    expect(approver.locator("#content")).to_contain_text("no longer awaits approval")

    link(reviewer, "Edit").click()
    reviewer.fill("[name=tools]", "get_order, Reply")
    reviewer.fill("[name=output_tools]", "Reply")
    give_reason(reviewer, "For the order agent")
    open_page(approver)
    link(approver, "Inventory changes to approve: 2").click()
    link(approver, "Reject these instead").click()
    give_reason(approver, "Not before the review in May")

    open_page(reviewer)
    link(reviewer, "Your proposals for default that were rejected: 2").click()
    expect(reviewer.locator(".rejection").first).to_contain_text("Not before the review in May")
    open_page(reviewer)
    expect(reviewer.locator("#waiting")).not_to_contain_text("rejected")


def test_an_import_of_an_edited_export_says_what_it_ignores_and_what_conflicts(reviewer):
    open_matrix(reviewer)
    with reviewer.expect_download() as download:
        link(reviewer, "Export xlsx").click()
    book = openpyxl.load_workbook(io.BytesIO(download.value.path().read_bytes()))
    header, *rows = book["Inventory"].iter_rows()
    column = {heading.value: index for index, heading in enumerate(header)}
    by_class = {row[column["Data class"]].value: row for row in rows}

    def preview(code=None, heading=None, value=None):
        if code:
            by_class[code][column[heading]].value = value
        book.save(saved := io.BytesIO())
        open_page(reviewer, "inventory/entrypoint/upload/")
        file = {"name": "inventory.xlsx", "mimeType": "application/zip", "buffer": saved.getvalue()}
        reviewer.set_input_files("[name=file]", file)
        reviewer.click(SUBMIT)
        return expect(reviewer.locator("#content"))

    preview().to_contain_text("The file matches the inventory")
    preview("EMAIL", "Live now", "Block").to_contain_text("your edit is ignored")
    classify(reviewer, "PHONE", "Block")
    preview("PHONE", "Classification", "Replace").to_contain_text("also changed after the export")
    preview("PHONE", "Classification", "Default").to_contain_text("the newer value stays")
    preview("BANK_CARD", "Data class", "BANK_CRAD").to_contain_text("belongs to Bank card number")
    preview("BANK_CARD", "Data class", "BANK_CARD")
    preview("BANK_CARD", "Classification", "Block").to_contain_text("Bank card number: Default → Block")
    give_reason(reviewer, "From the sheet")
    for code in "BANK_CARD", "PHONE":
        expect(cell(reviewer, code)).to_contain_text("Not published: Block")
