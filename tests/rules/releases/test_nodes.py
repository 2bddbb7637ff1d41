"""Rolling upgrades. An older node is stood in for by the row that it writes about itself."""

import json
from datetime import timedelta

import pytest
from django.utils import timezone
from msgspec.structs import replace

from rules.authoring import builtin, publishing
from rules.common.errors import NewerRelease, Refused
from rules.inventory.models import EntryPoint
from rules.models import Node, Release
from rules.releases import live, nodes, release_format
from tests.rules.support import PHONE, TOKEN, approved, overwrite, published, served

NEW_PHONE = replace(PHONE, pattern="(?&mobile)", fragments=(("mobile", PHONE.pattern),))


@pytest.fixture(autouse=True)
def reports_at_once(monkeypatch):
    monkeypatch.setattr(nodes, "REPORT_SECONDS", 0)


def other_node(lacks="", has=(), seconds_ago=0):
    reads = sorted(release_format.readable_features() - {lacks} | {*has})
    seen_at = timezone.now() - timedelta(seconds=seconds_ago)
    return Node.objects.create(name="web-2:7", reads=reads, package="another", seen_at=seen_at)


def test_new_builtin_rules_wait_for_the_last_old_node(team, ship):
    old = other_node(lacks="field fragments")
    ship(TOKEN, NEW_PHONE)
    upgrade = builtin.Upgrade()
    upgrade.refresh()
    assert served()["phone"] == 1
    home = team.owner.client.get("/admin/").text
    assert "built-in rules wait until these nodes are upgraded or stopped: web-2:7" in home

    old.delete()
    upgrade.refresh()
    assert served()["phone"] == 2
    assert "upgraded or stopped" not in team.owner.client.get("/admin/").text


def test_rules_that_old_nodes_can_read_go_live_at_once(team, ship):
    other_node(lacks="field fragments")
    ship(TOKEN, replace(PHONE, priority=60))
    assert served()["phone"] == 2
    assert "fragments" not in Release.objects.first().content


def test_a_node_that_was_killed_holds_nothing_up_for_long(team, ship):
    other_node(lacks="field fragments", seconds_ago=41)
    ship(TOKEN, NEW_PHONE)
    assert served()["phone"] == 2


def test_a_running_worker_never_takes_back_a_later_upgrade(team, ship, monkeypatch):
    upgrade = builtin.Upgrade()
    upgrade.refresh()
    ship(TOKEN, replace(PHONE, priority=60))
    monkeypatch.setattr(builtin, "builtin_rules", lambda: [TOKEN, PHONE])
    upgrade.refresh()
    assert served()["phone"] == 2
    nodes.leave()
    assert not Node.objects.exists()


@pytest.mark.parametrize("lacks", ["setting tools", "validator luhn"])
def test_an_approver_is_told_which_nodes_could_not_read_the_release(team, lacks):
    old = other_node(lacks)
    builtin.Upgrade().refresh()
    published(team)
    EntryPoint.objects.update(tools=["find_order"])
    approved(team, validator="luhn", samples=("<<VIP-12345674>>", "VIP-12345678"))
    assert "next release waits until these nodes" in team.approver.client.get("/admin/").text
    with pytest.raises(Refused, match="web-2:7"):
        publishing.publish(team.approver, "go")
    assert served()["member"] == 1
    old.delete()
    publishing.publish(team.approver, "go")
    assert served()["member"] == 2


def test_an_old_node_does_not_publish_an_inventory_that_it_only_partly_knows(team):
    other_node(has=["setting regions"])
    approved(team)
    with pytest.raises(Refused, match="older version"):
        publishing.publish(team.approver, "go")


@pytest.mark.parametrize(
    "part",
    [lambda c: c, lambda c: c["rules"][0], lambda c: c["entry_points"]["default"]],
    ids=["top", "rule", "policy"],
)
def test_a_release_with_an_unknown_field_is_neither_served_nor_replaced(team, ship, part):
    content = json.loads(Release.objects.get().content)
    part(content)["only_on_weekdays"] = True
    overwrite(json.dumps(content))
    with pytest.raises(NewerRelease):
        live.refresh(None)
    ship(TOKEN)
    assert Release.objects.count() == 1
