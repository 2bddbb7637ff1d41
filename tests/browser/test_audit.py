import json
import secrets

import pytest
from aiohttp import web
from playwright.sync_api import expect

from gateway_project.rehearsal.standin import completion
from rules.common.roles import COMPLIANCE
from tests.faults.load import query
from tests.gateway_project.access.provider import Provider, sign
from tests.harness.gateway import wait_until
from tests.harness.models import TICKET, echo

ROWS = "#result_list tbody tr"


async def echo_with_usage(received):
    usage = {"prompt_tokens": 90, "completion_tokens": 7, "total_tokens": 97}
    return web.json_response(completion(echo(received)) | {"usage": usage})


@pytest.fixture(scope="module")
def gateway(start_shared_gateway, stand_in):
    """Two agents' requests: two of Li's reveal, one has nothing to restore, and Wang's is masked."""
    provider = Provider()
    gateway = start_shared_gateway(**provider.settings, TIME_ZONE="Asia/Shanghai")
    stand_in.respond = echo_with_usage
    li = {"token": sign(sub="agent-4471", scope="pii:reveal"), "headers": {"X-Ticket-ID": "T-1"}}
    for text in (TICKET, TICKET, "What are your hours?"):
        assert gateway.post(text, **li).status_code == 200
    gateway.post(TICKET, token=sign(sub="agent-9", scope=""), headers={"X-Ticket-ID": "T-1"})
    gateway.post(TICKET, model="unknown")
    yield gateway
    gateway.stop()
    provider.stop()


@pytest.fixture
def reviewer(gateway, log_in):
    return lambda **options: log_in(gateway, f"reviewer-{secrets.token_hex(3)}", COMPLIANCE, **options)


def leak(gateway):
    return gateway.post(f"postgres://app:x{secrets.token_hex(8)}@db.internal/orders").headers["x-request-id"]


def search(page, value):
    page.get_by_label("JWT subject or ticket ID").fill(value)
    page.keyboard.press("Enter")


def test_from_a_figure_to_the_people_behind_it(gateway, reviewer):
    page = reviewer()
    page.goto(f"{gateway.url}/admin/audit/summary/?period=24h")
    expect(page.locator("#header")).to_contain_text("Asia/Shanghai")
    expect(page.locator("#errors")).to_contain_text("That model is not allowed")
    expect(page.locator("#tokens tbody tr > *")).to_have_text(["jwt", "stand-in", "360", "28"])
    reveals = page.locator(".figures a", has_text="Answered with raw values")
    expect(reveals.locator("b")).to_have_text("2")
    reveals.click()
    expect(page.locator(ROWS)).to_have_count(2)
    expect(page.locator(ROWS).first).to_contain_text("E-mail address ×1")

    page.get_by_role("link", name="Name the JWT subjects").click()
    page.get_by_label("Staff IDs").fill("ID\tName\nagent-9\tWang Fang\nagent-4471\tLi Wei")
    page.get_by_role("button", name="Name them").click()
    expect(page.locator("#subjects tbody tr")).to_contain_text(["agent-4471 Li Wei"])
    page.locator("#subjects tbody a").first.click()
    expect(page.locator(ROWS)).to_have_count(2)
    assert "agent-4471" not in page.url + page.content() + gateway.log()
    with page.expect_download() as download:
        page.get_by_text("Download as JSON Lines").click()
    rows = [json.loads(line) for line in download.value.path().read_text().splitlines()]
    assert [row["restored"]["PHONE"] for row in rows] == [1, 1]


def test_searches_that_hit_miss_hold_a_key_or_outlast_the_session(gateway, new_page):
    page, password = new_page(), gateway.add_user("searcher", COMPLIANCE)

    def sign_in():
        page.fill("[name=username]", "searcher")
        page.fill("[name=password]", password)
        page.click("#login-form [type=submit]")

    page.goto(f"{gateway.url}/admin/audit/request/")
    sign_in()
    search(page, "agent-4471")
    expect(page.locator(ROWS)).to_have_count(3)
    page.get_by_label("Outcome").select_option("revealed")
    page.get_by_role("button", name="Apply").click()
    expect(page.locator(ROWS)).to_have_count(2)

    search(page, "agent-0000")
    expect(page.locator("#missed")).to_be_visible()
    expect(page.locator(ROWS)).to_have_count(0)
    key = f"piigw_{secrets.token_hex(24)}"
    page.get_by_label("Tenant").fill(key)
    page.keyboard.press("Enter")
    expect(page.locator(".errornote")).to_contain_text("That is a credential")
    assert key not in page.url + page.content()

    page.context.clear_cookies(name="sessionid")
    search(page, "T-1")
    sign_in()
    expect(page.locator(ROWS)).to_have_count(4)


def test_an_incident_is_found_by_any_request_and_closed_only_as_seen(gateway, reviewer):
    _, middle, _ = (leak(gateway) for _ in range(3))
    page = reviewer()
    page.get_by_text("awaits rotation").click()
    page.locator("#searchbar").fill(middle)
    page.keyboard.press("Enter")
    page.wait_for_url(f"**q={middle}*")
    page.locator(f"{ROWS} th a").first.click()
    page.get_by_role("link", name="Close incident").click()
    page.get_by_label("Note").fill("Rotated the orders login.")

    unseen = leak(gateway)
    page.get_by_role("button", name="Close incident").click()
    expect(page.locator(".errornote")).to_contain_text("This has changed")
    expect(page.locator("#closing")).to_contain_text(unseen)
    page.get_by_role("button", name="Close incident").click()
    expect(page.locator(".field-note")).to_contain_text("Rotated the orders login.")
    leak(gateway)
    page.get_by_role("link", name="Show them").click()
    expect(page.locator(ROWS)).to_have_count(4)


@pytest.mark.parametrize("locale", ["en-US", "zh-CN"])
def test_the_screens_fit_small_windows(gateway, reviewer, locale):
    leak(gateway)
    wait_until(lambda: query(gateway, "SELECT count(*) FROM audit_seal")[0][0] >= 2)
    gateway.manage("verify_audit")
    page = reviewer(locale=locale)
    paths = [
        "summary/",
        "request/",
        "request/1/change/",
        "request/subjects/",
        "incident/",
        "incident/1/close/",
    ]
    for width in (1280, 390):
        page.set_viewport_size({"width": width, "height": 800})
        for path in paths:
            assert page.goto(f"{gateway.url}/admin/audit/{path}").ok
            assert page.evaluate("document.documentElement.scrollWidth") <= width, (path, width)
            if width == 1280:
                tables = page.locator(".scrolls, .module, .results")
                assert not tables.evaluate_all("all => all.some(e => e.scrollWidth > e.clientWidth)"), path
