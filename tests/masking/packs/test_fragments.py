"""Packs that name the pieces of their patterns."""

import pytest

from masking.errors import RuleError
from masking.matching.ruleset import Ruleset
from masking.packs.loader import builtin_rules, dump_pack, parse_pack
from tests.masking.engine import rule, values

LONGEST_WRITTEN_PATTERN = 300

PACK = r"""
format = 2

[fragments]
branch = 'BJ|SH'
serial = ['\d{4}', '(?&check)?']
check = '-\d'
unused = 'x'

[[rules]]
id = "member"
data_class = "MEMBER"
pattern = ['M(?&branch)', '(?&serial)']
exceptions = ['M(?&branch)0+']

[[rules]]
id = "staff"
data_class = "STAFF"
pattern = 'S(?&branch)\d\d'

[rules.fragments]
branch = 'HQ'
"""


def test_rules_are_built_from_the_fragments_of_their_pack_or_their_own():
    found = values("MBJ1234-5 MSH9876 MSH0000 SH9876 SHQ12 SBJ12", *parse_pack(PACK))
    assert found == ["MBJ1234-5", "MSH9876", "SHQ12"]


def test_a_rule_keeps_only_its_fragments_in_reading_order_and_survives_an_export():
    rules = parse_pack(PACK)
    assert rules[0].fragments == (("branch", "BJ|SH"), ("serial", r"\d{4}(?&check)?"), ("check", r"-\d"))
    assert parse_pack(dump_pack(rules)) == rules


@pytest.mark.parametrize(
    ("pattern", "text"), [(r"x[(?&a)]+", "x(?&a)"), (r"\Q(?&a)\E", "(?&a)"), (r"(x\(?&a)", "x(&a")]
)
def test_a_pattern_of_format_1_keeps_its_meaning(pattern, text):
    [old] = parse_pack(f"format = 1\n[[rules]]\nid = 'member'\ndata_class = 'MEMBER'\npattern = '{pattern}'")
    assert old == rule(pattern=pattern)
    assert values(text, old) == [text]


@pytest.mark.parametrize(
    ("fragments", "reason"),
    [
        ({"other": "a"}, "unknown_fragment"),
        ({"f0": "a(?&f1)", "f1": "(?&f0)"}, "fragment_loop"),
        ({f"f{n}": f"(?&f{n + 1})" * 20 for n in range(8)} | {"f8": "a"}, "fragments_too_long"),
    ],
)
def test_fragments_that_can_t_be_written_out_are_refused(fragments, reason):
    with pytest.raises(RuleError) as caught:
        Ruleset([rule(pattern="(?&f0)", fragments=tuple(fragments.items()))])
    assert (caught.value.reason, caught.value.rule_id) == (reason, "member")


@pytest.mark.parametrize("table", ["'Area Code' = 'a'", "area = 1", "area = ['a', 1]"])
def test_a_malformed_fragment_is_refused(table):
    with pytest.raises(RuleError) as caught:
        parse_pack(f"[fragments]\n{table}")
    assert caught.value.reason == "bad_pack"


def test_no_built_in_pattern_is_too_long_to_review():
    too_long = [
        rule.id
        for rule in builtin_rules()
        for written in (rule.pattern, *rule.exceptions, *dict(rule.fragments).values())
        if len(written) > LONGEST_WRITTEN_PATTERN
    ]
    assert too_long == []
