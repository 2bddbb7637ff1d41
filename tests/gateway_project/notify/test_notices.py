from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import timedelta

import pytest
from django.contrib.auth.models import Group, User
from django.db import connection, transaction
from django.utils import timezone
from standardwebhooks import Webhook, WebhookVerificationError

from gateway_project.access.models import ApiKey, CallerAccount
from gateway_project.audit.models import Incident, Request
from gateway_project.audit.sealing import verification
from gateway_project.notify import checks, mail, outbox, sources, webhook
from gateway_project.notify.models import Delivery, Notice
from rules.common import events
from rules.common.access import APPROVE
from rules.common.roles import APPROVER, COMPLIANCE
from rules.inventory.models import EntryPoint, SignOff
from tests.gateway_project.audit.records import answered, blocked, store
from tests.gateway_project.notify.receivers import PUBLIC_URL

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture(autouse=True)
def configured(settings, receiver, mail_server):
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    for name, value in (receiver.settings | mail_server.settings).items():
        setattr(settings, name, value)


def deliver():
    while sources.look_for_news() | webhook.send_due() | mail.send_due():
        pass


def time_passes():
    Delivery.objects.update(due=timezone.now())


def person(name, role=None, **fields):
    user = User.objects.create_user(name, **{"email": f"{name}@example.com"} | fields)
    user.groups.set(Group.objects.filter(name=role))
    return user


def entry_point():
    return EntryPoint.objects.get_or_create(slug="desk", defaults={"name": "Desk"})[0]


def test_an_incident_is_told_once_by_webhook_and_by_mail(receiver, mail_server):
    person("reviewer", COMPLIANCE)
    person("left", COMPLIANCE, is_active=False)
    person("unlisted", COMPLIANCE, email="")
    person("approver", APPROVER)
    person("root", is_superuser=True)
    first, _ = store(blocked(), blocked())
    deliver()
    store(blocked())
    deliver()

    (event,), pk = receiver.events, Incident.objects.get().pk
    url = f"{PUBLIC_URL}/admin/audit/incident/{pk}/change/"
    assert (event["type"], event["url"]) == ("incident.opened", url)
    assert event["text"] == f"Incident {pk}: rule private-key blocked a credential from crm. Rotate it. {url}"
    assert event["data"]["request_id"] == first.request_id
    headers, body, _status = receiver.attempts[0]
    with pytest.raises(WebhookVerificationError):
        Webhook(receiver.secret).verify(body.replace(b"crm", b"erp"), headers)
    assert mail_server.recipients == ["reviewer"]
    text = mail_server.messages[0].get_content()
    assert url in text and "Rotate it." in text and "请轮换" in text


@pytest.mark.parametrize(
    ("kind", "event_type"),
    [
        (events.Kind.AWAITS_APPROVAL, "approval.requested"),
        (events.Kind.REJECTED, "approval.rejected"),
        (events.Kind.WEAKENED, "protection.weakened"),
    ],
)
def test_a_step_in_the_admin_reaches_the_others_unless_it_is_undone(receiver, mail_server, kind, event_type):
    actor, proposer, point = person("actor", APPROVER), person("proposer"), entry_point()
    person("second", APPROVER)
    with suppress(ZeroDivisionError), transaction.atomic():
        events.announce(kind, point, actor, permission=APPROVE)
        raise ZeroDivisionError
    events.announce(kind, point, actor, permission=APPROVE, user_ids=[proposer.pk])
    deliver()
    (event,) = receiver.events
    assert event["type"] == event_type and f"entry point {point.pk}" in event["text"]
    assert mail_server.recipients == ["proposer", "second"]


def test_superusers_hear_of_what_would_reach_nobody(mail_server):
    person("root", is_superuser=True)
    store(blocked())
    deliver()
    assert mail_server.recipients == ["root"]


def test_a_key_gets_two_reminders(receiver, mail_server, monkeypatch):
    now, maker = timezone.now(), person("maker")
    account = CallerAccount.objects.create(name="crm", entry_point=entry_point())
    for digest, fields in {"soon": {}, "revoked": {"revoked_at": now}, "never": {"expires_at": None}}.items():
        fields = {"expires_at": now + timedelta(days=20)} | fields
        ApiKey.objects.create(account=account, digest=digest, created_by=maker, **fields)
    counts = []
    monkeypatch.setattr(outbox, "GIVE_UP_AFTER", timedelta(days=99))
    for day in (0, 5, 6, 7, 16, 17, 18, 21):
        monkeypatch.setattr(timezone, "now", lambda day=day: now + timedelta(days=day))
        deliver()
        counts.append(len(receiver.events))
    assert counts == [0, 0, 1, 1, 1, 2, 2, 2]
    assert receiver.events[0]["data"]["key_id"] == ApiKey.objects.get(digest="soon").pk
    assert mail_server.recipients == ["maker", "maker"]


