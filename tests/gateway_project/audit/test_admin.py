import json
import random
import time

import pytest
from django.contrib.auth.models import Group, User
from django.contrib.sessions.models import Session
from django.db import connection
from django.test.utils import CaptureQueriesContext

from gateway_project.audit import rollup, search
from gateway_project.audit.hashing import keyed_hash
from gateway_project.audit.models import Incident, Request
from gateway_project.audit.record import RuleHit
from rules.common.roles import COMPLIANCE, RULE_OWNER
from rules.models import Change
from tests.gateway_project.audit.records import answered, blocked, history, store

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
    for url in [*every_page(), f"{LIST}download/", f"{LIST}search/"]:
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
    hit = RuleHit(MARKUP, 1, MARKUP, "block", 1)
    store(blocked(tenant=MARKUP, caller=MARKUP, entry_point=MARKUP, rules=[hit]), answered())
    rollup.catch_up()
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
    + [f"subject_of={value}" for value in ("x", 10**30)],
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

    assert find(plain.request_id.upper()).context["original"].request_id == plain.request_id
    both = find("1042")
    assert [row.request_id for row in both.context["page"].requests] == [by_subject.request_id]
    assert "?ticket_of=" in both.content.decode()
    for nothing in ("1043", " ", "\0", "x" * 2000):
        assert "No request has that" in find(nothing).content.decode()
    assert listed(reviewer, f"{LIST}?subject_of={Request.objects.latest('id').id}") == []


def test_an_incident_is_closed_once_with_a_note(reviewer):
    store(blocked(), blocked())
    assert "1 blocked credential awaits rotation" in reviewer.get("/admin/").content.decode()
    url = f"{INCIDENTS}{Incident.objects.get().id}/close/"
    assert reviewer.post(url, {"reason": " "}).status_code == 200
    assert reviewer.post(url, {"reason": "Rotated in the vault"}).status_code == 302
    assert "already" in reviewer.post(url, {"reason": "Again"}).content.decode()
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
