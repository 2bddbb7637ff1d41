"""The safeguards that every admin page gets."""

import re

import pytest
from django.contrib import admin
from django.test import Client

from rules.common.admin import PagesAdmin, url_of
from rules.common.pages.links import without_closed_links
from rules.models import Change, Release, Rule
from tests.rules.support import approved, credential, draft, hidden_fields

CHINESE = {"Accept-Language": "zh-CN"}


def test_a_form_sent_twice_is_handled_once_and_reported_as_a_success(team):
    version = draft(team.owner)
    url = url_of(version, "submit")
    form = hidden_fields(team.owner.client.get(url)) | {"reason": "needed", "csrfmiddlewaretoken": "one page"}
    first, second = team.owner.client.post(url, form), team.owner.client.post(url, form)
    assert first.url == second.url == url_of(version)
    assert Change.objects.filter(action="submitted").count() == 1
    assert "errornote" in team.owner.client.post(url, form | {"csrfmiddlewaretoken": "another page"}).text


def test_a_refused_form_is_judged_again_when_it_is_sent_again(team):
    url, form = url_of(Rule, "add"), {"csrfmiddlewaretoken": "one page"}
    assert [team.owner.client.post(url, form).status_code for _ in range(2)] == [200, 200]


def test_every_search_box_keeps_a_credential_out_of_the_url(team):
    searchable = [model for model, pages in admin.site._registry.items() if pages.search_fields]
    searchable = [model for model in searchable if isinstance(admin.site.get_model_admin(model), PagesAdmin)]
    assert len(searchable) > 5
    for model in searchable:
        page = team.root.client.post(url_of(model, "find"), {"q": credential()}, follow=True)
        assert page.redirect_chain == [(url_of(model, "changelist"), 302)]
        assert "That is a credential" in page.text


def test_a_search_keeps_the_filters_and_survives_an_expired_session(team):
    form = hidden_fields(team.owner.client.get(url_of(Rule, "changelist"), {"show": "live", "q": "old"}))
    client = Client()
    to_sign_in = client.post(url_of(Rule, "find"), form | {"q": "pho"})
    assert to_sign_in.url == f"/admin/login/?next={url_of(Rule, 'find')}"
    client.force_login(team.owner, "django.contrib.auth.backends.ModelBackend")
    assert client.get(url_of(Rule, "find")).url == f"{url_of(Rule, 'changelist')}?show=live&q=pho"


def test_a_form_sent_after_the_session_expired_says_that_nothing_was_saved(team):
    assert "nothing was saved" in Client().post(url_of(Release, "publish"), {"reason": "x"}, follow=True).text


@pytest.mark.parametrize(
    ("url", "english", "chinese"),
    [
        (lambda team: url_of(Release, "publish"), "one of these roles: Approver", "角色之一：审批人"),
        (lambda team: "/admin/auth/user/", "It is for administrators", "仅限管理员"),
        (lambda team: url_of(draft(team.colleague), "edit"), "Only its owner edits", "只有负责人"),
    ],
)
def test_a_403_says_who_can_and_the_way_back(team, url, english, chinese):
    url = url(team)
    page = team.owner.client.get(url, headers={"Referer": "http://testserver/admin/rules/"})
    assert page.status_code == 403
    assert english in page.text
    assert 'href="http://testserver/admin/rules/">Go back' in page.text
    assert chinese in team.owner.client.get(url, headers=CHINESE).text


def test_a_404_is_explained_and_repeats_no_address(team):
    headers = CHINESE | {"Referer": "https://elsewhere.example/"}
    page = team.owner.client.get("/admin/rules/rule/13800138000/change/", headers=headers)
    assert page.status_code == 404
    assert "页面不存在" in page.text
    assert not re.search("13800138000|elsewhere", page.text)


def test_a_500_is_explained_without_its_cause(team, monkeypatch):
    monkeypatch.setattr("rules.authoring.packs.export", lambda: {}["13800138000"])
    team.owner.client.raise_request_exception = False
    page = team.owner.client.get(url_of(Rule, "export"), headers=CHINESE)
    assert page.status_code == 500
    assert "出错了" in page.text
    assert "13800138000" not in page.text


def test_a_closed_link_becomes_text_and_a_closed_button_goes(team, rf):
    request = rf.get("/")
    request.user = team.owner
    rules = f'<a href="{url_of(Rule, "changelist")}?show=live">rules</a>'
    closed = f'<a href="{url_of(team.owner)}">olive</a>'
    closed += f'<a class="button" href="{url_of(Release, "publish")}">Go</a>'
    assert without_closed_links(request, rules + closed) == rules + "olive"


def test_a_page_shows_its_reader_only_links_that_open(team):
    version = approved(team)
    assert url_of(Release, "publish") in team.approver.client.get(url_of(version)).text
    assert "/edit/" not in team.approver.client.get("/admin/rules/detailschange/").text


def test_pages_name_the_time_zone(team, settings):
    settings.TIME_ZONE = "Asia/Shanghai"
    assert "Times are in Asia/Shanghai (UTC+0800)" in team.owner.client.get("/admin/").text
