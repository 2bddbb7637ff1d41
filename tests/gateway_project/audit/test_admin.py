import json
import random
import re
import secrets
import time
from datetime import date
from html import unescape

import pytest
from django.contrib.auth.models import Group, User
from django.contrib.sessions.models import Session
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from gateway_project.audit import usage
from gateway_project.audit.counting import periods
from gateway_project.audit.hashing import keyed_hash
from gateway_project.audit.models import Incident, Request
from gateway_project.audit.reading import search
from gateway_project.audit.reading.outcomes import ERROR_WORDS
from gateway_project.audit.record import RuleHit
from gateway_project.audit.sealing import sealer, verification
from gateway_project.errors import CATALOGUE
from rules.common.roles import COMPLIANCE, RULE_OWNER
from rules.inventory.models import DataClass
from rules.models import Change
from tests.gateway_project.audit.records import KEY, answered, blocked, count_everything, history, store
from tests.rules.support import confirm, hidden_fields

pytestmark = pytest.mark.django_db(transaction=True)
LIST, DASHBOARD, INCIDENTS = (f"/admin/audit/{name}/" for name in ("request", "summary", "incident"))
MARKUP = "<img src=x onerror=alert(1)>"


def log_in(client, group):
    user = User.objects.create_user(group, is_staff=True)
    user.groups.add(Group.objects.get(name=group))
    client.force_login(user)
    return client


@pytest.fixture
def reviewer(client):
    return log_in(client, COMPLIANCE)


def listed(client, url):
    """The request IDs of every page."""
    found = []
    while url:
        context = client.get(url).context
        found += [row.request_id for row in context["page"].requests]
        url = context["older_url"]
    return found


def every_page():
    row, incident = Request.objects.first(), Incident.objects.first()
    details = [
        f"{LIST}{row.id}/change/",
        f"{INCIDENTS}{incident.id}/change/",
        f"{INCIDENTS}{incident.id}/close/",
    ]
    return [LIST, DASHBOARD, INCIDENTS, *details]


def test_only_compliance_reads_the_audit(client):
    store(blocked())
    log_in(client, RULE_OWNER)
    for url in [*every_page(), f"{LIST}download/", f"{LIST}search/", f"{LIST}filter/", f"{LIST}subjects/"]:
        assert client.get(url).status_code == client.post(url, {"reason": "x"}).status_code == 403, url


def test_not_even_a_superuser_changes_it(admin_client):
    store(blocked())
    for base, model in ((LIST, Request), (INCIDENTS, Incident)):
        before = list(model.objects.values())
        pk = before[0]["id"]
        for url in (f"{base}add/", f"{base}{pk}/change/", f"{base}{pk}/delete/"):
            assert admin_client.post(url, {"post": "yes", "caller": "x"}).status_code == 403
        admin_client.post(base, {"action": "delete_selected", "_selected_action": pk, "post": "yes"})
        assert list(model.objects.values()) == before


@pytest.mark.parametrize(("language", "word"), [("en", "Audit"), ("zh-hans", "审计")])
def test_every_page_shows_stored_text_as_text(reviewer, language, word):
    hits = [RuleHit(MARKUP, 1, name, "block", 1) for name in (MARKUP, "CREDENTIAL")]
    store(blocked(tenant=MARKUP, caller=MARKUP, entry_point=MARKUP, rules=hits), answered())
    count_everything()
    for url in every_page():
        html = reviewer.get(url, headers={"accept-language": language}).content.decode()
        assert MARKUP not in html and "&lt;img" in html and word in html, url


@pytest.mark.parametrize(
    ("query", "wanted"),
    [
        ("", lambda r: True),
        ("outcome=revealed", lambda r: r.revealed),
        ("outcome=error", lambda r: r.error),
        ("outcome=answered&entry_point=desk-3", lambda r: not r.error and r.entry_point == "desk-3"),
        ("caller=backend-4", lambda r: r.caller == "backend-4"),
        ("rule=ip", lambda r: any(hit.rule_id == "ip" for hit in r.rules)),
        ("rule=mobile", lambda r: False),
        ("tenant=%25", lambda r: False),
    ],
)
def test_pages_and_the_download_hold_each_match_once(reviewer, monkeypatch, query, wanted):
    for name, value in {"PAGE_ROWS": 20, "STRETCH_ROWS": 45, "SEARCH_SECONDS": 0, "EXPORT_ROWS": 7}.items():
        monkeypatch.setattr(search, name, value)
    rng = random.Random(2)
    records = list(history(150, 1, rng))
    for record in records:  # Whole seconds, many ties, and not in the order of their IDs.
        record.time = record.time // 6000 * 6000 - rng.choice([0, 0, 6000])
    store(*records)
    expected = [record.request_id for record in sorted(records, key=lambda r: r.time) if wanted(record)]
    assert listed(reviewer, f"{LIST}?{query}") == expected[::-1]
    lines = b"".join(reviewer.get(f"{LIST}download/?{query}").streaming_content).splitlines()
    assert [json.loads(line)["request_id"] for line in lines] == expected


