"""A key's life in the admin, and the go-live page, against a running gateway."""

import re

from playwright.sync_api import expect

from rules.common.roles import APPROVER, COMPLIANCE
from tests.harness.gateway import wait_until
from tests.harness.models import PHONE, TICKET


def confirm(page, action, reason):
    page.get_by_role("link", name=action).click()
    page.fill("[name=reason]", reason)
    page.get_by_role("button", name=action).click()


def test_a_key_is_made_approved_used_and_revoked(start_gateway, log_in):
    gateway = start_gateway()
    maker = log_in(gateway, "maker", COMPLIANCE)
    maker.goto(f"{gateway.url}/admin/access/calleraccount/add/")
    maker.fill("[name=name]", "ticket-backend")
    maker.select_option("[name=entry_point]", label="default")
    maker.click("[name=_continue]")
    maker.get_by_role("link", name="Make a key").click()
    maker.check("[name=reveal]")
    maker.fill("[name=reason]", "Shows drafts to agents")
    maker.get_by_role("button", name="Make the key").click()
    key = maker.inner_text("#secret")
    maker.reload()
    assert key not in maker.content()

    wait_until(lambda: gateway.post(TICKET, token=key).status_code == 200)
    assert PHONE not in gateway.post(TICKET, token=key).text
    assert gateway.post(f"我们的密钥是{key}吗").json()["error"]["code"] == "credential_detected"

    approver = log_in(gateway, "approver", APPROVER, locale="zh-CN")
    approver.get_by_role("link", name=re.compile("ticket-backend")).click()
    confirm(approver, "授予 pii:reveal", "已核对")
    wait_until(lambda: PHONE in gateway.post(TICKET, token=key).text)

    def reveals():
        maker.goto(f"{gateway.url}/admin/access/revealregister/")
        return maker.locator("#holders tr", has_text="approved by approver").locator(".number a").all()

    wait_until(reveals)[0].click()
    expect(maker.locator("#content")).to_contain_text("ticket-backend")

    confirm(approver, "吊销密钥", "轮换")
    wait_until(lambda: gateway.post(TICKET, token=key).status_code == 401)
    assert key[14:] not in gateway.log()


def test_a_fresh_install_is_not_ready_and_its_evidence_downloads(start_gateway, log_in, upstream):
    gateway = start_gateway()
    page = log_in(gateway, "reviewer", COMPLIANCE, locale="zh-CN")
    page.goto(f"{gateway.url}/admin/golive/run/")
    page.get_by_role("button", name="运行检查").click(timeout=180_000)
    expect(page.locator(".verdict")).to_contain_text("尚不能上线", timeout=180_000)
    failed = [article.get_attribute("id") for article in page.locator("article.fail").all()]
    assert failed == [
        "settings-fit",
        "no-reveal-token",
        "entry-points-classified",
        "entry-points-reviewed",
        "strong-sign-in",
    ]
    with page.expect_download() as download:
        page.get_by_role("link", name="下载证据").click()
    assert "尚不能上线" in download.value.path().read_text()
    assert (upstream.received, gateway.request_log()) == ([], {})
