"""Every admin page, as each role and in both languages: no closed link, nothing cut off, nothing in English.

The pages come from the admin's own URL patterns and from the links on them, so a new page is covered without
an edit here. A new model needs a row in `seed`. What people type there is Chinese, so English is always ours.
"""

import json
import random
import re
from collections import deque
from html import unescape
from itertools import pairwise
from urllib.parse import urljoin, urlsplit

import httpx
import msgspec
import pytest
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
WIDE, NARROW = 1280, 390
NARROW_PAGES = re.compile(r"/admin/(rules/(rule|ruleversion|release|bench)|inventory/proposal)/|/approve/")
TAKE_A_QUERY = re.compile(r"inventory_\w+_(classify|classify_many|switch_off|approve|reject)")
SIGNED_VALUE = re.compile(r'value="[\w:-]{32,}"')  # Such as the CSRF token, which differs on each page.
ROWS_SHOWN = 4  # Of each model, so that a page is seen in each state that `seed` leaves a row in.
# Names that Chinese text keeps as they are. Codes, IDs and anything inside <code> or class="text" pass too.
NAMES = {
    *("Django", "PostgreSQL", "SQLite", "Redis", "Excel", "Unicode", "Luhn", "Bearer", "Cookie", "Webhook"),
    *("English", "xlsx", "ms", "default", "jwt", "Asia", "Shanghai"),
}

TEXTS = """() => {
  const skipped = 'script, style, code, pre, textarea, .text, [translate=no], body [lang]:not([lang^=zh])';
  const texts = [], walker = document.createTreeWalker(document.documentElement, NodeFilter.SHOW_TEXT);
  while (walker.nextNode())
    if (!walker.currentNode.parentElement.closest(skipped)) texts.push(walker.currentNode.data);
  for (const element of document.querySelectorAll('body *')) {
    if (element.closest(skipped)) continue;
    texts.push(...['title', 'aria-label', 'alt', 'data-label'].map(name => element.getAttribute(name) || ''));
    if (element.matches('input[type=submit]')) texts.push(element.value);
  }
  return texts.map(text => text.trim()).filter(Boolean);
}"""
# Nothing may be clipped. Only in a narrow window may a list, or a table in class="scrolls", scroll sideways.
OVERFLOWS = """narrow => {
  const root = document.documentElement;
  const name = element => [element.localName, element.id, ...element.classList].filter(Boolean).join('.');
  const found = root.scrollWidth > root.clientWidth + 1 ? [`the page is ${root.scrollWidth} px wide`] : [];
  for (const element of document.querySelectorAll('body *:not(input, textarea, select, svg *)')) {
    const style = getComputedStyle(element);
    const isForScreenReaders = element.clientWidth <= 1 || style.textIndent.startsWith('-');
    const mayScroll = narrow && element.matches('.scrolls, #changelist .results');
    if (style.overflowX === 'visible' || isForScreenReaders || mayScroll) continue;
    if (element.scrollWidth > element.clientWidth + 1)
      found.push(`${name(element)} hides ${element.scrollWidth - element.clientWidth} px`);
  }
  return found;
}"""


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


def english_in(text, names):
    """Whether a text has a word that is neither a code nor a name. Among Chinese, it takes two in a row."""
    tokens = re.findall(r"[!-~]+|[^!-~\s]+", re.sub("“[^”]*”", "“”", text))  # An example may be quoted.
    words = [token.strip("()\"'.,:;!?") for token in tokens]
    is_english = [bool(re.fullmatch(r"[A-Za-z][a-z]+", word)) and word not in names for word in words]
    if re.search(r"[\u4e00-\u9fff]", text):
        return any(map(all, pairwise(is_english)))
    return any(is_english)


def kind_of(url):
    """What URLs of one pattern have in common."""
    parts = urlsplit(url)
    return re.sub(r"^(/admin/\w+/\w+/)[^/]+/(?=.)|(?<=/)\d+/", r"\1*/", parts.path)


class Findings:
    """What the visits of all roles share."""

    def __init__(self, names):
        self.names = NAMES | set(names)
        self.faults = {}  # Each once, with the first page that has it.
        self.contents = set()  # Roles often see the same content, and the browser is what takes the time.
        self.answered = set()  # The names of the patterns that gave something other than 404.


