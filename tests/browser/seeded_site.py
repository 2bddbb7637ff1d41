"""Fills a gateway with rows in every state, and lists its admin pages. It runs in the gateway's shell."""

import json
import random
import re

import msgspec
from django.apps import apps
from django.conf import settings
from django.contrib import admin
from django.contrib.admin.utils import quote
from django.test import Client
from django.urls import reverse
from django.utils import timezone, translation

from gateway_project.access import keys
from gateway_project.access.models import CallerAccount
from gateway_project.golive import run
from gateway_project.golive.models import Run
from gateway_project.golive.report import Report
from rules.authoring import approval as rule_approval
from rules.authoring import publishing
from rules.authoring.reviewed import public_details, rollbacks
from rules.common.roles import APPROVER, COMPLIANCE, RULE_OWNER
from rules.inventory import approval, editing, reviews
from rules.inventory.changes import FIELD, EntryPointEdit, field_value
from rules.inventory.models import DataClass, EntryPoint, Proposal
from rules.inventory.models.entry_point import RECORD_FIELDS
from rules.inventory.overview import row_of
from rules.models import Change, Release, Rule
from rules.releases import live
from tests.gateway_project.audit import records
from tests.rules import support
from tests.rules.inventory.helpers import person, point

WHY = "经与客服部门确认，这是一段足够长的理由，用来检查表格在窄窗口中能否正常换行而不被截断。"
ROLES = {"负责人": RULE_OWNER, "审批人": APPROVER, "合规员": COMPLIANCE, "管理员": None}
TAKE_A_QUERY = re.compile(r"inventory_\w+_(classify|classify_many|switch_off|approve|reject)")
ROWS_SHOWN = 4  # Of each model, so that a page is seen in each state that `seed` leaves a row in.


def seed():
    """Runs in the gateway's shell. Prints the sessions, the candidate pages and the rules' IDs."""
    people = [person(name, *[role] if role else [], is_superuser=not role) for name, role in ROLES.items()]
    owner, approver, reviewer, _administrator = people
    seed_inventory(reviewer, approver)
    seed_rules(owner, approver)
    seed_callers(people[-1], approver)
    seed_traffic()
    with translation.override("zh-hans"):
        release = live.current()
        results = [run.run_one(check, release) for check in run.ON_RECORDS]
        results += [check.blank() for check in run.ALL if check not in run.ON_RECORDS]
    report = Report(timezone.now(), release.number, release.digest, results)
    Run.objects.create(run_by=reviewer, stored=msgspec.to_builtins(report))

    sessions = {}
    for user in people:
        (client := Client()).force_login(user, "django.contrib.auth.backends.ModelBackend")
        sessions[user.username] = client.cookies[settings.SESSION_COOKIE_NAME].value
    names = [*Rule.objects.values_list("slug", flat=True), *(hit.rule_id for hit, _share in records.HITS)]
    print(json.dumps({"sessions": sessions, "pages": dict(candidate_pages()), "names": names}))


def seed_inventory(reviewer, approver):
    def edit(slug, values):
        revision = EntryPoint.objects.filter(slug=slug).values_list("revision", flat=True).first() or 0
        editing.save(reviewer, [EntryPointEdit(slug, revision, values)], WHY)

    DataClass.objects.create(code="MEMBER_ID", name="Member number", chinese_name="会员号")
    record = dict.fromkeys(RECORD_FIELDS, "客服部") | {
        f"{FIELD}ticket.body": field_value(WHY, ["PHONE", "IP"])
    }
    undetected = [cell.code for cell in row_of(point()).cells if cell.is_unclassified]
    tools = {"tools": ["get_order", "write_reply"], "output_tools": ["write_reply"]}
    edit("default", record | tools | dict.fromkeys([*undetected, "IP"], "not_onboarded"))
    approval.approve(approver, list(Proposal.objects.pending()), WHY)
    publishing.publish(None, WHY)
    reviews.sign_off(reviewer, row_of(point()), reviews.latest_expiry(), WHY)
    edit("support-desk-for-overseas-customers", {"PHONE": "not_onboarded", "may_reveal": True, **tools})
    approval.reject(approver, list(Proposal.objects.pending().filter(setting="PHONE")), WHY)


def seed_rules(owner, approver):
    def draft(letter):
        fields = {"id": f"rule-{letter.lower()}", "data_class": "MEMBER_ID", "description": WHY}
        samples = (f"会员号 <<{letter}-1234>>", "没有")
        return support.draft(owner, **support.lettered(letter) | fields | {"samples": samples})

    def submit(letter):
        rule_approval.submit(owner, version := draft(letter), WHY)
        return version

    def approve(letter):
        version = submit(letter)
        rule_approval.approve(approver, version, version.digest, WHY)

    approve("A")
    publishing.publish(None, WHY)
    approve("B")
    submit("C")
    terms = {"pattern": "", "terms": ("夜莺计划", "北极星"), "samples": ("<<夜莺计划>>", "没有")}
    support.draft(owner, id="rule-d", data_class="PROJECT_NAME", **terms)
    public_details.propose(owner, [], ["400-820-8820"], WHY)
    rollbacks.ask_for(approver, Release.objects.last(), Release.objects.first(), WHY)


def seed_callers(maker, approver):
    account = CallerAccount.objects.create(name="工单后端", entry_point=point())
    keys.revoke(maker, keys.issue(maker, account, WHY)[0], WHY)
    keys.grant_reveal(approver, keys.issue(maker, account, WHY, reveal=True)[0], WHY)
    keys.issue(maker, account, WHY, reveal=True)


def seed_traffic():
    records.store(
        *records.history(300, 3, random.Random(1)), records.blocked(caller="工单后端", tenant="商城")
    )


def candidate_pages():
    """Each URL pattern's name, with the URLs that may show it."""
    for name in "admin:index", "admin:password_change", "admin:password_change_done":
        yield name, [reverse(name)]
    for model in filter(admin.site.is_registered, apps.get_models()):
        rows = rows_to_show(model)
        keys_of_rows = ",".join(str(row.pk) for row in rows)
        for pattern in admin.site.get_model_admin(model).urls:
            arguments = [[quote(row.pk)] for row in rows] if pattern.pattern.regex.groups else [[]]
            if pattern.name:
                query = f"?ids={keys_of_rows}&class=PHONE" if TAKE_A_QUERY.fullmatch(pattern.name) else ""
                yield (
                    pattern.name,
                    [reverse(f"admin:{pattern.name}", args=each) + query for each in arguments],
                )


def rows_to_show(model):
    if model is Change:
        return list({(change.kind, change.action): change for change in Change.objects.all()}.values())
    return list(model._default_manager.order_by("-pk")[:ROWS_SHOWN]) if model._meta.managed else []
