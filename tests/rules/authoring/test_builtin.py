"""What an upgrade does to an existing database."""

from msgspec.structs import asdict, replace

from masking.mask import mask
from masking.packs.loader import builtin_rules
from masking.rule import Action, RuleSpec
from rules.authoring import approval, builtin, owners, publishing
from rules.common.admin import url_of
from rules.inventory.models import DataClass, EntryPoint
from rules.models import Change, Release, Rule, RuleVersion, State
from rules.releases import live
from tests.rules.support import FORM, PHONE, TOKEN, draft, found, published, served

WIDER = replace(PHONE, pattern=r"1[2-9]\d{9}")


def masked(text):
    release = live.refresh(None)
    return mask(release.ruleset, [[text]], release.entry_points["default"].actions).texts[0]


def edit_phone(team, step):
    owners.assign(team.approver, Rule.objects.filter(slug="phone"), team.owner, "theirs")
    return step(**asdict(PHONE) | {"priority": 70})


def test_a_restart_writes_nothing(team, django_assert_max_num_queries):
    with django_assert_max_num_queries(8) as queries:
        builtin.install()
    assert not any(
        query["sql"].startswith(("INSERT", "UPDATE", "DELETE")) for query in queries.captured_queries
    )


def test_an_unedited_rule_follows_the_package_with_a_log_entry(team, ship):
    ship(TOKEN, WIDER)
    assert (found("12000138000"), served()["phone"]) == (["12000138000"], 2)
    change = Change.objects.get(action="upgraded")
    assert (change.user, change.before["pattern"], change.after["pattern"]) == (
        None,
        PHONE.pattern,
        WIDER.pattern,
    )


def test_an_edited_rule_gets_a_draft_and_follows_again_once_that_is_accepted(team, ship):
    edit_phone(team, lambda **fields: published(team, **fields))
    ship(TOKEN, replace(WIDER, priority=1))
    ship(TOKEN, WIDER)
    offered = RuleVersion.objects.get(state=State.DRAFT)
    assert (offered.definition["priority"], served()["phone"]) == (50, 2)
    assert "with an update from the package: 1" in team.owner.client.get("/admin/").text

    approval.submit(team.owner, offered, "take theirs")
    approval.approve(team.approver, offered, offered.digest)
    publishing.publish(team.approver, "go")
    ship(TOKEN, PHONE)
    assert served()["phone"] == offered.number + 1


def test_a_mere_draft_neither_holds_back_a_fix_nor_is_lost(team, ship):
    version = edit_phone(team, lambda **fields: draft(team.owner, **fields))
    ship(TOKEN, WIDER)
    version.refresh_from_db()
    assert found("12000138000")
    assert (version.state, version.definition["priority"]) == (State.DRAFT, 70)


def test_a_retired_rule_stays_retired(team, ship):
    version = approval.retire(team.root, Rule.objects.get(slug="phone"), "unused")
    approval.approve(team.approver, version, version.digest)
    publishing.publish(team.approver, "go")
    ship(TOKEN, WIDER)
    assert "phone" not in served()


def test_a_rolled_back_upgrade_stays_rolled_back(team, ship):
    ship(TOKEN, WIDER)
    publishing.roll_back(team.approver, Release.objects.get(number=1), "too wide")
    ship(TOKEN, WIDER)
    assert served()["phone"] == 1


def test_a_rule_that_leaves_the_package_retires_unless_it_was_edited(team, ship):
    ship(TOKEN)
    assert "phone" not in served()
    ship(TOKEN, PHONE)
    edit_phone(team, lambda **fields: published(team, **fields))
    ship(TOKEN)
    assert "phone" in served()


def test_a_shipped_rule_never_overwrites_ours_of_the_same_id(team, ship):
    published(team)
    ship(TOKEN, PHONE, RuleSpec(id="member", data_class="PHONE", pattern="other"))
    assert found("VIP-12345678 other") == ["VIP-12345678"]


def test_a_new_rule_and_class_start_masking_and_nothing_else_is_published(team, ship):
    EntryPoint.objects.get().classifications.create(data_class_id="PHONE", action=Action.BLOCK)
    ship(TOKEN, PHONE, RuleSpec(id="vin", data_class="VIN", pattern="LSV[0-9A-Z]{14}"))
    assert masked("LSVAA4182E2000001 13800138000").startswith("[[GW_VIN_")
    assert DataClass.objects.filter(code="VIN").exists()


def test_a_database_from_before_names_and_addresses_starts_masking_both(db, ship):
    text = "收件人：张伟，地址：杭州市西湖区文三路88号3幢2单元501室"
    ship(*(rule for rule in builtin_rules() if not rule.detector))
    DataClass.objects.filter(code__in=["NAME", "ADDRESS"], rules=None).delete()
    assert masked(text) == text
    ship(*builtin_rules())
    assert "[[GW_NAME_" in masked(text)
    assert "[[GW_ADDRESS_" in masked(text)


def test_a_detector_rule_takes_a_threshold_and_exceptions_like_any_other(team):
    fields = {"method": "detector", "detector": "names", "threshold": "0.4", "exceptions": "王小明"}
    samples = {"data_class": "NAME", "samples": "收件人：<<张伟>>\n收件人：王小明"}
    team.owner.client.post(url_of(Rule, "add"), FORM | fields | samples)
    version = RuleVersion.objects.get(state=State.DRAFT)
    approval.submit(team.owner, version, "our mascot")
    approval.approve(team.approver, version, version.digest)
    publishing.publish(team.approver, "go")
    assert (version.definition["threshold"], version.definition["pattern"]) == (0.4, "")
    assert found("收件人：王小明。收件人：李娜。") == ["李娜"]
