"""A screen acts only on what it showed, and says what really happened."""

import re
import secrets

import pytest
from django.urls import reverse

from rules.common.admin import url_of
from rules.inventory.changes import FIELD, field_value
from rules.inventory.models import DataClass, EntryPoint, Proposal, SignOff
from rules.models import Change
from tests.rules.inventory.helpers import RECORD, edit, make_live, make_ready, point, publish
from tests.rules.inventory.test_screens import form_data
from tests.rules.support import confirm, hidden_fields


def words(response):
    return " ".join(re.sub("<[^>]+>", "", response.text).split())


@pytest.mark.parametrize(
    ("url", "fields"),
    [
        (lambda: f"{url_of(point('web'), 'classify')}?class=PHONE", {"classification": "default"}),
        (lambda: url_of(point("web"), "undetected"), {"codes": "PROJECT_NAME"}),
        (lambda: url_of(point("web"), "remove"), {}),
        (lambda: f"{url_of(EntryPoint, 'switch_off')}?ids={point('web').pk}", {}),
        (
            lambda: f"{url_of(EntryPoint, 'classify_many')}?ids={point('web').pk}",
            {"data_class": "PHONE", "classification": "replace"},
        ),
        (lambda: f"{url_of(Proposal, 'approve')}?ids={Proposal.objects.get().pk}", {}),
    ],
)
def test_a_confirmation_does_nothing_once_its_page_is_out_of_date(client, root, url, fields):
    edit({"EMAIL": "not_onboarded"}, "web")
    client.force_login(root)
    page = url()
    form = hidden_fields(client.get(page)) | fields | {"reason": "Seen earlier"}
    edit({"PHONE": "block", "recipient": "Another company"}, "web")
    assert "changed since you opened" in client.post(page, form).text
    assert not Change.objects.filter(reason="Seen earlier").exists()


def test_a_sign_off_is_bound_to_the_release_and_the_hosts_that_it_showed(as_reviewer, upgrade, configure):
    make_ready()
    url = url_of(point(), "sign_off")
    for change in lambda: upgrade(PROJECT_NAME="Polaris"), lambda: configure(default="other.example"):
        form = hidden_fields(page := as_reviewer.get(url)) | page.context["form"].initial | {"reason": "Seen"}
        change()
        assert "changed since you opened" in as_reviewer.post(url, form).text
    assert SignOff.objects.count() == 1


def test_the_form_keeps_a_proposal_that_it_shows_and_cannot_withdraw_one_that_it_did_not(as_reviewer):
    opened_before = form_data()
    edit({"tools": ["get_order"]})
    assert "Someone changed default" in as_reviewer.post(url_of(point()), opened_before).text
    page = as_reviewer.get(url_of(point()))
    assert 'name="tools" value="get_order"' in page.text
    form = form_data(seen_proposals=hidden_fields(page)["seen_proposals"])
    as_reviewer.post(url_of(point()), form | {"tools": "get_order"})
    assert Proposal.objects.get().status == "pending"
    assert "Proposals withdrawn: 1" in as_reviewer.post(url_of(point()), form, follow=True).text


def test_a_message_says_saved_only_if_something_was(as_reviewer):
    def classify(choice):
        url = f"{url_of(point(), 'classify')}?class=PHONE"
        page = confirm(as_reviewer, url, follow=True, classification=choice, reason="Why")
        return " ".join(map(str, page.context["messages"]))

    assert classify("default") == "Nothing changed."
    assert classify("not_onboarded") == "Changes that weaken protection wait for a second person: 1."
    assert classify("block").startswith("Saved.")


@pytest.mark.parametrize("field", ["source_system", "reason", "source_fields-0-description"])
def test_a_credential_is_refused_and_the_rest_of_the_form_is_kept(as_reviewer, field):
    connection = f"postgres://app:{secrets.token_hex(8)}@db.example.com/crm"
    data = form_data("sms", [{"path": "ticket.body"}], owner="Customer care") | {field: connection}
    page = as_reviewer.post(url_of(EntryPoint, "add"), data)
    assert "holds a credential" in page.text
    assert 'value="Customer care"' in page.text
    assert not EntryPoint.objects.filter(slug="sms").exists()


