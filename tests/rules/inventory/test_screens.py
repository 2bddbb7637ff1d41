import html
import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import translation

from rules.common.admin import url_of
from rules.inventory.changes import FIELD, field_value, values_of
from rules.inventory.models import DataClass, EntryPoint, Proposal, SignOff, SourceField
from rules.models import Change
from tests.rules.inventory.helpers import RECORD, edit, make_live, make_ready, person, point
from tests.rules.support import confirm

MATRIX = "/admin/inventory/entrypoint/"
MARKUP = "<img/src=x>"


def matrix_cell(client, code):
    page = client.get(MATRIX).text
    state, inside = re.search(rf'class="state ([^"]+)" data-class="{code}".*?</b>(.*?)</a>', page).groups()
    return state, " ".join(re.sub("<[^>]+>", " ", inside).split())


def form_data(slug="default", fields=(), **values):
    stored = EntryPoint.objects.filter(slug=slug).first() or EntryPoint(revision=0)
    data = {"slug": slug, "seen_revision": stored.revision, "reason": "Why", "providers": ["default"]}
    data |= {name: "on" for name in ("enabled", "may_reveal", "checks_ticket") if getattr(stored, name)}
    data |= {"source_fields-TOTAL_FORMS": len(fields)}
    data |= {"source_fields-INITIAL_FORMS": sum("id" in field for field in fields)}
    for index, field in enumerate(fields):
        data |= {f"source_fields-{index}-{name}": value for name, value in field.items()}
    return data | values


def upload(client, text):
    return client.post(url_of(EntryPoint, "upload"), {"file": SimpleUploadedFile("a.csv", text.encode())})


def readable_pages():
    listed = [
        url_of(model, "changelist") for model in (EntryPoint, DataClass, Proposal, SignOff, SourceField)
    ]
    own = [url_of(point(), "summary"), f"{url_of(point(), 'classify')}?class=PHONE"]
    return listed + own + [url_of(EntryPoint, name) for name in ("csv", "xlsx", "record")]


def test_the_matrix_tells_live_from_unpublished_and_pending(as_reviewer):
    edit({"PHONE": "block", "EMAIL": "not_onboarded"})
    assert matrix_cell(as_reviewer, "PHONE") == ("replace", "Replace Not published: Block")
    assert matrix_cell(as_reviewer, "EMAIL") == ("replace", "Replace Awaiting approval: Not onboarded")
    assert matrix_cell(as_reviewer, "PROJECT_NAME") == (
        "not_onboarded gap",
        "Not onboarded: sent unmasked Unclassified",
    )
    make_live({"PROJECT_NAME": "block"})
    assert matrix_cell(as_reviewer, "PROJECT_NAME") == (
        "not_onboarded gap",
        "Not onboarded: sent unmasked Contradiction",
    )


def test_the_matrix_filters_by_mark_and_searches(as_reviewer):
    make_ready()
    edit({"owner": "Sales"}, "web")

    def listed(**query):
        return [line.row.point.slug for line in as_reviewer.get(MATRIX, query).context["lines"]]

    assert listed() == ["default", "web"]
    assert listed(mark="unreviewed") == listed(q="sales") == ["web"]
    assert listed(mark="stale") == []


def test_the_form_adds_an_entry_point_and_holds_reveal_back(as_reviewer):
    fields = [{"path": "ticket.body", "data_classes": ["PHONE", "EMAIL"]}, {}]
    data = form_data("sms", fields, may_reveal="on", allowed_models="b，a b", owner="Care")
    assert as_reviewer.post(url_of(EntryPoint, "add"), data).url == url_of(point("sms"), "summary")
    saved = values_of(point("sms"))
    assert (saved["may_reveal"], saved["allowed_models"], saved["owner"]) == (False, ["a", "b"], "Care")
    assert saved[f"{FIELD}ticket.body"] == field_value("", ["EMAIL", "PHONE"])
    assert Proposal.objects.get().setting == "may_reveal"


def test_the_form_edits_source_fields_but_not_the_id_or_the_ticket_check(as_reviewer):
    edit({f"{FIELD}{path}": field_value("", ["PHONE"]) for path in "abc"})
    a, b, c = (
        {"id": field.pk, "path": field.path, "data_classes": ["PHONE"]} for field in SourceField.objects.all()
    )
    data = form_data(fields=[a | {"path": "z"}, b | {"DELETE": "on"}, c]) | {
        "slug": "other",
        "checks_ticket": "",
    }
    assert as_reviewer.post(url_of(point()), data).status_code == 302
    assert [field.path for field in point().source_fields.all()] == ["c", "z"]
    assert point().checks_ticket
    assert "Awaiting approval: Checks ticket ownership: Yes → No" in as_reviewer.get(url_of(point())).text