def test_a_sign_off_that_is_about_to_expire(receiver, mail_server):
    point, last_day = entry_point(), timezone.localdate() + timedelta(days=5)
    reviewer = person("reviewer")
    SignOff.objects.create(
        entry_point=point, revision=point.revision, reviewer=reviewer, valid_until=last_day
    )
    deliver()
    deliver()
    (event,) = receiver.events
    assert event["text"].startswith(f"The sign-off of entry point desk expires on {last_day}.")
    assert mail_server.recipients == ["reviewer"]


def test_a_failed_verification(receiver):
    store(answered())
    assert verification.problems() == []
    deliver()
    Request.objects.update(caller="other")
    verification.verify()
    deliver()
    assert [event["type"] for event in receiver.events] == ["audit.verification_failed"]


@pytest.mark.parametrize("failure", [500, 404, 302, "slow"])
def test_a_failed_webhook_is_tried_again_with_the_same_id(receiver, failure, monkeypatch, capfd):
    receiver.status = 500 if failure == "slow" else failure
    store(blocked())
    with monkeypatch.context() as first_attempt:
        if failure == "slow":
            receiver.may_answer.clear()
            first_attempt.setattr(webhook, "REPLY_SECONDS", 0.5)
        deliver()
    deliver()
    assert Delivery.objects.get().attempts == 1
    receiver.status = 200
    receiver.may_answer.set()
    time_passes()
    deliver()
    assert len(receiver.events) == 1 and not Delivery.objects.exists()
    assert len({headers["webhook-id"] for headers, *_ in receiver.attempts}) == 1
    log = capfd.readouterr().err
    assert "notice_failed" in log and receiver.secret not in log and "/hook" not in log


def test_one_person_s_failed_mail_is_retried_alone_and_given_up_in_the_end(mail_server, receiver, capfd):
    for name in ("full", "fine", "never"):
        person(name, COMPLIANCE)
    mail_server.refused = {"full@example.com", "never@example.com"}
    store(blocked())
    deliver()
    assert (mail_server.recipients, len(receiver.events)) == (["fine"], 1)
    mail_server.refused.remove("full@example.com")
    Notice.objects.update(time=timezone.now() - timedelta(days=31))
    time_passes()
    deliver()
    assert mail_server.recipients == ["fine", "full"]
    assert "notice_abandoned" in capfd.readouterr().err and not Delivery.objects.exists()
    sources.forget_old_notices()
    assert not Notice.objects.exists()


def test_of_several_nodes_only_one_sends_each(receiver, mail_server):
    def node(_number):
        try:
            deliver()
        finally:
            connection.close()

    person("reviewer", COMPLIANCE)
    store(*(blocked(caller=f"backend-{number}") for number in range(20)))
    with ThreadPoolExecutor(3) as nodes:
        list(nodes.map(node, range(3)))
    assert len({event["data"]["caller"] for event in receiver.events}) == len(receiver.events) == 20
    assert len(mail_server.messages) == 20


@pytest.mark.parametrize(
    ("name", "value", "message_id"),
    [
        ("GATEWAY_WEBHOOK_URL", "http://hooks.example.com/x", "notify.E001"),
        ("GATEWAY_WEBHOOK_SECRET", "", "notify.E002"),
        ("GATEWAY_WEBHOOK_SECRET", "whsec_c2hvcnQ=", "notify.E002"),
        ("GATEWAY_WEBHOOK_SECRET", "not base64, though it is long enough: é", "notify.E002"),
        ("GATEWAY_WEBHOOK_CA_BUNDLE", "missing.pem", "notify.E003"),
        ("GATEWAY_PUBLIC_URL", "", "notify.W001"),
    ],
)
def test_a_bad_setting_is_named(settings, name, value, message_id):
    assert checks.check_notifications() == []
    setattr(settings, name, value)
    (message,) = checks.check_notifications()
    assert message.id == message_id and name in message.msg
