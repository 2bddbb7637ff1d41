"""A rule owner and an approver take a membership number from nothing to live, and back."""

from playwright.sync_api import expect

from rules.common.roles import APPROVER, RULE_OWNER
from tests.harness.gateway import wait_until

TICKET = "会员VIP-20417788要求退款"


def press(page, name):
    page.locator("#content").get_by_role("button", name=name, exact=True).click()


def follow(page, name):
    page.locator("#content").get_by_role("link", name=name, exact=True).first.click()


def test_a_new_rule_goes_live_and_is_rolled_back(start_gateway, upstream, log_in):
    gateway = start_gateway()
    owner = log_in(gateway, "olive", RULE_OWNER)
    approver = log_in(gateway, "april", APPROVER)

    def model_sees():
        assert gateway.post(TICKET).status_code == 200
        return upstream.received[-1].json["messages"][-1]["content"]

    assert "VIP-20417788" in model_sees()

    follow(owner, "Add a rule")
    owner.get_by_label("ID", exact=True).fill("Member number")
    owner.get_by_label("New data class").fill("Member number")
    owner.get_by_label("Made-up samples").fill(
        "My card is <<VIP-12345678>>\n会员<<VIP-87654321>>已过期\nRoom VIP-12"
    )
    press(owner, "Save and test")
    expect(owner.locator("#diff")).to_contain_text(r"VIP-\d{8}")
    expect(owner.locator(".next-step")).to_contain_text("Every sample passes")

    expect(owner.locator("#in-words")).to_contain_text("“VIP-”, then 8 digits")
    expect(owner.get_by_role("button", name="Start shadow mode")).to_have_count(0)

    follow(owner, "Test bench")
    owner.get_by_label("Text").fill(f"{TICKET}, not VIP-123456789")
    press(owner, "Test")
    expect(owner.locator("#found mark")).to_have_text("VIP-20417788")
    expect(owner.locator("#sent")).to_contain_text("会员[[GW_MEMBER_NUMBER_")
    expect(owner.locator("#verdicts")).to_contain_text("part of a longer")

    owner.goto(f"{gateway.url}/admin/")
    follow(owner, "Finish the draft member-number v1")
    follow(owner, "Submit for approval")
    owner.get_by_label("Reason").fill("Loyalty tickets quote the member number")
    press(owner, "Submit for approval")
    expect(owner.locator(".next-step")).to_contain_text("waiting for a second person")

    approver.reload()
    follow(approver, "Review member-number v1")
    press(approver, "Start shadow mode")

    def shadow_has_fired():
        assert "VIP-20417788" in model_sees()
        approver.reload()
        return "100%" in approver.locator("#shadow").inner_text()

    wait_until(shadow_has_fired)
    press(approver, "Approve")
    follow(approver, "Publish a release")
    press(approver, "Publish")
    wait_until(lambda: "会员[[GW_MEMBER_NUMBER_" in model_sees())

    follow(approver, "Release 2")
    follow(approver, "Roll back to release 1")
    approver.get_by_label("Reason").fill("It also hides voucher codes")
    press(approver, "Roll back")
    wait_until(lambda: "VIP-20417788" in model_sees())
    assert "20417788" not in gateway.log()


def test_markup_stays_text_on_the_chinese_screens(start_gateway, log_in):
    page = log_in(start_gateway(), "olive", RULE_OWNER)
    markup = "x<img src=x id=injected>x"
    page.get_by_role("button", name="简体中文").click()
    follow(page, "新增规则")
    page.fill("[name=id]", "markup")
    page.fill("[name=description]", markup)
    page.select_option("[name=data_class]", "PROJECT_NAME")
    expect(page.locator("[name=new_class]")).to_be_hidden()
    page.fill("[name=pattern]", markup)
    page.fill("[name=samples]", f"a <<{markup}>> b\n<b id=injected>")
    press(page, "保存并测试")
    expect(page.locator("#samples mark")).to_have_text(markup)
    expect(page.locator("#injected")).to_have_count(0)

    follow(page, "测试台")
    page.fill("[name=text]", f"</textarea>{markup}")
    press(page, "测试")
    expect(page.locator("#found mark")).to_have_text(markup)
    expect(page.locator("#injected")).to_have_count(0)


def test_a_hotline_becomes_public_and_only_two_approvers_go_back_further(start_gateway, upstream, log_in):
    gateway = start_gateway()
    owner = log_in(gateway, "olive", RULE_OWNER)
    approver, second = (log_in(gateway, name, APPROVER) for name in ("april", "amir"))
    approver.set_viewport_size({"width": 390, "height": 800})

    def hotline_is_masked():
        assert gateway.post("请致电 138 0013 8000").status_code == 200
        return "GW_" in upstream.received[-1].json["messages"][-1]["content"]

    def propose_and_approve(details):
        owner.goto(f"{gateway.url}/admin/rules/detailschange/")
        follow(owner, "Edit the public details")
        owner.fill("[name=details]", details)
        owner.get_by_label("Reason").fill("It is on our web site")
        press(owner, "Submit for approval")
        approver.goto(f"{gateway.url}/admin/")
        approver.get_by_role("link", name="To decide").click()
        press(approver, "Approve")
        follow(approver, "Publish a release")

    propose_and_approve("13800138000")
    second.goto(approver.url)
    assert hotline_is_masked()
    propose_and_approve("13800138000\nAcme")
    press(second, "Publish")
    expect(second.locator(".errornote")).to_contain_text("changed since you opened")
    expect(second.locator("#details-changes")).to_contain_text("Acme")
    press(second, "Publish")
    wait_until(lambda: not hotline_is_masked())

    propose_and_approve("13800138000")
    press(approver, "Publish")
    follow(approver, "Release 1")
    follow(approver, "Roll back to release 1")
    approver.get_by_label("Reason").fill("It was a customer's number")
    press(approver, "Ask a second approver")
    assert not hotline_is_masked()
    second.goto(f"{gateway.url}/admin/")
    follow(second, "To decide: Rollback to release 1")
    press(second, "Roll back")
    wait_until(hotline_is_masked)
