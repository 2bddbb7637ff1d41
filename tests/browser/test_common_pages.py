"""What the scripts that every admin page loads do in a real browser."""

import pytest
from playwright.sync_api import expect

from rules.common.roles import RULE_OWNER


@pytest.fixture(scope="module")
def site(start_shared_gateway):
    return start_shared_gateway()


@pytest.fixture
def root(site, log_in, request):
    return log_in(site, request.node.name[-40:], superuser=True)


def switch_to(page, language):
    page.get_by_role("button", name=language).click()


def test_switching_language_keeps_fields_choices_and_a_file(site, root):
    root.goto(f"{site.url}/admin/rules/rule/add/")
    root.fill("[name=id]", "birds")
    root.select_option("[name=data_class]", "PROJECT_NAME")
    root.fill("[name=samples]", "<<Heron>>\nnone")
    root.check("[name=method][value=terms]")
    root.set_input_files("[name=terms_file]", {"name": "a.txt", "mimeType": "text/plain", "buffer": b"Heron"})
    switch_to(root, "简体中文")
    expect(root.locator("h1")).to_have_text("新增规则")
    expect(root.locator("[name=samples]")).to_have_value("<<Heron>>\nnone")
    switch_to(root, "English")
    root.get_by_role("button", name="Save and test").click()
    expect(root.locator("#preview mark")).to_have_text("Heron")

    switch_to(root, "简体中文")
    expect(root.locator("#preview")).to_contain_text("将添加 1 个词条")
    root.get_by_role("button", name="保存并测试").click()
    expect(root.locator("#diff")).to_contain_text("Heron")


def test_switching_language_keeps_the_benchs_result(site, root):
    root.goto(f"{site.url}/admin/rules/bench/")
    root.fill("[name=text]", "call 13800138000")
    root.get_by_role("button", name="Test", exact=True).click()
    switch_to(root, "简体中文")
    expect(root.locator("#verdicts")).to_contain_text("已替换")
    expect(root.locator("[name=text]")).to_have_value("call 13800138000")


def test_switching_language_keeps_rows_that_were_added_to_a_form(site, root):
    root.goto(f"{site.url}/admin/inventory/entrypoint/add/")
    for _ in range(2):
        root.click(".add-row a")
    paths = root.locator(".form-row:not(.empty-form) [name$='-path']")
    typed = [f"field.{number}" for number in range(paths.count())]
    for path, text in zip(paths.all(), typed, strict=True):
        path.fill(text)
    switch_to(root, "简体中文")
    expect(root.locator("html")).to_have_attribute("lang", "zh-hans")
    expect(paths.nth(len(typed) - 1)).to_have_value(typed[-1])
    assert [path.input_value() for path in paths.all()] == typed


def test_a_double_click_makes_one_key_which_outlasts_a_language_switch(site, root):
    root.goto(f"{site.url}/admin/access/calleraccount/add/")
    root.fill("[name=name]", "crm")
    root.select_option("[name=entry_point]", label="default")
    root.click("[name=_continue]")
    root.get_by_role("link", name="Make a key").click()
    root.fill("[name=reason]", "First key")
    root.get_by_role("button", name="Make the key").dblclick(delay=15, no_wait_after=True)
    key = root.inner_text("#secret")
    switch_to(root, "简体中文")
    expect(root.locator("#content")).to_contain_text("下一个页面将以中文显示")
    assert root.inner_text("#secret") == key
    root.goto(f"{site.url}/admin/access/apikey/")
    expect(root.locator("#result_list tbody tr")).to_have_count(1)


def test_a_page_that_cannot_be_rebuilt_stays_until_the_next_one(site, root):
    pack = b'[[rules]]\nid = "x"\ndata_class = "PHONE"\npattern = "x1"'
    root.goto(f"{site.url}/admin/rules/rule/import/")
    root.set_input_files("[name=file]", {"name": "a.toml", "mimeType": "text/plain", "buffer": pack})
    root.get_by_role("button", name="Show the differences").click()
    switch_to(root, "简体中文")
    expect(root.locator("#content")).to_contain_text("下一个页面将以中文显示")
    root.get_by_role("button", name="Import as drafts").click()
    expect(root.locator(".messagelist")).to_contain_text("草稿")


def test_a_second_click_sends_nothing_while_the_first_is_on_its_way(site, root):
    root.goto(f"{site.url}/admin/auth/group/add/")
    root.fill("[name=name]", "Auditors")
    sent = []
    root.on("request", lambda request: request.method == "POST" and sent.append(request))
    stopped = root.evaluate("""() => {
        const stopped = [], save = document.querySelector("[name=_save]");
        window.addEventListener("submit", (event) => stopped.push(event.defaultPrevented));
        save.click();
        save.click();
        return stopped;
    }""")
    expect(root.locator(".messagelist")).to_contain_text("added successfully")
    assert (stopped, len(sent)) == ([False, True], 1)


def test_a_search_goes_on_after_signing_in_again_and_a_key_stays_out_of_the_url(site, new_page):
    password, page = site.add_user("olive", RULE_OWNER), new_page()

    def sign_in():
        page.fill("[name=username]", "olive")
        page.fill("[name=password]", password)
        page.click("#login-form [type=submit]")

    def search(text):
        page.fill("#searchbar", text)
        page.press("#searchbar", "Enter")

    page.goto(f"{site.url}/admin/rules/rule/")
    sign_in()
    search(f"postgres://app:{password}x7@db.internal/orders")
    expect(page.locator(".messagelist")).to_contain_text("That is a credential")
    assert page.url == f"{site.url}/admin/rules/rule/"

    page.context.clear_cookies(name="sessionid")
    search("iban")
    expect(page.locator("body")).to_contain_text("Your session has expired")
    sign_in()
    expect(page.locator("#searchbar")).to_have_value("iban")
