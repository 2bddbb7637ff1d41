import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from masking.matching.validators import JUDGE_WHOLE, VALIDATORS
from masking.packs.loader import builtin_rules

PIECES = [*"aZ09 \n\"'`=:;,.-_/@$#!(){}[]<>*「」是", "password", "密码", "key", " is ", "pin", "é", "²"]
PIECES += ["https://", "a.com/", "?", "&", "token="]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.one_of(st.text(min_size=1), st.lists(st.sampled_from(PIECES), min_size=1).map("".join)))
def test_a_validator_answers_for_whatever_a_rule_owners_pattern_matches(value):
    assert all(type(validator(value)) is bool for validator in VALIDATORS.values())


@pytest.mark.parametrize("name", sorted(JUDGE_WHOLE))
def test_a_validator_does_not_stall_on_a_huge_value(name):
    for unit in ("a", "a.", "a(", "your-", "password ", "密码是", "'a", "a/", "a=&", "@"):
        assert type(VALIDATORS[name](unit * 50_000)) is bool


def test_every_validator_serves_a_built_in_rule():
    assert {rule.validator for rule in builtin_rules()} - {""} == set(VALIDATORS)
