import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from masking.errors import Blocked, ScanError
from masking.mask import mask
from masking.matching.ruleset import Ruleset
from masking.packs.loader import builtin_rules
from masking.rule import Action
from tests.masking.engine import pattern_rules, restored, rule, shown


def test_one_placeholder_across_messages():
    assert shown("13800138000", "13900139000，不是13800138000") == "<PHONE1>|<PHONE2>，不是<PHONE1>"
    assert shown("13800138000@example.com b@example.com c@example.com") == "<EMAIL1> <EMAIL2> <EMAIL3>"


@pytest.mark.parametrize(
    "spellings",
    [
        ("Li@Example.com", "li@example.com", "li%40example.com"),
        ("(415) 555-0132", "+1 415 555 0132", "1-415-555-0132", "4155550132"),
        ("020 7946 0958", "+44 (0)20 7946 0958", "0044 20 7946 0958"),
        ("010-65550123", "+86 10 6555 0123"),
        ("4111111111111111", "4111-1111-1111-1111"),
        ("11010519491231002X", "110105 19491231 002x"),
        ("2001:db8::1", "2001:0DB8:0:0:0:0:0:1"),
        ("京A12345", "京A·12345"),
    ],
)
def test_spellings_share_a_placeholder_and_restore_to_the_first(spellings):
    assert restored(mask(pattern_rules(), [[text] for text in spellings])) == [spellings[0]] * len(spellings)


def test_different_values_do_not_share_one():
    assert shown("+44 20 7946 0958", "+1 207 946 0958") == "<PHONE1>|<PHONE2>"
    assert shown("415-555-0132 x7", "415-555-0132 x8") == "<PHONE1>|<PHONE2>"
    assert shown("Mab1 MAB1", ruleset=Ruleset([rule(pattern=r"M\w{3}")])) == "<MEMBER1> <MEMBER2>"


def test_an_escaped_spelling_gives_way_to_a_plain_one():
    assert (
        restored(mask(pattern_rules(), [["li%40example.com"], ["li@example.com"]])) == ["li@example.com"] * 2
    )


@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        (["电话138001", "38000"], "电话<PHONE1>"),
        (["电话13800138000", "2件"], "电话<PHONE1>2件"),
        (["电话第2", "13800138000"], "电话第2<PHONE1>"),
        (["１３８００１", "", "38000", "13900139000"], "<PHONE1><PHONE2>"),
        (["4111111111111111", "12/26"], "<BANK_CARD1>12/26"),
        (["li@exam", "ple.com"], "<EMAIL1>"),
    ],
)
def test_parts_join_and_their_edges_are_boundaries(parts, expected):
    assert shown("a\u200b", [], parts) == "a\u200b||" + expected


def test_nothing_matches_across_messages():
    greedy = Ruleset([rule(pattern=r"(?s)\s*BEGIN.*", boundary="none")])
    assert shown("a", "BEGIN x\0y", "tail", ruleset=greedy) == "a|<MEMBER1>|tail"
    assert shown("138 0013", "8000") == "138 0013|8000"


def test_a_question_is_a_cue_for_its_answer():
    assert shown("请提供您的身份证号码。", "110105199003071230") == "请提供您的身份证号码。|<ID_CARD1>"


def test_a_found_value_is_hidden_where_it_stands_on_its_own():
    assert shown("/item/13800138000.html", "电话138-0013-8000") == "/item/<PHONE1>.html|电话<PHONE1>"
    assert shown("座机是65550123", "6555-0123，不是A655501234") == "座机是<PHONE1>|<PHONE1>，不是A655501234"


def test_a_handle_is_also_hidden_without_its_sign():
    handles = Ruleset([rule(data_class="ACCOUNT", pattern=r"@\w+")])
    assert shown("@bob_99 @Shop, bob_99 Shop", ruleset=handles) == "<ACCOUNT1> <ACCOUNT2>, <ACCOUNT3> Shop"


def test_a_name_spreads_but_not_into_words(monkeypatch):
    def first_word(text, threshold):
        return [(0, text.index(","))] if "," in text else []

    monkeypatch.setattr("masking.matching.matchers.load_detector", lambda name: first_word)
    names = Ruleset([rule(id="first-word", data_class="NAME", detector="names")])
    assert shown("Will, WILL will Willow", ruleset=names) == "<NAME1>, <NAME2> will Willow"
    assert shown("高,高度重视", ruleset=names) == "<NAME1>,高度重视"
    assert shown("高峰,给高峰打电话，避开高峰期", ruleset=names) == "<NAME1>,给<NAME1>打电话，避开高峰期"