@pytest.mark.parametrize(
    ("faulty", "message"),
    [
        ({"seen_revision": 0}, "Someone changed default"),
        ({"reason": ""}, "required"),
        ({"owner": "a\x0bb"}, "one line"),
        ({"fields": [{"path": "a"}, {"path": "a"}]}, "duplicate"),
    ],
)
def test_the_form_says_what_is_wrong(as_reviewer, faulty, message):
    assert message in as_reviewer.post(url_of(point()), form_data(**faulty)).text
    assert point().revision == 1


def test_bulk_classification_and_approval_need_two_people(client, root, approver):
    edit({}, "web")
    client.force_login(root)
    keys = list(EntryPoint.objects.values_list("pk", flat=True))
    page = client.post(MATRIX, {"action": "classify_selected", "_selected_action": keys}).url
    confirm(client, page, data_class="PHONE", classification="not_onboarded", reason="Why")

    keys = list(Proposal.objects.values_list("pk", flat=True))
    page = client.post(
        url_of(Proposal, "changelist"), {"action": "approve_selected", "_selected_action": keys}
    ).url
    assert "someone else must be" in confirm(client, page, reason="Mine").text
    assert Proposal.objects.pending().count() == 2
    client.force_login(approver)
    confirm(client, page, reason="Agreed")
    assert [each.policy().actions["PHONE"] for each in EntryPoint.objects.all()] == ["not_onboarded"] * 2


def test_bulk_switching_off(as_reviewer):
    page = as_reviewer.post(MATRIX, {"action": "switch_off_selected", "_selected_action": [point().pk]}).url
    confirm(as_reviewer, page, reason="An incident")
    assert not point().enabled


def test_a_selection_past_the_limit_is_refused_with_its_cause(as_reviewer):
    EntryPoint.objects.bulk_create(EntryPoint(slug=f"desk-{number}") for number in range(300))
    everything = {"action": "switch_off_selected", "_selected_action": [point().pk], "select_across": "1"}
    assert "Select at most 300" in as_reviewer.post(MATRIX, everything, follow=True).text


def test_proposals_are_withdrawn_and_rejected_from_their_page(as_reviewer, approver):
    def follow(proposal, link):
        url = re.search(f'href="([^"]+)">{link}<', as_reviewer.get(url_of(proposal)).text)[1]
        confirm(as_reviewer, url, reason="No")

    edit({"PHONE": "not_onboarded", "EMAIL": "not_onboarded"})
    first, second = Proposal.objects.all()
    follow(first, "Withdraw")
    as_reviewer.force_login(approver)
    follow(second, "Reject")
    assert [proposal.status for proposal in Proposal.objects.all()] == ["withdrawn", "rejected"]


def test_an_unpublished_entry_point_is_deleted_and_its_history_linked(as_reviewer):
    edit({"owner": "Care"}, "typo")
    history = re.search('href="([^"]+)">History<', as_reviewer.get(url_of(point("typo"), "summary")).text)[1]
    confirm(as_reviewer, url_of(point("typo"), "remove"), reason="A typo")
    assert EntryPoint.objects.count() == 1
    entries = as_reviewer.get(html.unescape(history)).context["cl"].result_list
    assert [entry.action for entry in entries] == ["deleted", "added"]


def test_an_import_is_previewed_and_cannot_weaken_alone(as_reviewer):
    response = upload(as_reviewer, "入口,负责人,Checks ticket ownership\ndefault,客服部,no")
    assert "Needs a second person" in response.text
    assert point().owner == ""
    plan = html.unescape(re.search('name="plan" value="([^"]+)"', response.text)[1])
    as_reviewer.post(url_of(EntryPoint, "import"), {"plan": plan, "reason": "From the sheet"})
    assert (point().owner, point().checks_ticket) == ("客服部", True)
    assert Proposal.objects.get().reason == "From the sheet"


def test_a_file_that_is_not_unicode_is_read_only_in_the_encoding_that_its_user_chooses(as_reviewer):
    def preview(**form):
        file = SimpleUploadedFile("a.csv", "入口,负责人\ndefault,客服部".encode("gbk"))
        return as_reviewer.post(url_of(EntryPoint, "upload"), {"file": file, **form})

    assert list(preview().context["form"].errors) == ["encoding"]
    assert "→ 客服部" in preview(encoding="gb18030").text


def test_a_file_with_an_error_offers_no_import(as_reviewer):
    page = upload(as_reviewer, "Entry point,May reveal\nsms,no\nweb,perhaps").text
    assert "Write Yes or No" in page
    assert 'name="plan"' not in page


def test_staff_without_a_role_see_nothing(client):
    client.force_login(person("nobody"))
    assert {client.get(url).status_code for url in readable_pages()} == {403}