def test_days_are_whole_days_in_the_time_zone(reviewer, settings):
    settings.TIME_ZONE = "Asia/Shanghai"
    midnight = 1798732800  # 2027-01-01 there.
    _, first, last, _ = store(*(answered(time=midnight + offset) for offset in (-0.01, 0, 86399.99, 86400)))
    assert listed(reviewer, f"{LIST}?since=2027-01-01&until=2027/1/1") == [last.request_id, first.request_id]


@pytest.mark.parametrize(
    "query",
    ["since=01/02/2027", "until=9999-12-31", "since=2027-01-02&until=2027-01-01", "outcome=x", "tenant=%00"]
    + [f"{name}={value}" for name in ("subject_of", "incident") for value in ("x", 10**30)]
    + ["key=-1", "counted=x", "from_hour=0001-01-01T00:00%2B23:00"],
)
def test_a_bad_filter_gets_a_message_and_no_rows(reviewer, query):
    store(answered())
    for url in (LIST, f"{LIST}download/"):
        html = reviewer.get(f"{url}?{query}").content.decode()
        assert "errornote" in html and "result_list" not in html


@pytest.mark.parametrize("before", ["x", "1_2_3", f"{10**30}_1", f"{2 * 10**15}_{10**30}"])
def test_a_bad_position_starts_from_the_newest(reviewer, before):
    (record,) = store(answered())
    assert listed(reviewer, f"{LIST}?before={before}") == [record.request_id]


@pytest.mark.parametrize("column", ["subject_hash", "ticket_hash"])
def test_a_typed_value_finds_its_requests_and_goes_nowhere_else(reviewer, column, capfd):
    value = "li.wei@example.com"
    digest = keyed_hash(value)
    first, _, second = store(
        answered(**{column: digest}), answered(**{column: "0" * 32}), answered(**{column: digest})
    )
    with CaptureQueriesContext(connection) as queries:
        response = reviewer.post(f"{LIST}search/", {"value": f" {value}\u3000"}, follow=True)
    sql = str(queries.captured_queries)
    assert digest in sql and "li.wei" not in sql
    ((url, _status),) = response.redirect_chain
    assert listed(reviewer, url) == [second.request_id, first.request_id]
    sessions = [session.get_decoded() for session in Session.objects.all()]
    outside = f"{url} {sessions} {reviewer.cookies} {capfd.readouterr()} {response.content.decode()}"
    assert "li.wei" not in outside and digest not in outside


def test_search_opens_a_request_and_explains_the_other_cases(reviewer):
    same = keyed_hash("1042")
    by_subject, _, plain = store(answered(subject_hash=same), answered(ticket_hash=same), answered())

    def find(value):
        return reviewer.post(f"{LIST}search/", {"value": value}, follow=True)

    assert find(plain.request_id.upper()).context["row"].request_id == plain.request_id
    both = find("1042")
    assert [row.request_id for row in both.context["page"].requests] == [by_subject.request_id]
    assert "?ticket_of=" in both.content.decode()
    for nothing in ("1043", " ", "\0", "x" * 2000):
        html = find(nothing).content.decode()
        assert "No request has that" in html and "result_list" not in html
    assert listed(reviewer, f"{LIST}?subject_of={Request.objects.latest('id').id}") == []


def test_an_incident_is_closed_once_with_a_note(reviewer):
    store(blocked(), blocked())
    assert "1 blocked credential awaits rotation" in reviewer.get("/admin/").content.decode()
    url = f"{INCIDENTS}{Incident.objects.get().id}/close/"
    assert confirm(reviewer, url, reason=" ").status_code == 200
    stale = hidden_fields(reviewer.get(url)) | {"reason": "Rotated"}
    store(blocked())
    assert "This has changed" in reviewer.post(url, stale).content.decode()
    assert confirm(reviewer, url, reason="Rotated in the vault").status_code == 302
    assert "already" in confirm(reviewer, url, reason="Again").content.decode()
    incident = Incident.objects.get()
    assert (incident.closed_by, incident.note) == (COMPLIANCE, "Rotated in the vault")
    assert Change.objects.get(kind="audit.incident").reason == "Rotated in the vault"
    assert "awaits rotation" not in reviewer.get("/admin/").content.decode()


