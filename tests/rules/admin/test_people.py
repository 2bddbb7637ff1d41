import pytest
from django.contrib.auth.models import Group, Permission, User
from django.core.management.sql import emit_post_migrate_signal

from rules.common import roles
from rules.common.admin import url_of
from rules.common.roles import APPROVER, COMPLIANCE, RULE_OWNER
from rules.models import Change, Role

CHINESE = {"Accept-Language": "zh-CN"}


def migrate():
    emit_post_migrate_signal(verbosity=0, interactive=False, db="default")


def test_what_an_administrator_does_to_a_role_outlasts_a_migration(db):
    approvers = roles.group_of(APPROVER)
    approvers.permissions.remove(Permission.objects.get(codename="publish_release"))
    Group.objects.filter(name=APPROVER).update(name="Reviewers")
    Group.objects.filter(name=COMPLIANCE).delete()
    migrate()
    assert sorted(Group.objects.values_list("name", flat=True)) == ["Reviewers", RULE_OWNER]
    assert roles.holding("rules.publish_release") == []
    assert (roles.group_of(APPROVER), roles.group_of(COMPLIANCE)) == (approvers, None)


def test_a_permission_that_an_upgrade_brings_reaches_a_renamed_group(db):
    Group.objects.filter(name=APPROVER).update(name="Reviewers")
    Role.offer(APPROVER, "rules", ["erase_sample"])
    assert "Reviewers" in roles.holding("rules.erase_sample")


def test_a_new_person_with_a_role_can_open_the_admin_and_is_on_record(team):
    password = "correct horse " * 2
    form = {"username": "nina", "password1": password, "password2": password, "usable_password": "true"}
    team.root.client.post(url_of(User, "add"), form | {"groups": [roles.group_of(APPROVER).pk]})
    nina = User.objects.get(username="nina")
    assert nina.is_staff
    team.root.client.post(f"/admin/auth/user/{nina.pk}/password/", form)
    added, reset = Change.objects.filter(kind="auth.user").order_by("pk")
    assert (added.user, added.after["groups"], reset.action) == (team.root, [APPROVER], "password set")
    assert "horse" not in str(list(Change.objects.values()))
    assert "审批人" in team.compliance.client.get(url_of(added), headers=CHINESE).text


def test_joining_from_the_groups_side_admits_too(db):
    user = User.objects.create(username="nina")
    roles.group_of(RULE_OWNER).user_set.add(user)
    assert User.objects.get().is_staff


def test_changes_to_a_role_are_on_record(team):
    group, publish = roles.group_of(APPROVER), Permission.objects.get(codename="publish_release")
    kept = list(group.permissions.exclude(pk=publish.pk).values_list("pk", flat=True))
    team.root.client.post(url_of(group), {"name": "Reviewers", "permissions": kept})
    edited = Change.objects.first()
    assert set(edited.before["permissions"]) - set(edited.after["permissions"]) == {"rules.publish_release"}
    assert "可发布和回滚" in team.root.client.get(url_of(edited), headers=CHINESE).text

    team.root.client.post(url_of(group, "delete"), {"post": "yes"})
    assert Change.objects.first().before["members"] == ["approver", "both"]


def test_every_permission_on_offer_has_chinese_words(team):
    page = team.root.client.get(url_of(Group, "add"), headers=CHINESE)
    labels = [str(label) for _key, label in page.context["adminform"].form.fields["permissions"].choices]
    labels = [label for label in labels if label.startswith(("检测规则", "认证和授权"))]
    assert len(labels) > 15
    assert [label for label in labels if "Can " in label] == []


@pytest.mark.parametrize("name", ["change", "delete"])
def test_a_roles_pages_name_it_in_chinese(team, name):
    page = team.root.client.get(url_of(roles.group_of(APPROVER), name), headers=CHINESE).text
    assert "审批人" in page
    assert "Approver" not in page.replace('value="Approver"', "")


def test_a_persons_history_is_their_lines_in_the_change_log(team):
    for user in team.owner, team.approver:
        team.root.client.post(url_of(user), {"username": user.username, "first_name": "New"})
    page = team.root.client.get(url_of(team.owner, "history"), follow=True)
    assert [line.object_name for line in page.context["cl"].result_list] == ["owner"]