class Visit:
    """One role's tour. Plain requests find the pages and try the links, and a browser looks at each page."""

    def __init__(self, role, http, pages, findings):
        self.role, self.http, self.pages, self.findings = role, http, pages, findings
        self.replies, self.kinds, self.links = {}, set(), deque()

    def tour(self, candidates):
        for name, urls in candidates.items():
            self.try_pattern(name, urls)
        self.inspect("/admin/no-such-page/")
        while self.links:
            self.follow(*self.links.popleft())

    def get(self, url):
        if url not in self.replies:
            self.replies[url] = self.http.get(url)
        return self.replies[url]

    def try_pattern(self, name, urls):
        for url in urls[:ROWS_SHOWN] if not name.endswith("_change") else urls:
            status = self.get(url).status_code
            if status != 404:
                self.findings.answered.add(name)
            if status >= 500:
                self.fault(url, f"{kind_of(url)} answers {status}")
            elif status in (200, 403):
                self.inspect(url)
            if status == 200 and not name.endswith("_change"):
                break

    def follow(self, source, url):
        reply = self.get(url)
        if reply.is_redirect and "/login/" not in reply.headers["location"]:
            self.follow(source, urljoin(url, reply.headers["location"]))
        elif reply.status_code != 200:
            self.fault(source, f"{kind_of(source)} links to {kind_of(url)}: {reply.status_code}")
        elif kind_of(url) not in self.kinds:
            self.inspect(url)

    def inspect(self, url):
        reply = self.get(url)
        self.kinds.add(kind_of(url))
        if "text/html" not in reply.headers["content-type"] or "content-disposition" in reply.headers:
            return
        links = [
            urljoin(url, unescape(href)) for href in re.findall(r'<a\b[^>]*\bhref="([^"#]+)', reply.text)
        ]
        first_of_each_kind = {kind_of(link): link for link in reversed(links) if link.startswith("/")}
        self.links += [(url, link) for link in first_of_each_kind.values()]
        content = SIGNED_VALUE.sub("", reply.text.partition('id="content"')[2] or reply.text)
        if content not in self.findings.contents:
            self.findings.contents.add(content)
            for language, page in self.pages.items():
                self.look_at(url, language, page)

    def look_at(self, url, language, page):
        status = page.goto(urljoin(str(self.http.base_url), url)).status
        if status != self.get(url).status_code:
            self.fault(url, f"{kind_of(url)} answers {status} in {language}")
        self.measure(url, language, page)
        if kind_of(url) == "/admin/rules/bench/" and status == 200:
            page.fill("#content textarea", "请联系王芳，电话 13800138000，会员号 A-1234。")
            with page.expect_navigation():
                page.click("#content [type=submit]")
            self.measure(url, language, page)

    def measure(self, url, language, page):
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        for text in page.evaluate(TEXTS) if language != "en" else []:
            if english_in(text, self.findings.names):
                self.fault(url, f"untranslated: {' '.join(text.split())[:90]}")
        for width in [NARROW, WIDE] if NARROW_PAGES.search(url) else [WIDE]:
            page.set_viewport_size({"width": width, "height": 900})
            for overflow in page.evaluate(OVERFLOWS, width == NARROW):
                self.fault(url, f"{kind_of(url)} at {width} px in {language}: {overflow}")

    def fault(self, url, text):
        self.findings.faults.setdefault(text, f"{url} as {ROLES[self.role] or 'superuser'}")


def test_every_page_as_each_role_in_both_languages(start_gateway, new_page):
    gateway = start_gateway()
    seeded = json.loads(gateway.shell(f"from {__name__} import seed; seed()"))
    pages, findings = (
        {language: new_page(language) for language in ("en", "zh-CN")},
        Findings(seeded["names"]),
    )
    for role, session in seeded["sessions"].items():
        name = settings.SESSION_COOKIE_NAME
        for page in pages.values():
            page.context.add_cookies([{"name": name, "value": session, "url": gateway.url}])
        with httpx.Client(base_url=gateway.url, cookies={name: session}, timeout=60, trust_env=False) as http:
            Visit(role, http, pages, findings).tour(seeded["pages"])
    faults = [f"{text}  [{place}]" for text, place in findings.faults.items()]
    faults += [f"{name} has no row to show: seed one" for name in seeded["pages"].keys() - findings.answered]
    assert not faults, "\n".join(faults)


def test_a_link_that_its_reader_cannot_open_is_a_fault():
    def answer(request):
        home = request.url.path == "/admin/"
        return httpx.Response(
            200 if home else 403, html='<a class="x" href="rules/rule/7/change/">Rule</a>' * home
        )

    findings = Findings([])
    with httpx.Client(base_url="http://127.0.0.1", transport=httpx.MockTransport(answer)) as http:
        Visit("负责人", http, {}, findings).tour({"index": ["/admin/"]})
    assert list(findings.faults) == ["/admin/ links to /admin/rules/rule/*/change/: 403"]


@pytest.mark.parametrize(
    ("text", "is_english"),
    [
        ("Approve", True),
        ("此页面仅供 Rule owner 使用", True),
        ("Can view rule", True),
        ("持有 pii:reveal 的调用方", False),
        ("cn-mobile v2 · BANK_CARD", False),
    ],
)
def test_what_counts_as_english(text, is_english):
    assert english_in(text, NAMES) == is_english


def test_what_counts_as_an_overflow(page):
    page.set_viewport_size({"width": NARROW, "height": 900})
    wide = '<p style="width: 900px">x</p>'
    page.set_content(f'<div class="scrolls" style="overflow: auto">{wide}</div>')
    assert (page.evaluate(OVERFLOWS, True), len(page.evaluate(OVERFLOWS, False))) == ([], 1)
    page.set_content(wide)
    assert page.evaluate(OVERFLOWS, True)
