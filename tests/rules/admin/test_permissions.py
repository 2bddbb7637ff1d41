import pytest
from django.contrib import admin
from django.contrib.auth.models import User
from django.test import Client

from rules.authoring import packs
from rules.authoring.reviewed import public_details
from rules.common.admin import url_of
from rules.common.errors import Refused
from rules.models import Bench, Change, DetailsChange, Release, Rollback, Rule, RuleVersion
from tests.rules.support import draft, hidden_fields, published

READERS = {"owner", "colleague", "approver", "both", "compliance", "root"}
OWNERS = {"owner", "colleague", "both", "root"}
ITS_OWNER = {"owner", "root"}
APPROVERS = {"approver", "both", "root"}

PAGES = {
    (Rule, "changelist"): READERS,
    (Rule, "change"): READERS,
    (Rule, "export"): READERS,
    (Rule, "add"): OWNERS,
    (Rule, "import"): OWNERS,
    (Rule, "retire"): ITS_OWNER,
    (Bench, "changelist"): READERS,
    (RuleVersion, "changelist"): READERS,
    (RuleVersion, "lines"): READERS,
    (RuleVersion, "edit"): ITS_OWNER,
    (RuleVersion, "submit"): ITS_OWNER,
    (RuleVersion, "discard"): ITS_OWNER,
    (RuleVersion, "measure"): ITS_OWNER,
    (RuleVersion, "erase"): ITS_OWNER | {"compliance"},
    (RuleVersion, "reject"): ITS_OWNER | APPROVERS,
    (RuleVersion, "shadow"): ITS_OWNER | APPROVERS,
    (RuleVersion, "change"): APPROVERS,  # A post approves.
    (Release, "changelist"): READERS,
    (Release, "change"): READERS,
    (Release, "publish"): APPROVERS,
    (Release, "rollback"): APPROVERS,
    (DetailsChange, "changelist"): READERS,
    (DetailsChange, "edit"): OWNERS | {"compliance"},
    (DetailsChange, "change"): APPROVERS,
    (DetailsChange, "reject"): ITS_OWNER | APPROVERS,
    (Rollback, "changelist"): READERS,
    (Rollback, "change"): APPROVERS,
    (Rollback, "reject"): APPROVERS,
    (Change, "changelist"): READERS,
    (Change, "change"): READERS,
}
LIST_PAGES = {"changelist", "add", "import", "export", "publish"}


def test_each_page_admits_exactly_its_roles(team):
    version = draft(team.owner)
    objects = {
        Rule: version.rule,
        RuleVersion: version,
        Release: Release.objects.first(),
        Change: Change.objects.first(),
        DetailsChange: public_details.propose(team.owner, [], ["Acme"], "ours"),
        Rollback: Rollback.objects.create(target=1, base=1, author=team.approver),
    }
    admitted = {}  # The reason is invalid, so no post gets as far as changing anything.
    for model, name in PAGES:
        is_list = name in LIST_PAGES or (model, name) == (DetailsChange, "edit")
        url = url_of(model if is_list else objects[model], name)
        admitted[model, name] = {
            role
            for role, user in vars(team).items()
            if user.client.post(url, {"reason": "\0"}).status_code != 403
        }
        assert Client().post(url).url.startswith("/admin/login/")
    assert admitted == PAGES


def test_the_table_above_covers_every_page():
    for model in Rule, RuleVersion, Release, Change, DetailsChange, Rollback:
        names = {
            url.name.split("_", 2)[2] for url in admin.site.get_model_admin(model).get_urls() if url.name
        }
        assert names - {"history", "delete", "add"} <= {name for owner, name in PAGES if owner is model}


def test_only_an_approver_assigns_owners_in_bulk(team):
    keys = list(Rule.objects.values_list("pk", flat=True))
    action = {"action": "assign", "_selected_action": keys}
    url = url_of(Rule, "changelist")
    team.owner.client.post(url, action | {"owner": team.owner.pk, "reason": "mine"})
    assert not Rule.objects.exclude(owner=None).exists()

    page = team.approver.client.post(url, action)
    assert "phone, token" in page.text
    action["shown"] = hidden_fields(page)["shown"]
    team.approver.client.post(url, action | {"owner": team.compliance.pk, "reason": "not an owner"})
    assert not Rule.objects.exclude(owner=None).exists()
    team.approver.client.post(url, action | {"owner": team.owner.pk, "reason": "theirs"})
    assert Rule.objects.filter(owner=team.owner).count() == 2
    assert Change.objects.first().after == {"owner": "owner"}


def test_an_import_cannot_change_someone_elses_rule(team):
    published(team)
    assert packs.preview(team.colleague, packs.export()) == []
    with pytest.raises(Refused, match="member: Only its owner"):
        packs.preview(team.colleague, packs.export().replace("{8}", "{9}"))


def test_authorised_samples_are_shown_only_to_those_who_need_them(team):
    version = draft(team.owner, authorised=("real <<VIP-55501234>>",))
    readers = {
        role for role, user in vars(team).items() if "55501234" in user.client.get(url_of(version)).text
    }
    assert readers == READERS - {"colleague"}
    for model, lookup in (RuleVersion, "samples__text__contains"), (Rule, "samples__text__contains"):
        assert team.colleague.client.get(url_of(model, "changelist"), {lookup: "555"}).status_code == 400


def test_an_action_needs_the_csrf_token(team):
    client = Client(enforce_csrf_checks=True)
    client.force_login(User.objects.get(username="root"), "django.contrib.auth.backends.ModelBackend")
    assert client.post(url_of(Release, "publish"), {"reason": "x"}).status_code == 403