def test_the_dashboard_splits_outcomes_and_follows_its_filters(reviewer):
    assert "No request was made" in reviewer.get(DASHBOARD).content.decode()
    old = answered(time=time.time() - 3 * 86400, entry_point="old")
    store(old, answered(revealed=True), blocked(), answered(status=504, error="upstream_timeout"))
    shown = reviewer.get(f"{DASHBOARD}?period=24h").context
    assert (shown["answered"], shown["refused"], shown["failed"], shown["whole"].reveals) == (1, 1, 1, 1)
    counts = [(row["code"], row["replaced"], row["blocked"]) for row in shown["classes"]]
    assert counts == [("PHONE", 6, 0), ("CREDENTIAL", 0, 1)]
    assert shown["latencies"][0]["overall"]["P50"] == "0.25 ms"
    assert reviewer.get(f"{DASHBOARD}?period=nonsense").context["whole"].requests == 4
    assert reviewer.get(f"{DASHBOARD}?entry_point=old").context["whole"].requests == 1


def test_every_error_code_has_its_words():
    assert set(ERROR_WORDS) == set(CATALOGUE)


@pytest.mark.parametrize("query", ["period=24h", "period=7d", "period=30d&entry_point=desk-3"])
def test_each_figure_of_the_dashboard_links_to_exactly_its_rows(reviewer, query):
    errors = [("upstream_rate_limited", 429), ("rate_limited", 429), ("upstream_error", 502)]
    store(*history(120, 9, random.Random(4)), blocked(entry_point="desk-3"))
    store(*(answered(entry_point="desk-3", error=code, status=status) for code, status in errors))
    store(answered(entry_point="desk-3", streamed=True, in_progress=True, revealed=True))
    html = reviewer.get(f"{DASHBOARD}?{query}").content.decode()
    store(answered(entry_point="desk-3"), blocked(entry_point="desk-3"))  # After the figures were shown.
    figures = re.findall(r'<a href="([^"]+)"><b>(\d+)</b>', html)
    figures += re.findall(r'href="([^"]+)" title=.*?</th>\s*<td class="number">(\d+)', html)
    assert len(figures) >= 9
    for url, count in figures:
        assert len(listed(reviewer, unescape(url))) == int(count), url


def test_usage_is_by_key_and_month_and_links_to_its_rows(reviewer, settings):
    settings.TIME_ZONE = "Asia/Shanghai"
    first = timezone.localdate().replace(day=1)
    edge, shown = periods.midnight(first).timestamp(), {"revealed": True, "restored": {"PHONE": 1}}
    store(
        answered(time=edge - 1, key_id=1, **shown),
        answered(time=edge, key_id=1),
        answered(time=edge, key_id=2, **shown),
        answered(time=edge, key_id=3),
        answered(time=edge, revealed=True),
    )
    count_everything()
    store(answered(time=edge, key_id=2, **shown))
    report, day_before = usage.reports()[f"{first:%Y-%m}"], date.fromordinal(first.toordinal() - 1)
    rows = report.by_month()
    assert [(row.key_id, row.reveals, row.confirmed_reveals) for row in rows] == [
        (0, 1, 0),
        (1, 0, 0),
        (2, 1, 1),
        (3, 0, 0),
    ]
    for row in rows:
        assert len(listed(reviewer, report.url(caller=row.caller, key=row.key_id))) == row.reveals
        assert len(listed(reviewer, report.url(reveals=False, key=row.key_id))) == row.requests
    assert report.daily_reveals()["crm", "default"][0] == 2
    assert {row.month for row in usage.reports()["90d"].by_month()} == {first, day_before.replace(day=1)}


def test_an_incident_has_exactly_its_requests_and_each_finds_it(reviewer):
    def at(seconds_ago, **fields):
        return blocked(time=time.time() - seconds_ago, **{"tenant": ""} | fields)

    other_rule = RuleHit("url-password", 1, "CREDENTIAL", "block", 1)
    first = store(at(50), at(10, rules=[KEY, other_rule]), at(30))
    store(at(20, tenant="other"), at(20, rules=[other_rule]), answered(tenant=""))
    Incident.objects.update(closed_at=timezone.now())
    second = store(at(40), at(60), at(5))  # They began earlier, and were written later.
    own = Incident.objects.filter(rule_id=KEY.rule_id, tenant="").order_by("id")
    for incident, records in zip(own, (first, second), strict=True):
        assert set(listed(reviewer, f"{LIST}?incident={incident.id}")) == {r.request_id for r in records}
        for record in records:
            page = reviewer.post(f"{INCIDENTS}find/", {"q": f" {record.request_id.upper()}"}, follow=True)
            found = page.context["cl"].result_list
            assert incident in found and len(found) == len(record.rules)


