import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import translation

from masking.detectors.registry import DETECTORS
from masking.matching.boundaries import BOUNDARIES
from masking.matching.findings import Reason
from masking.matching.validators import VALIDATORS
from masking.packs.loader import builtin_rules
from masking.rule import Action
from masking.vault import Vault
from rules.authoring import publishing, wording
from rules.common.admin import url_of
from rules.inventory.models import EntryPoint
from rules.models import Bench, Change, Release, Rule, RuleVersion
from rules.models.definitions import DEFAULTS
from rules.releases import shadow
from tests.rules.support import (
    TOKEN,
    approved,
    confirm,
    credential,
    draft,
    hidden_fields,
    lettered,
    published,
    submitted,
)

MARKUP = "x<script>alert(1)</script>x"


def screens(version):
    lists = [url_of(model, "changelist") for model in (Rule, RuleVersion, Release, Change, Bench)]
    pages = [url_of(obj) for obj in (version, version.rule, Release.objects.first(), Change.objects.first())]
    forms = [url_of(version, "edit"), url_of(Release, "publish"), url_of(Release.objects.last(), "rollback")]
    return ["/admin/", *lists, *pages, *forms, url_of(Rule, "export"), url_of(Rule, "import")]


def bench(team, text, **fields):
    return team.owner.client.post(
        url_of(Bench, "changelist"), {"text": text, "entry_point": "default", **fields}
    )


def test_markup_shows_as_text_on_every_screen(team):
    fields = {"description": MARKUP, "exceptions": (f"{MARKUP}x",), "pattern": re.escape(MARKUP)}
    fields["samples"] = (f"{MARKUP[:9]} <<{MARKUP}>>", f"{MARKUP[:9]} none")
    approved(team, **fields)
    publishing.publish(team.approver, MARKUP)
    version = draft(team.owner, **fields | {"description": f"{MARKUP}2", "samples": (MARKUP,)})
    confirm(team.owner.client, url_of(version, "submit"), reason=MARKUP)
    pages = [team.root.client.get(url) for url in screens(version) if "export" not in url]
    pages.append(team.root.client.get(f"{url_of(version, 'erase')}?sample={version.samples.get().pk}"))
    pages.append(bench(team, f"</textarea>{MARKUP}", version=version.pk))
    assert all(page.status_code == 200 and "<script>" not in page.text for page in pages)
    assert sum("&lt;script&gt;" in page.text for page in pages) >= 9


@pytest.mark.parametrize("language", ["en", "zh-CN"])
def test_pages_load_nothing_from_another_host(team, language):
    for url in screens(draft(team.owner)):
        page = team.root.client.get(url, headers={"Accept-Language": language})
        assert page.status_code == 200
        assert not re.search(r'(src|href|action)="(https?:)?//', page.text)


