"""Every admin page, as each role and in both languages: no closed link, nothing cut off, nothing in English.

The pages come from the admin's own URL patterns and from the links on them, so a new page is covered without
an edit here. A new model needs a row in seeded_site.py, whose text is Chinese, so English is always ours.
"""

import json
import re
from collections import deque
from html import unescape
from itertools import pairwise
from urllib.parse import urljoin, urlsplit

import httpx
import pytest
from django.conf import settings

from tests.browser.seeded_site import ROLES, ROWS_SHOWN

WIDE, NARROW = 1280, 390
NARROW_PAGES = re.compile(r"/admin/(rules/(rule|ruleversion|release|bench)|inventory/proposal)/|/approve/")
SIGNED_VALUE = re.compile(r'value="[\w:-]{32,}"')  # Such as the CSRF token, which differs on each page.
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
    seeded = json.loads(gateway.shell("from tests.browser.seeded_site import seed; seed()"))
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