def test_the_screens_tell_older_reveals_from_those_that_say_what_was_restored(reviewer):
    DataClass.objects.create(code="BADGE", name="Badge number")
    store(answered(revealed=True, restored={"BADGE": 2}, key_id=7))
    pages = [LIST, DASHBOARD, f"{LIST}{Request.objects.get().id}/change/"]
    for url in pages:
        html = reviewer.get(url).content.decode()
        assert "Version 0.1" not in html and "Badge number" in html, url
    store(answered(revealed=True))
    Request.objects.filter(key_id=None).update(restored=None, providers=None, tools=None)
    for url in (LIST, DASHBOARD, f"{LIST}{Request.objects.latest('id').id}/change/"):
        assert "Version 0.1 counted every answer" in reviewer.get(url).content.decode(), url


@pytest.mark.parametrize(
    ("pasted", "name"),
    [
        ("auth0|Li.Wei\r\nnobody", "auth0|Li.Wei"),
        ("ID\tName\n\nauth0|Li.Wei\t李伟", "auth0|Li.Wei 李伟"),
        ('\ufeff"auth0|Li.Wei";"Li, Wei"', '\ufeff"auth0|Li.Wei";"Li, Wei"'),
        ("auth0|Li.Wei，wang@example.com", "auth0|Li.Wei"),
    ],
)
def test_pasted_staff_ids_name_the_subjects_of_a_result(reviewer, pasted, name, capfd):
    li, wang, other = ({"subject_hash": keyed_hash(sub)} for sub in ("auth0|Li.Wei", "wang@example.com", "x"))
    store(*(answered(revealed=True, **who) for who in (li, li, wang, other)), answered(**li), answered())
    with CaptureQueriesContext(connection) as queries:
        page = reviewer.post(
            f"{LIST}subjects/?outcome=revealed", {"staff": f"{pasted}\nWang <WANG@example.com>"}
        )
    rows = page.context["rows"]
    assert [(row.name, row.requests) for row, *_ in rows] == [
        (name, 2),
        ("Wang <WANG@example.com>", 1),
        ("", 1),
    ]
    assert [len(listed(reviewer, url)) for _row, url, _reveals in rows] == [2, 1, 1]
    assert "Li.Wei" not in f"{queries.captured_queries} {capfd.readouterr()}"


@pytest.mark.parametrize(("page", "field"), [("search", "value"), ("filter", "tenant"), ("filter", "rule")])
def test_a_key_in_a_search_box_goes_nowhere(reviewer, page, field):
    store(answered())
    key = f"piigw_{secrets.token_hex(24)}"
    response = reviewer.post(f"{LIST}{page}/", {field: key}, follow=True)
    html = response.content.decode()
    assert "That is a credential" in html and "result_list" not in html
    assert key not in f"{html} {response.redirect_chain}"


def test_a_search_goes_on_after_the_session_has_expired(reviewer):
    wanted, _ = store(answered(ticket_hash=keyed_hash("T-77")), answered())
    reviewer.logout()
    assert "login" in reviewer.post(f"{LIST}search/", {"value": "T-77"}).url
    stored = str([session.get_decoded() for session in Session.objects.all()])
    assert "T-77" not in stored and keyed_hash("T-77") not in stored
    reviewer.force_login(User.objects.get(username=COMPLIANCE))
    assert listed(reviewer, reviewer.get(f"{LIST}search/").url) == [wanted.request_id]
    assert reviewer.get(f"{LIST}search/").url == LIST


def test_the_dashboard_and_the_home_page_show_the_verification(reviewer):
    store(answered())
    assert "Not verified" in reviewer.get(DASHBOARD).content.decode()
    sealer.catch_up()
    verification.verify()
    assert "no row had been edited" in reviewer.get(DASHBOARD).content.decode()
    assert "failed its verification" not in reviewer.get("/admin/").content.decode()
    Request.objects.update(caller="other")
    verification.verify()
    assert f"row {Request.objects.get().id} (" in reviewer.get(DASHBOARD).content.decode()
    assert "failed its verification" in reviewer.get("/admin/").content.decode()