def test_query_counts_do_not_grow_with_the_rules(team):
    def count_queries(letters):
        for letter in letters:
            published(team, **lettered(letter))
            submitted(team.owner, **lettered(letter), priority=60)
            approved(team, **lettered(letter * 2))
        version = draft(team.owner, authorised=[f"sample {letter}" for letter in letters])
        shadow.start(team.approver, version)
        counts = []
        for url in screens(version) * 2:  # The first round fills the caches.
            with CaptureQueriesContext(connection) as queries:
                team.root.client.get(url)
            counts.append(len(queries))
        return counts[len(counts) // 2 :]

    assert count_queries("AG") == count_queries("BCDEF")


def test_the_home_page_shows_each_person_their_next_step(team):
    draft(team.owner, **lettered("A"))
    submitted(team.both, **lettered("B"))
    approved(team, **lettered("C"))
    confirm(team.approver.client, url_of(submitted(team.owner, **lettered("D")), "reject"), reason="no")

    def waiting(user):
        box = re.search(r'id="waiting">(.*?)</ul>', user.client.get("/admin/").text, re.DOTALL)[1]
        return set(re.findall(r'<a href="/admin/rules/[^"]*">(.*?)</a>', box))

    assert waiting(team.owner) == {"Finish the draft a v1", "d v1 was rejected"}
    assert waiting(team.approver) == {"Review b v1", "Publish 1 approved version"}
    assert waiting(team.both) == {"Publish 1 approved version"}
    assert waiting(team.colleague) == waiting(team.outsider) == set()


@pytest.mark.parametrize(
    ("query", "slugs"),
    [
        ("q=loyalty", ["member"]),
        ("show=mine", ["a", "member"]),
        ("show=off", ["a"]),
        ("show=pending", ["a"]),
        ("show=builtin", ["phone", "token"]),
        ("data_class__code__exact=PHONE", ["phone"]),
        ("attention=owner", []),
        ("attention=errors", ["member"]),
        ("_facets=1&show=live", ["member", "phone", "token"]),
    ],
)
def test_the_list_filters_and_searches(team, query, slugs):
    published(team, description="Loyalty cards").evaluations.filter(kind="together").update(misses=1)
    draft(team.owner, **lettered("A"))
    page = team.owner.client.get(f"{url_of(Rule, 'changelist')}?{query}")
    assert [rule.slug for rule in page.context["cl"].result_list] == slugs
    assert ('50% <span class="quiet">(1/2)' in page.text) == ("member" in slugs)


def test_the_bench_runs_the_live_rules_or_a_draft_and_says_why(team):
    text, version = "VIP-12345678\r\nVIP-123456789 13800138000", draft(team.owner)
    assert re.fullmatch(
        r"VIP-12345678\nVIP-123456789 \[\[GW_PHONE_\w{32}]]", bench(team, text).context["result"]["sent"]
    )
    result = bench(team, text, version=version.pk).context["result"]
    assert result["sent"].startswith("[[GW_MEMBER_")
    assert [(row["value"], row["verdict"].reason) for row in result["rows"]] == [
        ("VIP-12345678", Reason.MATCHED),
        ("13800138000", Reason.MATCHED),
        ("VIP-12345678", Reason.BOUNDARY),
    ]


def test_the_bench_refuses_and_exposes_what_the_endpoint_would(team):
    assert "blocked: Credential" in bench(team, credential()).context["result"]["refusal"]
    assert "placeholders" in bench(team, Vault().placeholder("PHONE", "", "")).context["result"]["refusal"]
    EntryPoint.objects.get().classifications.create(data_class_id="PHONE", action=Action.NOT_ONBOARDED)
    publishing.publish(team.approver, "go")
    page = bench(team, "13800138000")
    assert page.context["result"]["sent"] == "13800138000"
    assert "Left visible" in page.text


def test_everything_that_the_engine_names_has_words():
    assert set(wording.REASONS) == set(Reason)
    assert set(wording.VALIDATORS) == set(VALIDATORS)
    assert set(wording.DETECTORS) == set(DETECTORS)
    assert set(wording.BOUNDARIES) == set(BOUNDARIES)
    assert set(wording.FIELDS) == set(DEFAULTS)


def test_the_bench_names_the_cue_the_class_and_the_rule(team):
    version = draft(team.owner, description="Loyalty cards", context_for=("card",), needs_context=True)
    page = bench(team, "my card VIP-12345678, 13800138000", version=version.pk).text
    for words in "The cue is “card”", "Loyalty cards", url_of(version), "Phone number":
        assert words in page
    assert url_of(Rule.objects.get(slug="phone")) in page


def test_a_withdrawn_version_does_not_read_as_rejected(team):
    version = submitted(team.both)
    page = confirm(team.both.client, url_of(version, "reject"), reason="too early", follow=True)
    assert "Withdrawn" in page.text
    assert "Rejected" not in page.text


@pytest.mark.parametrize("step", ["submit", "discard"])
def test_a_step_on_a_draft_is_bound_to_the_draft_that_was_seen(team, step):
    url = url_of(draft(team.owner), step)
    opened = hidden_fields(team.owner.client.get(url))
    draft(team.root, priority=60)
    assert "changed since you opened" in team.owner.client.post(url, opened | {"reason": "x"}).text
    assert RuleVersion.objects.filter(state="draft").exists()


def test_a_built_in_rule_is_found_by_its_chinese_description(team, ship):
    ship(TOKEN, *(rule for rule in builtin_rules() if rule.id == "phone.cn-mobile"))
    page = team.owner.client.get(
        url_of(Rule, "changelist"), {"q": "手机号"}, headers={"Accept-Language": "zh-CN"}
    )
    assert [rule.slug for rule in page.context["cl"].result_list] == ["phone.cn-mobile"]


def test_every_built_in_description_reads_in_chinese_and_an_owners_stays():
    with translation.override("zh-hans"):
        assert [r.id for r in builtin_rules() if wording.description(r.description) == r.description] == []
        assert wording.description("Loyalty cards") == "Loyalty cards"