def test_names_and_addresses_run_beside_identifiers():
    text = "收件人：阿依古丽·买买提，13800138000，寄到杭州市西湖区文三路88号3幢2单元501室"
    assert shown(text, ruleset=Ruleset(builtin_rules())) == "收件人：<NAME1>，<PHONE1>，寄到<ADDRESS1>"


def test_a_class_that_is_not_onboarded_is_counted_and_shields_nothing():
    actions = {"EMAIL": Action.NOT_ONBOARDED}
    assert shown("13800138000@example.com", actions=actions) == "<PHONE1>@example.com"
    masked = mask(pattern_rules(), [["a@example.com 13800138000"]], actions)
    assert (masked.hits, masked.exposed) == ({"phone.cn-mobile": 1}, {"email.address": 1})
    with pytest.raises(Blocked):
        shown("13800138000@example.com", actions=actions | {"PHONE": Action.BLOCK})


def test_it_does_not_shield_a_repeat_either():
    cued = rule(pattern=r"\d{4}", needs_context=True, context_for=("member",))
    ruleset = Ruleset([cued, rule(id="any", data_class="ANY", pattern=r"\d+", boundary="code", priority=90)])
    masked = shown("member 1234", "1234", ruleset=ruleset, actions={"ANY": Action.NOT_ONBOARDED})
    assert masked == "member <MEMBER1>|<MEMBER1>"


def test_a_blocked_class_names_its_rule():
    with pytest.raises(Blocked) as caught:
        shown("fine", "卡号4111111111111111", actions={"BANK_CARD": Action.BLOCK})
    assert (caught.value.rule_id, caught.value.data_class) == ("bank-card.number", "BANK_CARD")


def test_a_block_yields_only_to_a_surer_rule():
    def ruleset(priority):
        return Ruleset(
            [rule(pattern=r"M-\d+", priority=priority), rule(id="n", data_class="N", pattern=r"\d+")]
        )

    assert shown("M-1", ruleset=ruleset(60), actions={"N": Action.BLOCK}) == "<MEMBER1>"
    with pytest.raises(Blocked):
        shown("M-1", ruleset=ruleset(40), actions={"N": Action.BLOCK})


@pytest.mark.parametrize("action", list(Action))
def test_a_credential_always_blocks_first(action):
    secret = rule(id="secret", data_class="CREDENTIAL", pattern="sesame")
    with pytest.raises(Blocked, match="secret"):
        shown(
            "M1",
            "open sesame",
            ruleset=Ruleset([rule(pattern=r"M1|open \w+", priority=99), secret]),
            actions={"CREDENTIAL": action, "MEMBER": Action.BLOCK},
        )


def test_a_lone_surrogate_is_refused_without_the_text():
    with pytest.raises(ScanError) as caught:
        shown("13800138000\ud800")
    assert caught.value.__context__ is None


PIECES = ["13800138000", "a@example.com", "4111 1111 1111 1111", "电话１３９００１３９０００", "203.0.113.7"]
FILLER = st.text("㈱😀…，。 \n\0\u200b%\\&中一é", max_size=6).map("；{}；".format)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.lists(st.tuples(FILLER, st.sampled_from(PIECES)).map("".join), max_size=4), max_size=4))
def test_values_are_hidden_and_restored_exactly(messages):
    masked = mask(pattern_rules(), messages)
    assert restored(masked) == ["".join(parts) for parts in messages]
    assert [text.count("[[GW_") for text in masked.texts] == [len(parts) for parts in messages]


def test_a_refusal_places_each_credential_with_the_most_specific_first():
    loose = rule(id="loose", data_class="CREDENTIAL", pattern=r"key \w+", priority=10)
    exact = rule(id="exact", data_class="CREDENTIAL", pattern="sesame", priority=90)
    with pytest.raises(Blocked) as caught:
        shown("😀 key one", "fine", ["中\u200b key ses", "ame"], ruleset=Ruleset([loose, exact]))
    places = [(f.rule.id, f.message, f.start, f.end) for f in caught.value.findings]
    assert places == [("exact", 2, 3, 13), ("loose", 0, 2, 9)]


def test_a_credential_yields_only_where_a_value_of_that_class_covers_it():
    pin = rule(id="pin", data_class="CREDENTIAL", pattern=r"PIN (?P<value>\d+#?)", yields_to=("ACCESS_CODE",))
    ruleset = Ruleset([pin, rule(data_class="ACCESS_CODE", pattern=r"gate PIN (?P<value>\d+)")])
    assert shown("gate PIN 7731#", ruleset=ruleset) == "gate PIN <ACCESS_CODE1>#"
    with pytest.raises(Blocked) as caught:
        shown("gate PIN 7731", "card PIN 4821", ruleset=ruleset)
    assert [finding.message for finding in caught.value.findings] == [1]
