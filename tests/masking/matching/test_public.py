import pytest

from masking.errors import Blocked
from masking.matching.findings import Reason
from masking.matching.known import KnownValue
from masking.matching.ruleset import Ruleset
from masking.packs.loader import builtin_rules
from masking.rule import Action
from tests.masking.engine import echoed, rule, shown

DETAILS = ["+44 20 7946 0958", "400-820-8820", "138 0013 8000", "help.desk@acme.example", "Olivia Burton"]
DETAILS += [
    "88 Harbour Road, Bristol BS1 5TT",
    "杭州市西湖区文三路88号",
    "203.0.113.7",
    "Blue Falcon",
    "sesame",
]
OWN_RULES = [rule(terms=("Blue Falcon",)), rule(id="secret", data_class="CREDENTIAL", pattern="sesame")]
RULESET = Ruleset([*builtin_rules(), *OWN_RULES], DETAILS)


@pytest.mark.parametrize(
    "text",
    [
        "Call +44 (0)20 7946 0958, 020 7946 0958, 02079460958 or 0044-20-7946-0958",
        "电话4008208820，+86 400 820 8820，４００－８２０－８８２０",
        "+8613800138000，手机一三八零零一三八零零零",
        "HELP.DESK@acme.example, help.desk%40acme.example, help.desk [at] acme [dot] example",
        "Dear Olivia Burton, dear OLIVIA BURTON",
        "Visit 88 Harbour Road<br>Bristol<br>BS1 5TT today",
        "门店地址：杭州市西湖区文三路 88 号",
        "id,phone,first_name\n1,4008208820,Olivia Burton",
        "IP 203.0.113.7, Blue Falcon",
    ],
)
def test_a_public_detail_stays_in_every_spelling(text):
    assert shown(text, ruleset=RULESET, actions={"PHONE": Action.BLOCK}) == text


@pytest.mark.parametrize(
    "value",
    [
        "(207) 946-0958",
        "+44 20 7946 0958 ext. 12",
        "helpdesk@acme.example",
        "my.help.desk@acme.example",
        "13800138000@example.com",
        "Flat 3, 88 Harbour Road, Bristol BS1 5TT",
        "杭州市西湖区文三路88号3幢2单元501室",
        "203.0.113.71",
        "20.30.113.7",
        "Olivia Burton-Smith",
    ],
)
def test_another_or_a_longer_value_is_masked_whole(value):
    assert echoed(f"Please contact {value}.", ruleset=RULESET) == [value]


def test_it_overrides_neither_a_known_value_nor_a_credential():
    assert (
        shown("13800138000", ruleset=RULESET, known_values=[KnownValue("PHONE", "13800138000")]) == "<PHONE1>"
    )
    with pytest.raises(Blocked):
        shown("sesame", ruleset=RULESET)


def test_a_customers_name_does_not_spread_into_it():
    assert (
        shown("first_name: Olivia", "Olivia Burton", ruleset=RULESET) == "first_name: <NAME1>|Olivia Burton"
    )


def test_an_explanation_says_so():
    assert Reason.PUBLIC in {verdict.reason for verdict in RULESET.explain("13800138000")}