def test_those_who_may_only_look_cannot_act(client, owner):
    edit({"PHONE": "not_onboarded"}, "web")
    proposal, web, logged = Proposal.objects.get(), point("web"), Change.objects.count()
    client.force_login(owner)
    assert {client.get(url).status_code for url in readable_pages()} == {200}
    assert client.get(url_of(web)).url == url_of(web, "summary")

    urls = [
        url_of(web, name) for name in ("change", "classify", "undetected", "sign_off", "remove", "delete")
    ]
    urls += [url_of(EntryPoint, name) for name in ("add", "upload", "import", "classify_many", "switch_off")]
    urls += [url_of(Proposal, "approve"), url_of(Proposal, "reject"), url_of(proposal, "withdraw")]
    data = form_data("web", classification="block", data_class="PHONE")
    assert {
        client.post(f"{url}?class=PHONE&ids={web.pk},{proposal.pk}", data).status_code for url in urls
    } == {403}
    assert Change.objects.count() == logged


def test_a_superuser_has_no_stock_way_round(client, root):
    make_ready()
    client.force_login(root)
    proposal, records = Proposal.objects.first(), [SignOff.objects.get(), SourceField.objects.get()]
    urls = [
        url for each in (proposal, *records) for url in (url_of(each, "delete"), url_of(type(each), "add"))
    ]
    assert {client.post(url, {"post": "yes"}).status_code for url in [*urls, *map(url_of, records)]} == {403}
    client.post(url_of(proposal), {"status": "pending"})
    assert not Proposal.objects.pending().exists()
    assert client.post(url_of(point(), "delete"), {"post": "yes"}).status_code == 403
    client.post(MATRIX, {"action": "delete_selected", "_selected_action": [point().pk], "post": "yes"})
    assert EntryPoint.objects.exists()


def test_a_data_class_is_deleted_only_while_nothing_uses_it(client, root):
    client.force_login(root)
    for code in "CHOSEN", "PROPOSED", "LISTED", "UNUSED", "lower":
        client.post(url_of(DataClass, "add"), {"code": code, "name": code})
    edit({"CHOSEN": "block", "PROPOSED": "not_onboarded", f"{FIELD}a": field_value("", ["LISTED"])})
    before = set(DataClass.objects.in_bulk())
    for data_class in DataClass.objects.all():
        client.post(url_of(data_class, "delete"), {"post": "yes"})
    assert before - set(DataClass.objects.in_bulk()) == {"UNUSED"}
    assert "lower" not in before


def test_markup_stays_text(client, root):
    DataClass.objects.create(code="MEMBER_ID", name=MARKUP)
    make_live(
        {"name": MARKUP, "allowed_models": [MARKUP], FIELD + MARKUP: field_value(MARKUP, ["ATTACHMENT"])}
    )
    edit({"allowed_models": [MARKUP, "b"]})
    client.force_login(root)
    urls = [
        MATRIX,
        url_of(EntryPoint, "record"),
        url_of(SourceField, "changelist"),
        url_of(Proposal, "changelist"),
    ]
    urls += [url_of(point(), name) for name in ("summary", "change", "sign_off")]
    urls += [f"{url_of(Proposal, 'approve')}?ids={Proposal.objects.get().pk}"]
    for page in [*map(client.get, urls), upload(client, f"Entry point,Owner,{MARKUP}\nsms,{MARKUP},")]:
        assert MARKUP not in page.text
        assert html.escape(MARKUP) in page.text


def test_query_counts_do_not_grow_with_the_inventory(as_reviewer):
    def counts():
        for url in [*readable_pages(), url_of(point()), reverse("admin:index")]:
            with CaptureQueriesContext(connection) as queries:
                assert as_reviewer.get(url).status_code == 200
            yield url, len(queries)

    make_ready()
    list(counts())  # Django caches content types on first use.
    small = list(counts())
    for slug in "default", "a", "b":
        edit(RECORD | {f"{FIELD}{n}": field_value("", ["PHONE"]) for n in range(3)}, slug)
    make_ready()
    edit({"PHONE": "not_onboarded"}, "a")
    assert list(counts()) == small


def test_the_home_page_shows_an_approver_what_waits(client, approver):
    edit({"PHONE": "not_onboarded"})
    client.force_login(approver)
    page = client.get(reverse("admin:index")).text
    assert "Inventory changes to approve: 1" in page
    assert "Next step for the entry point default: Describe the entry point" in page
    for slug in "abcde":
        edit({}, slug)
    assert f"{MATRIX}?mark=unreviewed" in client.get(reverse("admin:index")).text


def test_the_matrix_in_chinese(as_reviewer):
    with translation.override("en"):  # The request's language would outlast it.
        page = as_reviewer.get(MATRIX, headers={"Accept-Language": "zh-hans"}).text
    assert all(word in page for word in ("数据清单", "电话号码", "未接入", "未分类"))