def test_a_key_pasted_as_an_id_is_refused(as_reviewer):
    page = as_reviewer.post(url_of(EntryPoint, "add"), form_data(f"piigw_{secrets.token_hex(24)}"))
    assert "holds a credential" in str(page.context["adminform"].form.errors["slug"])
    assert EntryPoint.objects.count() == 1


@pytest.mark.parametrize(
    "names",
    [{"name": "bank card NUMBER"}, {"chinese_name": "电话号码"}, {"name": "会员号"}, {"code": "BANKCARD"}],
)
def test_no_two_classes_share_a_name(as_reviewer, names):
    DataClass.objects.create(code="MEMBER_ID", name="Member", chinese_name="会员号")
    page = as_reviewer.post(url_of(DataClass, "add"), {"code": "NEW", "name": "New"} | names)
    assert "This already means" in page.text


def test_a_class_that_already_shares_a_name_can_still_be_edited(as_reviewer):
    twin = DataClass.objects.create(code="BANK_CRAD", name="Bank card number")
    assert as_reviewer.post(url_of(twin), {"name": twin.name, "description": "A typo"}).status_code == 302


def test_a_search_finds_a_class_by_its_chinese_name(as_reviewer):
    DataClass.objects.create(code="DESK", name="Desk phone", chinese_name="座机电话")
    page = as_reviewer.get(
        url_of(DataClass, "changelist"), {"q": "电话"}, headers={"Accept-Language": "zh-hans"}
    )
    assert [each.code for each in page.context["cl"].result_list] == ["DESK", "PHONE"]


def test_a_new_class_is_shown_by_its_name_in_each_language(as_reviewer):
    DataClass.objects.create(code="MEMBER_ID", name="Member number", chinese_name="会员号")
    edit({"MEMBER_ID": "not_onboarded", f"{FIELD}card": field_value("", ["MEMBER_ID"])})
    urls = [url_of(point(), "summary"), url_of(EntryPoint, "changelist"), url_of(Proposal.objects.get())]
    urls += [url_of(Proposal, "changelist"), reverse("admin:inventory_sourcefield_changelist")]
    for language, name in ("en", "Member number"), ("zh-hans", "会员号"):
        for url in urls:
            text = words(as_reviewer.get(url, headers={"Accept-Language": language}))
            assert name in text
            assert "MEMBER_ID" not in text.replace(f"{name} (MEMBER_ID)", "")


def test_the_record_opens_with_what_the_live_release_lets_through_and_who_decided(as_reviewer, configure):
    configure(default="llm.example")
    make_live(
        RECORD | {"PHONE": "not_onboarded", "LINK": "block", "tools": ["a", "b"], "output_tools": ["b"]}
    )
    edit({"PHONE": "block", "EMAIL": "not_onboarded"})  # Neither is live.
    opening = words(as_reviewer.get(url_of(EntryPoint, "record"))).partition("Processing record")[0]
    for sentence in [
        "goes only to these providers: default (llm.example).",
        "Phone number: The gateway detects it, and lets it through.",
        "reviewer proposed this (“For a test”), and approver approved it on",
        "Internal project name: No rule detects it, so nobody knows how often it is sent. No approved",
        "each value found of: E-mail address,",
        "found to hold: Access link, Credential.",
        "Detection can miss.",
        "run these tools: a, b. Only these, which just carry output, may be given a masked value: b.",
    ]:
        assert sentence in opening
    edit({"enabled": False})
    publish()
    assert "every request is refused" in as_reviewer.get(url_of(EntryPoint, "record")).text


def test_every_page_with_a_coloured_state_has_the_legend(as_reviewer):
    urls = [url_of(point(), name) for name in ("summary", "classify", "sign_off")]
    for url in [
        *(f"{url}?class=PHONE" for url in urls),
        *(url_of(EntryPoint, n) for n in ("changelist", "record")),
    ]:
        assert "The values reach the provider unmasked." in as_reviewer.get(url).text


def test_the_change_log_explains_an_entry_point_in_words(as_reviewer):
    make_ready()
    pages = " ".join(
        words(as_reviewer.get(url_of(each))) for each in Change.objects.filter(kind="inventory.entrypoint")
    )
    assert all(
        text in pages for text in ("Internal project name", "Providers at the sign-off", "Legal basis")
    )
    assert "PROJECT_NAME" not in pages
