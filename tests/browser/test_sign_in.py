"""Single sign-on against an independent provider and behind nginx, and the second factor, in Chromium."""

import json
import secrets
import subprocess
from base64 import b32decode
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import pytest
from django_otp.oath import totp
from playwright.sync_api import expect

from gateway_project.rehearsal.private_gateway import free_port, is_listening
from tests.harness.gateway import wait_until
from tests.harness.nginx import nginx
from tests.harness.programs import program

PROVIDER = Path(__file__).with_name("identity_provider")


@pytest.fixture
def company(start_gateway, tmp_path):
    node = program("node")
    if not (PROVIDER / "node_modules").is_dir():
        pytest.skip(f"run `npm ci` in {PROVIDER}")
    port, secret, file = free_port(), secrets.token_hex(16), tmp_path / "provider.json"
    gateway = start_gateway(
        OIDC_ISSUER=f"http://127.0.0.1:{port}",
        OIDC_CLIENT_ID="gateway",
        OIDC_CLIENT_SECRET=secret,
        OIDC_APPROVER_GROUPS="security",
        OIDC_COMPLIANCE_GROUPS="privacy,legal",
        ADMIN_PASSWORD_SIGN_IN="false",
        GATEWAY_BEHIND_TLS_PROXY="true",
        GATEWAY_TRUSTED_PROXIES="127.0.0.1",
    )
    with ExitStack() as running:
        proxy = running.enter_context(nginx(tmp_path, gateway, gateway))
        client = {
            "client_id": "gateway",
            "client_secret": secret,
            "redirect_uris": [f"{proxy.url}/admin/sso/callback/"],
        }

        def set_people(**people):
            file.write_text(json.dumps({"client": client, "people": people}))

        set_people()
        process = running.enter_context(subprocess.Popen([node, "server.js", str(port), file], cwd=PROVIDER))
        running.callback(process.terminate)
        wait_until(lambda: is_listening(port), 60)
        yield SimpleNamespace(gateway=gateway, url=proxy.url, set_people=set_people)


def sign_on(browser, url, subject):
    page = browser.new_page(ignore_https_errors=True)
    page.route(
        "https://fonts.googleapis.com/**", lambda route: route.abort()
    )  # The provider's own pages ask.
    page.goto(url)
    page.click("#single-sign-on")
    page.fill("[name=login]", subject)
    page.fill("[name=password]", "any")
    page.click("text=Sign-in >> visible=true >> nth=-1")
    page.click("text=Continue")
    page.wait_for_url("https://127.0.0.1:*/admin/**")
    return page


def test_groups_give_roles_and_take_them_away(company, browser):
    roles = """
        from django.contrib.auth.models import User
        print(*User.objects.values_list("username", "groups__name"))
    """
    keys = f"{company.url}/admin/access/apikey/"
    company.set_people(
        s1={"preferred_username": "wei", "email": "wei@example.com", "groups": ["legal", "all"]}
    )
    first = sign_on(browser, keys, "s1")
    assert first.url == keys and company.gateway.shell(roles) == "('wei', 'Compliance')"

    company.set_people(s1={"preferred_username": "renamed", "groups": ["all"]})
    expect(sign_on(browser, keys, "s1").locator("#content")).to_contain_text("None of your groups")

    first.reload()
    assert "/admin/login/" in first.url and company.gateway.shell(roles) == "('wei', None)"
    assert first.locator("[name=password]").count() == 0
    assert first.goto(f"{company.url}/admin/sso/callback/?code=zq&state=zq").status == 403
    assert "zq" not in company.gateway.log()


def test_a_second_factor_is_enrolled_and_then_asked_for(start_gateway, new_page):
    gateway = start_gateway()
    password = gateway.add_user("approver", "Approver")

    def sign_in(code=""):
        page = new_page()
        page.goto(f"{gateway.url}/admin/")
        for name, text in {"username": "approver", "password": password, "code": code}.items():
            page.fill(f"[name={name}]", text)
        page.click("#login-form [type=submit]")
        return page

    page = sign_in()
    page.click("text=Set up a second factor")
    page.fill("[name=code]", f"{totp(b32decode(page.inner_text('#secret'))):06}")
    page.fill("[name=password]", password)
    page.click("text=Switch it on")
    recovery_code = page.inner_text("#recovery-codes").split()[0]

    expect(sign_in().locator(".errornote")).to_contain_text("authenticator app")
    expect(sign_in(recovery_code).locator("#user-tools")).to_contain_text("approver")
